from typing import Annotated

from fastapi import Query, Response

from app.api import routing
from app.api.dependencies import (
    After,
    IfMatch,
    Limit,
    NamedStream,
    NamedUser,
    OnlyStream,
    OwnProfile,
    Paged,
    ProfileId,
    TheCaller,
    TheDatabase,
    TheProfile,
    TheSettings,
    position,
)
from app.api.routing import needs, tagged
from app.api.schemas.profiles import LabelsMoved, ProfileIn, ProfilePatch, Rename, Rollback, StartOver
from app.domain.choices import Condition
from app.domain.profiles import ListedProfile, ProfileView, VersionView
from app.domain.values import Page
from app.services import access, profile_lists, profiles, versions

router = routing.router("profiles")


@router.put("/profiles/{id}", openapi_extra=needs("user"))
def put_profile(
    database: TheDatabase,
    settings: TheSettings,
    caller: TheCaller,
    response: Response,
    id: ProfileId,
    wanted: ProfileIn | None = None,
    stream: NamedStream = None,
    user: NamedUser = None,
    if_match: IfMatch = None,
) -> ProfileView:
    """Make a profile, or replace its settings and members. Its labels stay."""
    wanted, quota = wanted or ProfileIn(), caller.quota(settings.user_profiles)
    changes, megabytes = wanted.changes(stream, if_match), caller.quota(settings.user_text_megabytes)
    return tagged(
        response, profiles.put(database, caller, wanted.user or user, id, changes, quota, megabytes)
    )


@router.patch("/profiles/{id}", openapi_extra=needs("user"))
def patch_profile(
    database: TheDatabase,
    settings: TheSettings,
    caller: TheCaller,
    response: Response,
    id: ProfileId,
    wanted: ProfilePatch,
    user: NamedUser = None,
    if_match: IfMatch = None,
) -> ProfileView:
    """Replace only the settings given. Null puts one back to its default."""
    profile = access.profile(database, caller, wanted.user or user, id, as_owner=True)
    changes, megabytes = wanted.changes(None, if_match), caller.quota(settings.user_text_megabytes)
    return tagged(response, profiles.patch(database, caller, profile, changes, megabytes))


@router.get("/profiles/{id}", openapi_extra=needs("user"))
def get_profile(
    database: TheDatabase, caller: TheCaller, response: Response, profile: TheProfile
) -> ProfileView:
    return tagged(response, profiles.get(database, caller, profile))


@router.delete("/profiles/{id}", status_code=204, openapi_extra=needs("user"))
def delete_profile(
    database: TheDatabase, caller: TheCaller, id: ProfileId, user: NamedUser = None, if_match: IfMatch = None
) -> None:
    """Delete a profile with its labels, matches, models and jobs."""
    profiles.delete(database, caller, user, id, if_match)


@router.post("/profiles/{id}/rename", openapi_extra=needs("user"))
def rename_profile(
    database: TheDatabase, response: Response, profile: OwnProfile, wanted: Rename, if_match: IfMatch = None
) -> ProfileView:
    """Give a profile another id. Its labels, matches, links and webhooks stay."""
    return tagged(response, profiles.rename(database, profile, wanted.id, if_match))


@router.post("/profiles/{id}/leave", status_code=204, openapi_extra=needs("user"))
def leave_profile(database: TheDatabase, caller: TheCaller, profile: TheProfile) -> None:
    """Stop being a member of another user's profile. Your labels stay."""
    profiles.leave(database, caller, profile)


@router.get("/profiles", openapi_extra=needs("user"))
def list_profiles(
    database: TheDatabase,
    caller: TheCaller,
    after: After = None,
    limit: Limit = 100,
    condition: Condition | None = None,
    stream: OnlyStream = None,
    user: NamedUser = None,
    shared: Annotated[bool, Query(description="Also the profiles of which the user is a member.")] = False,
    everyone: Annotated[bool, Query(description="For an admin: all users' profiles.")] = False,
) -> Page[ListedProfile]:
    """Profiles in the order that they were made, or only those in some condition."""
    selection = access.selection(database, caller, user, stream, everyone=everyone)
    return profile_lists.page(database, caller, selection, position(after), limit, condition, shared=shared)


@router.post("/profiles/{id}/start-over", openapi_extra=needs("user"))
def start_over(database: TheDatabase, profile: OwnProfile, wanted: StartOver | None = None) -> LabelsMoved:
    """Set the labels aside, when an interest has moved. The description and the examples stay."""
    before = wanted.before.timestamp() if wanted and wanted.before else None
    return LabelsMoved(labels=profiles.start_over(database, profile, before))


@router.delete("/profiles/{id}/start-over", openapi_extra=needs("user"))
def undo_start_over(database: TheDatabase, profile: OwnProfile) -> LabelsMoved:
    """Bring back the labels that the latest start over set aside."""
    return LabelsMoved(labels=profiles.undo_start_over(database, profile))


@router.get("/profiles/{id}/versions", openapi_extra=needs("user"))
def list_versions(database: TheDatabase, profile: TheProfile, paged: Paged) -> Page[VersionView]:
    """The models that jobs have trained for a profile, oldest first. The latest ten are kept."""
    return paged(versions.every(database, profile))


@router.post("/profiles/{id}/rollback", openapi_extra=needs("user"))
def roll_back(database: TheDatabase, profile: OwnProfile, wanted: Rollback | None = None) -> ProfileView:
    """Serve another version. It takes in today's labels at once."""
    return versions.roll_back(database, profile, wanted.version if wanted else None)
