from collections.abc import Callable
from typing import Annotated

import xxhash
from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.responses import HTMLResponse

from app.api import dependencies, errors, streaming
from app.api.dependencies import (
    After,
    ProfileId,
    TheCaller,
    TheDatabase,
    TheProfile,
    TheSettings,
    TheUser,
    needs,
)
from app.api.schemas.errors import ProblemOut
from app.api.schemas.outputs import AtomFeedIn, WebhookIn, WebhookRetry
from app.connectors import events
from app.connectors.atom import links, rendering, votes
from app.connectors.atom.votes import VoteLink
from app.connectors.webhooks import subscriptions
from app.domain.errors import Problem
from app.domain.outputs import AtomFeedView, NewAtomFeed, NewWebhook, WebhookView
from app.domain.values import Page

ATOM = "application/atom+xml"

# These URLs are secrets.
_PRIVATE = {
    "Cache-Control": "private, no-cache",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; "
    "frame-ancestors 'none'",
}


async def base_url(settings: TheSettings, request: Request) -> str:
    """Where a feed reader finds the service."""
    return str(settings.public_url or request.base_url).rstrip("/")


BaseUrl = Annotated[str, Depends(base_url)]
keyed = dependencies.router("outputs")


@keyed.post("/profiles/{id}/feeds", status_code=201, openapi_extra=needs("user"))
def create_atom_feed(
    database: TheDatabase, user: TheUser, id: ProfileId, base: BaseUrl, wanted: AtomFeedIn | None = None
) -> NewAtomFeed:
    """Make a link to an Atom feed of the profile's matches. Whoever has the link can read it."""
    return links.create(database, user, id, base, **dict(wanted or AtomFeedIn()))


@keyed.get("/profiles/{id}/feeds", openapi_extra=needs("user"))
def list_atom_feeds(database: TheDatabase, profile: TheProfile) -> Page[AtomFeedView]:
    return links.every(database, profile)


@keyed.delete("/profiles/{id}/feeds/{feed}", status_code=204, openapi_extra=needs("user"))
def revoke_atom_feed(database: TheDatabase, profile: TheProfile, feed: str) -> None:
    """Revoke a feed's link, and the like and dislike links of its entries."""
    links.revoke(database, profile, feed)


@keyed.get(
    "/profiles/{id}/events",
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {}}}},
    openapi_extra=needs("user"),
)
def stream_matches(
    request: Request,
    database: TheDatabase,
    caller: TheCaller,
    profile: TheProfile,
    after: After = None,
    last_event_id: Annotated[str | None, Header(pattern=r"^[0-9]{0,15}$")] = None,
) -> Response:
    """Matches as server-sent events: those after `Last-Event-ID`, else after `after`, else from now."""
    listener = events.listener_for(database, caller, profile, last_event_id or after)
    return streaming.EventStream(request.app.state.hub, listener)


@keyed.post("/profiles/{id}/webhooks", status_code=201, openapi_extra=needs("admin"))
def create_webhook(
    database: TheDatabase, settings: TheSettings, user: TheUser, id: ProfileId, wanted: WebhookIn
) -> NewWebhook:
    """Have each match posted to a URL, in order and at least once."""
    return subscriptions.create(database, user, id, settings.allowed_networks, **dict(wanted))


@keyed.get("/profiles/{id}/webhooks", openapi_extra=needs("user"))
def list_webhooks(database: TheDatabase, caller: TheCaller, profile: TheProfile) -> Page[WebhookView]:
    """A profile's webhooks, each with its backlog and its last success or error."""
    return subscriptions.every(database, profile, for_admin=caller.is_admin)


@keyed.post("/profiles/{id}/webhooks/{webhook}/retry", status_code=202, openapi_extra=needs("admin"))
def retry_webhook(
    database: TheDatabase,
    settings: TheSettings,
    profile: TheProfile,
    webhook: str,
    wanted: WebhookRetry | None = None,
) -> WebhookView:
    """Try now, rather than after the wait, and resume a webhook that was paused."""
    return subscriptions.retry(
        database, profile, webhook, settings.allowed_networks, **dict(wanted or WebhookRetry())
    )


@keyed.delete("/profiles/{id}/webhooks/{webhook}", status_code=204, openapi_extra=needs("user"))
def delete_webhook(database: TheDatabase, profile: TheProfile, webhook: str) -> None:
    subscriptions.delete(database, profile, webhook)


router = APIRouter(lifespan=streaming.lifespan)
router.include_router(keyed)


@router.head("/atom/{id}", include_in_schema=False)
@router.get(
    "/atom/{id}",
    tags=["outputs"],
    response_class=Response,
    responses={200: {"content": {ATOM: {}}}, 304: {"description": "Not modified."}, **errors.DOCUMENTED},
)
def read_atom_feed(
    database: TheDatabase,
    base: BaseUrl,
    id: str,
    token: str,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    if_none_match: Annotated[str, Header()] = "",
) -> Response:
    """A profile's latest matches, with near copies folded. The token stands in for a key."""
    body = rendering.render(database, id, token, limit, base)
    headers = _PRIVATE | {"ETag": f'"{xxhash.xxh3_64_hexdigest(body)}"'}
    if headers["ETag"] in if_none_match:
        return Response(status_code=304, headers=headers)
    return Response(body, headers=headers, media_type=f"{ATOM}; charset=utf-8")


def _page(render: Callable[[], str]) -> Response:
    try:
        return HTMLResponse(render(), headers=_PRIVATE)
    except Problem as problem:
        return HTMLResponse(votes.refusal(problem), ProblemOut.of(problem).status, _PRIVATE)


@router.get("/vote/{id}", include_in_schema=False)
def show_vote(database: TheDatabase, id: str, vote: Annotated[VoteLink, Query()]) -> Response:
    return _page(lambda: votes.page(database, id, vote))


@router.post("/vote/{id}", include_in_schema=False)
def cast_vote(database: TheDatabase, id: str, vote: Annotated[VoteLink, Query()]) -> Response:
    return _page(lambda: votes.cast(database, id, vote))
