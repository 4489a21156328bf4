from typing import Annotated

from fastapi import APIRouter, Header, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api import dependencies, errors
from app.api.dependencies import TheCaller, TheDatabase, TheRuntime, TheSettings, needs
from app.connectors import miniflux
from app.connectors.feeds import subscriptions
from app.domain.sources import MinifluxResult, NewFeed, NewMiniflux, OpmlResult, SourceChanges, SourceView
from app.domain.values import Page

OPML = "text/x-opml"
_OPML_CONTENT = {"content": {OPML: {"schema": {"type": "string"}}}}

keyed = dependencies.router("sources")


@keyed.post("/sources", status_code=201, openapi_extra=needs("admin"))
def add_feed(database: TheDatabase, settings: TheSettings, wanted: NewFeed) -> SourceView:
    """Add an RSS or Atom feed. A worker fetches it within a few seconds."""
    return subscriptions.add_feed(database, settings.allowed_networks, wanted)


@keyed.post("/sources/miniflux", status_code=201, openapi_extra=needs("admin"))
def add_miniflux(database: TheDatabase, wanted: NewMiniflux) -> SourceView:
    """Let the Miniflux that signs with this secret post to /miniflux."""
    return subscriptions.add_miniflux(database, wanted)


@keyed.post("/sources/opml", openapi_extra=needs("admin") | {"requestBody": _OPML_CONTENT})
async def import_opml(database: TheDatabase, settings: TheSettings, request: Request) -> OpmlResult:
    """Add the feeds of an OPML file, sent as the body. Sending it again adds nothing."""
    return await run_in_threadpool(
        subscriptions.import_opml, database, settings.allowed_networks, await request.body()
    )


@keyed.get(
    "/sources/opml", response_class=Response, responses={200: _OPML_CONTENT}, openapi_extra=needs("admin")
)
def export_opml(database: TheDatabase) -> Response:
    return Response(subscriptions.export_opml(database), media_type=OPML)


@keyed.get("/sources", openapi_extra=needs("user"))
def list_sources(database: TheDatabase, caller: TheCaller) -> Page[SourceView]:
    """All sources, each with its last success or error."""
    return subscriptions.every(database, for_admin=caller.is_admin)


@keyed.get("/sources/{id}", openapi_extra=needs("user"))
def get_source(database: TheDatabase, caller: TheCaller, id: str) -> SourceView:
    return subscriptions.get(database, id, for_admin=caller.is_admin)


@keyed.patch("/sources/{id}", openapi_extra=needs("admin"))
def patch_source(database: TheDatabase, settings: TheSettings, id: str, changes: SourceChanges) -> SourceView:
    return subscriptions.change(database, settings.allowed_networks, id, changes)


@keyed.post("/sources/{id}/refresh", status_code=202, openapi_extra=needs("admin"))
def refresh_source(database: TheDatabase, id: str) -> SourceView:
    """Poll a feed now, and resume it if it was paused."""
    return subscriptions.refresh(database, id)


@keyed.delete("/sources/{id}", status_code=204, openapi_extra=needs("admin"))
def delete_source(database: TheDatabase, id: str) -> None:
    """Remove a source. The documents that it brought stay."""
    subscriptions.delete(database, id)


router = APIRouter()
router.include_router(keyed)


@router.post("/miniflux", tags=["sources"], responses=errors.DOCUMENTED)
async def receive_miniflux(
    database: TheDatabase,
    runtime: TheRuntime,
    request: Request,
    signature: Annotated[str, Header(alias=miniflux.SIGNATURE_HEADER)],
) -> MinifluxResult:
    """Miniflux's webhook. Its signature stands in for a key."""
    senders = await run_in_threadpool(miniflux.senders, database)
    return await run_in_threadpool(
        miniflux.receive, database, runtime, senders, await request.body(), signature
    )
