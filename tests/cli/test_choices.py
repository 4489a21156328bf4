"""The command repeats the API's choices as enums, since `tamiz --help` cannot wait for pydantic."""

from typing import get_args

import pytest

from app.cli import access, jobs, lists, profiles
from app.engine import ranking
from app.evaluation import plan
from app.schemas.jobs import Method, Promote
from app.schemas.keys import Role
from app.schemas.profiles import Condition, ModelName


@pytest.mark.parametrize(
    ("offered", "accepted"),
    [
        (access.Role, get_args(Role)),
        (jobs.Kind, ("reindex", *get_args(Method))),
        (jobs.Promote, get_args(Promote)),
        (lists.Order, get_args(ranking.Order)),
        (plan.ModelName, get_args(ModelName)),
        (profiles.Condition, get_args(Condition)),
    ],
)
def test_the_command_offers_what_the_api_accepts(offered, accepted):
    assert set(offered) == set(accepted)
