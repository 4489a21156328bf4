from typing import Annotated, Any, Literal

from fastapi import Header, Query, Request, Response

from app.api import routing, streaming
from app.api.dependencies import (
    After,
    AfterMatch,
    Group,
    Limit,
    TheCaller,
    TheDatabase,
    TheFilter,
    TheProfile,
    TheSelection,
    position,
)
from app.api.routing import needs
from app.connectors import events
from app.domain.cursors import CURSOR_PATTERN, Selection
from app.domain.matches import Entry, Match
from app.domain.values import Page
from app.services import match_log, matches

router = routing.router("matches", lifespan=streaming.lifespan)


@router.get("/profiles/{id}/matches", openapi_extra=needs("user"))
def list_matches(
    database: TheDatabase,
    caller: TheCaller,
    profile: TheProfile,
    wanted: TheFilter,
    after: After = None,
    limit: Limit = 100,
    order: Literal["oldest", "newest"] = "oldest",
    group: Group = False,
    show: Annotated[Literal["first", "newest"], Query(description="Which of a group.")] = "first",
) -> Page[Entry]:
    """What the profile delivered, as it was decided on arrival."""
    start = position(after) if after else None
    return matches.page(
        database,
        profile,
        start,
        limit,
        newest_first=order == "newest",
        group=group,
        shows_newest=show == "newest",
        wanted=wanted,
        caller=caller,
    )


@router.get("/matches", openapi_extra=needs("user"))
def list_all_matches(
    database: TheDatabase,
    selection: TheSelection,
    wanted: TheFilter,
    after: AfterMatch = None,
    limit: Limit = 100,
) -> Page[Match]:
    """What all of a user's profiles delivered, oldest first. An admin who names no user sees everyone's."""
    return match_log.page(database, selection, after, limit, wanted)


LastEventId = Annotated[str | None, Header(pattern=CURSOR_PATTERN)]
_EVENTS: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"text/event-stream": {}}}},
    "openapi_extra": needs("user"),
}


@router.get("/events", **_EVENTS)
def stream_all_matches(
    request: Request,
    database: TheDatabase,
    caller: TheCaller,
    selection: TheSelection,
    after: AfterMatch = None,
    last_event_id: LastEventId = None,
) -> Response:
    """The matches of /v1/matches as server-sent events, resumed like those of one profile."""
    listener = events.listener_for(database, caller, selection, last_event_id or after)
    return streaming.EventStream(request.app.state.hub, listener)


@router.get("/profiles/{id}/events", **_EVENTS)
def stream_matches(
    request: Request,
    database: TheDatabase,
    caller: TheCaller,
    profile: TheProfile,
    after: After = None,
    last_event_id: LastEventId = None,
) -> Response:
    """Matches as server-sent events: those after `Last-Event-ID`, else after `after`, else from now."""
    return stream_all_matches(request, database, caller, Selection.of(profile), after, last_event_id)
