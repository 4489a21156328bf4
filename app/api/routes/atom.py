from typing import Annotated

import xxhash
from fastapi import APIRouter, Header, Query, Response

from app.api import errors, routing
from app.api.dependencies import (
    Paged,
    TheCaller,
    TheDatabase,
    TheProfile,
    TheRuntimes,
)
from app.api.link_pages import PRIVATE, BaseUrl, html_page
from app.api.routing import needs
from app.api.schemas.outputs import AtomFeedIn
from app.connectors.atom import links, rendering, votes
from app.connectors.atom.votes import VoteLink
from app.domain.outputs import AtomFeedView, NewAtomFeed
from app.domain.values import Page

ATOM = "application/atom+xml"

keyed = routing.router("outputs")


@keyed.post("/profiles/{id}/feeds", status_code=201, openapi_extra=needs("user"))
def create_atom_feed(
    database: TheDatabase,
    runtimes: TheRuntimes,
    caller: TheCaller,
    profile: TheProfile,
    base: BaseUrl,
    wanted: AtomFeedIn | None = None,
) -> NewAtomFeed:
    """Make a link to an Atom feed of the profile's matches. It ends when this key is revoked."""
    return links.create(database, runtimes, caller, profile, base, **dict(wanted or AtomFeedIn()))


@keyed.get("/profiles/{id}/feeds", openapi_extra=needs("user"))
def list_atom_feeds(
    database: TheDatabase, caller: TheCaller, profile: TheProfile, paged: Paged
) -> Page[AtomFeedView]:
    return paged(links.every(database, caller, profile))


@keyed.delete("/profiles/{id}/feeds/{feed}", status_code=204, openapi_extra=needs("user"))
def revoke_atom_feed(database: TheDatabase, caller: TheCaller, profile: TheProfile, feed: str) -> None:
    """Revoke a feed's link, and the like and dislike links of its entries."""
    links.revoke(database, caller, profile, feed)


router = APIRouter()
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
    headers = PRIVATE | {"ETag": f'"{xxhash.xxh3_64_hexdigest(body)}"'}
    if headers["ETag"] in if_none_match:
        return Response(status_code=304, headers=headers)
    return Response(body, headers=headers, media_type=f"{ATOM}; charset=utf-8")


@router.get("/vote/{id}", include_in_schema=False)
def show_vote(database: TheDatabase, id: str, vote: Annotated[VoteLink, Query()]) -> Response:
    return html_page(lambda: votes.page(database, id, vote))


@router.post("/vote/{id}", include_in_schema=False)
def cast_vote(database: TheDatabase, id: str, vote: Annotated[VoteLink, Query()]) -> Response:
    return html_page(lambda: votes.cast(database, id, vote))
