from typing import Annotated

from fastapi import APIRouter, Header, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api import dependencies, errors
from app.api.dependencies import TheCaller, TheEngine, needs
from app.api.schemas.sources import FeedIn, MinifluxIn, MinifluxOut, OpmlOut, SourceChanges, SourceOut
from app.connectors import miniflux
from app.connectors.feeds import subscriptions
from app.domain.values import Page

OPML = "text/x-opml"
_OPML_CONTENT = {"content": {OPML: {"schema": {"type": "string"}}}}

keyed = dependencies.router("sources")


@keyed.post("/sources", status_code=201, openapi_extra=needs("admin"))
def add_feed(engine: TheEngine, wanted: FeedIn) -> SourceOut:
    """Add an RSS or Atom feed. A worker fetches it within a few seconds."""
    return subscriptions.add_feed(engine, wanted)


@keyed.post("/sources/miniflux", status_code=201, openapi_extra=needs("admin"))
def add_miniflux(engine: TheEngine, wanted: MinifluxIn) -> SourceOut:
    """Let the Miniflux that signs with this secret post to /miniflux."""
    return subscriptions.add_miniflux(engine, wanted)


@keyed.post("/sources/opml", openapi_extra=needs("admin") | {"requestBody": _OPML_CONTENT})
async def import_opml(engine: TheEngine, request: Request) -> OpmlOut:
    """Add the feeds of an OPML file, sent as the body. Sending it again adds nothing."""
    return await run_in_threadpool(subscriptions.import_opml, engine, await request.body())


@keyed.get(
    "/sources/opml", response_class=Response, responses={200: _OPML_CONTENT}, openapi_extra=needs("admin")
)
def export_opml(engine: TheEngine) -> Response:
    return Response(subscriptions.export_opml(engine), media_type=OPML)


@keyed.get("/sources", openapi_extra=needs("user"))
def list_sources(engine: TheEngine, caller: TheCaller) -> Page[SourceOut]:
    """All sources, each with its last success or error."""
    return subscriptions.every(engine, for_admin=caller.is_admin)


@keyed.get("/sources/{id}", openapi_extra=needs("user"))
def get_source(engine: TheEngine, caller: TheCaller, id: str) -> SourceOut:
    return subscriptions.get(engine, id, for_admin=caller.is_admin)


@keyed.patch("/sources/{id}", openapi_extra=needs("admin"))
def patch_source(engine: TheEngine, id: str, changes: SourceChanges) -> SourceOut:
    return subscriptions.change(engine, id, changes)


@keyed.post("/sources/{id}/refresh", status_code=202, openapi_extra=needs("admin"))
def refresh_source(engine: TheEngine, id: str) -> SourceOut:
    """Poll a feed now, and resume it if it was paused."""
    return subscriptions.refresh(engine, id)


@keyed.delete("/sources/{id}", status_code=204, openapi_extra=needs("admin"))
def delete_source(engine: TheEngine, id: str) -> None:
    """Remove a source. The documents that it brought stay."""
    subscriptions.delete(engine, id)


router = APIRouter()
router.include_router(keyed)


@router.post("/miniflux", tags=["sources"], responses=errors.DOCUMENTED)
async def receive_miniflux(
    engine: TheEngine, request: Request, signature: Annotated[str, Header(alias=miniflux.SIGNATURE_HEADER)]
) -> MinifluxOut:
    """Miniflux's webhook. Its signature stands in for a key."""
    senders = await run_in_threadpool(miniflux.senders, engine)
    return await run_in_threadpool(miniflux.receive, engine, senders, await request.body(), signature)
