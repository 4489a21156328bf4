"""What each release stored opens whole: on SQLite, and after a move to Postgres."""

import json
import lzma
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from app.storage.database import Database
from app.storage.moving import move
from tests import news
from tests.services import SECRET_KEY
from tests.stored.record import MODELS, contents

HERE = Path(__file__).parent


def as_far_as(found, expected):
    """A later release's replies may carry more fields."""
    if isinstance(expected, dict):
        return {name: as_far_as(found[name], value) for name, value in expected.items()}
    if isinstance(expected, list):
        return [as_far_as(*pair) for pair in zip(found, expected, strict=True)]
    return found


def best_probes(scores):
    """For each profile, the two probes that score highest. Two are on each topic."""
    return {name: set(np.argsort(some)[-2:].tolist()) for name, some in scores.items()}


def delivered_to(api, topic, number):
    return {match["profile"] for match in api.post(news.story(topic, number))[0]["matches"]}


@pytest.mark.parametrize("release", ["0.1.0", "0002"])
def test_a_released_database_opens_whole(release, tmp_path, database_url, open_api):
    (tmp_path / "tamiz.db").write_bytes(lzma.decompress((HERE / f"{release}.db.xz").read_bytes()))
    expected = json.loads(lzma.decompress((HERE / f"{release}.json.xz").read_bytes()))
    if database_url:
        with (
            closing(Database(f"sqlite:///{tmp_path}/tamiz.db", SECRET_KEY)) as source,
            closing(Database(database_url, SECRET_KEY)) as target,
        ):
            source.migrate()
            target.migrate()
            move(source, target)
    api = open_api()
    kept, scores = contents(api, expected["probes"])
    assert as_far_as(kept, expected["contents"]) == expected["contents"]
    # Terms have changed since, so jobs rebuild the space and train the versions again. Filtering goes on.
    assert sorted(job["kind"] for job in api.get("/jobs", state="active")["items"]) == [
        "pheromone",
        "rbf",
        "reindex",
    ]
    assert best_probes(scores) == best_probes(expected["scores"])
    assert delivered_to(api, "rates", 200) == {"adaptive", "centroid", "rbf", "pheromone"}
    api.settle()
    assert not api.get("/jobs", state="failed")["items"]
    assert delivered_to(api, "rates", 201) == {"adaptive", "centroid", "rbf", "pheromone"}
    assert delivered_to(api, "film", 201) == set()
    assert [api.stats(name)["serving"] for name in MODELS] == list(MODELS)
    scores = contents(api, expected["probes"])[1]
    assert best_probes(scores) == best_probes(expected["scores"])
    for relevant in True, None:
        api.label("adaptive", {news.story("rates", 99)["id"]: relevant})
    assert contents(api, expected["probes"])[1]["default/adaptive"] == pytest.approx(
        scores["default/adaptive"]
    )
    assert api.get("/terms/wheat")["frequency"] > 0
    api.run_job("reindex")
