from typing import Annotated

from fastapi import Query

from app.api import dependencies
from app.api.dependencies import (
    After,
    Limit,
    NamedUser,
    ProfileId,
    TheCaller,
    TheDatabase,
    TheSettings,
    TheUser,
    needs,
    position,
)
from app.api.schemas.profiles import LabelsMoved, ProfileIn, Rollback, StartOver
from app.domain.choices import Condition
from app.domain.profiles import ListedProfile, ProfileView, VersionView
from app.domain.values import Page
from app.services import profiles

router = dependencies.router("profiles")


@router.put("/profiles/{id}", openapi_extra=needs("user"))
def put_profile(
    database: TheDatabase,
    settings: TheSettings,
    caller: TheCaller,
    id: ProfileId,
    wanted: ProfileIn | None = None,
    user: NamedUser = None,
) -> ProfileView:
    """Make a profile, or replace its settings. Its labels stay."""
    wanted = wanted or ProfileIn()
    return profiles.put(
        database,
        caller.user(wanted.user or user),
        id,
        wanted.settings(),
        caller.quota(settings.user_profiles),
    )


@router.patch("/profiles/{id}", openapi_extra=needs("user"))
def patch_profile(
    database: TheDatabase, caller: TheCaller, id: ProfileId, changes: ProfileIn, user: NamedUser = None
) -> ProfileView:
    """Replace only the settings given. Null puts one back to its default."""
    return profiles.patch(database, caller.user(changes.user or user), id, changes.settings(only_given=True))


@router.get("/profiles/{id}", openapi_extra=needs("user"))
def get_profile(database: TheDatabase, user: TheUser, id: ProfileId) -> ProfileView:
    return profiles.get(database, user, id)


@router.delete("/profiles/{id}", status_code=204, openapi_extra=needs("user"))
def delete_profile(database: TheDatabase, user: TheUser, id: ProfileId) -> None:
    """Delete a profile with its labels, matches, models and jobs."""
    profiles.delete(database, user, id)


@router.get("/profiles", openapi_extra=needs("user"))
def list_profiles(
    database: TheDatabase,
    caller: TheCaller,
    user: TheUser,
    after: After = None,
    limit: Limit = 100,
    condition: Condition | None = None,
    everyone: Annotated[bool, Query(description="For an admin: all users' profiles.")] = False,
) -> Page[ListedProfile]:
    """Profiles in the order that they were made, or only those in some condition."""
    caller.require("admin" if everyone else "user")
    return profiles.page(database, None if everyone else user, position(after), limit, condition)


@router.post("/profiles/{id}/start-over", openapi_extra=needs("user"))
def start_over(
    database: TheDatabase, user: TheUser, id: ProfileId, wanted: StartOver | None = None
) -> LabelsMoved:
    """Set the labels aside, when an interest has moved. The description and the examples stay."""
    return LabelsMoved(
        labels=profiles.start_over(
            database, user, id, wanted.before.timestamp() if wanted and wanted.before else None
        )
    )


@router.delete("/profiles/{id}/start-over", openapi_extra=needs("user"))
def undo_start_over(database: TheDatabase, user: TheUser, id: ProfileId) -> LabelsMoved:
    """Bring back the labels that the latest start over set aside."""
    return LabelsMoved(labels=profiles.undo_start_over(database, user, id))


@router.get("/profiles/{id}/versions", openapi_extra=needs("user"))
def list_versions(database: TheDatabase, user: TheUser, id: ProfileId) -> Page[VersionView]:
    """The models that jobs have trained for a profile, oldest first. The latest ten are kept."""
    return profiles.versions(database, user, id)


@router.post("/profiles/{id}/rollback", openapi_extra=needs("user"))
def roll_back(
    database: TheDatabase, user: TheUser, id: ProfileId, wanted: Rollback | None = None
) -> ProfileView:
    """Serve another version. It takes in today's labels at once."""
    return profiles.roll_back(database, user, id, wanted.version if wanted else None)
