from typing import Annotated

from fastapi import Path, Query, Response

from app.api import routing
from app.api.dependencies import IfMatch, NamedUser, Paged, TheCaller, TheDatabase, TheSettings, TheUser
from app.api.routing import needs, tagged
from app.api.schemas.streams import StreamIn
from app.domain.streams import StreamName, StreamView
from app.domain.values import Page
from app.services import streams

router = routing.router("streams")
Id = Annotated[
    StreamName, Path(description="`default`, the id of your own stream, or OWNER/ID.", examples=["acme"])
]


@router.get("/streams", openapi_extra=needs("user"))
def list_streams(
    database: TheDatabase,
    caller: TheCaller,
    user: TheUser,
    paged: Paged,
    everyone: Annotated[bool, Query(description="For an admin: all users' streams.")] = False,
) -> Page[StreamView]:
    """`default`, a user's own streams, and those that are shared with them."""
    return paged(streams.every(database, caller, user, everyone=everyone))


@router.put("/streams/{id:anything}", openapi_extra=needs("user"))
def put_stream(
    database: TheDatabase,
    settings: TheSettings,
    caller: TheCaller,
    response: Response,
    id: Id,
    wanted: StreamIn | None = None,
    user: NamedUser = None,
    if_match: IfMatch = None,
) -> StreamView:
    """Make a private stream, or replace its settings and members."""
    quota = caller.quota(settings.user_streams)
    return tagged(response, streams.put(database, caller, id, user, wanted or StreamIn(), if_match, quota))


@router.patch("/streams/{id:anything}", openapi_extra=needs("user"))
def patch_stream(
    database: TheDatabase,
    caller: TheCaller,
    response: Response,
    id: Id,
    changes: StreamIn,
    user: NamedUser = None,
    if_match: IfMatch = None,
) -> StreamView:
    """Replace only the settings given. Null puts one back to its default."""
    return tagged(
        response, streams.patch(database, caller, id, user, changes.model_dump(exclude_unset=True), if_match)
    )


@router.get("/streams/{id:anything}", openapi_extra=needs("user"))
def get_stream(
    database: TheDatabase, caller: TheCaller, response: Response, id: Id, user: NamedUser = None
) -> StreamView:
    return tagged(response, streams.get(database, caller, id, user))


@router.post("/streams/{id:anything}/leave", status_code=204, openapi_extra=needs("user"))
def leave_stream(database: TheDatabase, caller: TheCaller, id: Id, user: NamedUser = None) -> None:
    """Stop being a member of another user's stream. Your profiles on it are suspended."""
    streams.leave(database, caller, id, user)


@router.delete("/streams/{id:anything}", status_code=204, openapi_extra=needs("user"))
def delete_stream(database: TheDatabase, caller: TheCaller, id: Id, user: NamedUser = None) -> None:
    """Delete a stream with its documents, sources and confined keys, and everyone's profiles on it."""
    streams.delete(database, caller, id, user)
