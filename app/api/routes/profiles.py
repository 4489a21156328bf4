from typing import Annotated

from fastapi import Query

from app.api import dependencies
from app.api.dependencies import (
    After,
    Limit,
    NamedUser,
    ProfileId,
    TheCaller,
    TheEngine,
    TheUser,
    needs,
    position,
)
from app.api.schemas.profiles import (
    LabelsMoved,
    ListedProfile,
    ProfileIn,
    ProfileOut,
    Rollback,
    StartOver,
    VersionOut,
)
from app.domain.choices import Condition
from app.domain.values import Page
from app.services import profiles

router = dependencies.router("profiles")


@router.put("/profiles/{id}", openapi_extra=needs("user"))
def put_profile(
    engine: TheEngine,
    caller: TheCaller,
    id: ProfileId,
    wanted: ProfileIn | None = None,
    user: NamedUser = None,
) -> ProfileOut:
    """Make a profile, or replace its settings. Its labels stay."""
    wanted = wanted or ProfileIn()
    return profiles.put(engine, caller, caller.user(wanted.user or user), id, wanted)


@router.patch("/profiles/{id}", openapi_extra=needs("user"))
def patch_profile(
    engine: TheEngine, caller: TheCaller, id: ProfileId, changes: ProfileIn, user: NamedUser = None
) -> ProfileOut:
    """Replace only the settings given. Null puts one back to its default."""
    return profiles.patch(engine, caller.user(changes.user or user), id, changes)


@router.get("/profiles/{id}", openapi_extra=needs("user"))
def get_profile(engine: TheEngine, user: TheUser, id: ProfileId) -> ProfileOut:
    return profiles.get(engine, user, id)


@router.delete("/profiles/{id}", status_code=204, openapi_extra=needs("user"))
def delete_profile(engine: TheEngine, user: TheUser, id: ProfileId) -> None:
    """Delete a profile with its labels, matches, models and jobs."""
    profiles.delete(engine, user, id)


@router.get("/profiles", openapi_extra=needs("user"))
def list_profiles(
    engine: TheEngine,
    caller: TheCaller,
    user: TheUser,
    after: After = None,
    limit: Limit = 100,
    condition: Condition | None = None,
    everyone: Annotated[bool, Query(description="For an admin: all users' profiles.")] = False,
) -> Page[ListedProfile]:
    """Profiles in the order that they were made, or only those in some condition."""
    caller.require("admin" if everyone else "user")
    return profiles.page(engine, None if everyone else user, position(after), limit, condition)


@router.post("/profiles/{id}/start-over", openapi_extra=needs("user"))
def start_over(
    engine: TheEngine, user: TheUser, id: ProfileId, wanted: StartOver | None = None
) -> LabelsMoved:
    """Set the labels aside, when an interest has moved. The description and the examples stay."""
    return profiles.start_over(
        engine, user, id, wanted.before.timestamp() if wanted and wanted.before else None
    )


@router.delete("/profiles/{id}/start-over", openapi_extra=needs("user"))
def undo_start_over(engine: TheEngine, user: TheUser, id: ProfileId) -> LabelsMoved:
    """Bring back the labels that the latest start over set aside."""
    return profiles.undo_start_over(engine, user, id)


@router.get("/profiles/{id}/versions", openapi_extra=needs("user"))
def list_versions(engine: TheEngine, user: TheUser, id: ProfileId) -> Page[VersionOut]:
    """The models that jobs have trained for a profile, oldest first. The latest ten are kept."""
    return profiles.versions(engine, user, id)


@router.post("/profiles/{id}/rollback", openapi_extra=needs("user"))
def roll_back(engine: TheEngine, user: TheUser, id: ProfileId, wanted: Rollback | None = None) -> ProfileOut:
    """Serve another version. It takes in today's labels at once."""
    return profiles.roll_back(engine, user, id, wanted.version if wanted else None)
