from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.api import errors, routing
from app.api.dependencies import (
    NamedStream,
    NamedUser,
    Paged,
    TheCaller,
    TheDatabase,
    TheIngestor,
    TheSettings,
    TheStream,
)
from app.api.routing import FILE_BODY, needs
from app.connectors import miniflux
from app.connectors.feeds import subscriptions
from app.domain.sources import MinifluxResult, NewFeed, NewMiniflux, OpmlResult, SourceChanges, SourceView
from app.domain.streams import Stream
from app.domain.values import Page
from app.services import access

OPML = "text/x-opml"
_OPML_CONTENT = {"content": {OPML: {"schema": {"type": "string"}}}}

keyed = routing.router("sources")


def _managed(
    database: TheDatabase, caller: TheCaller, stream: NamedStream = None, user: NamedUser = None
) -> Stream:
    return access.stream_for_sources(database, caller, stream, user)


ManagedStream = Annotated[Stream, Depends(_managed)]


@keyed.post("/sources", status_code=201, openapi_extra=needs("user"))
def add_feed(
    database: TheDatabase, settings: TheSettings, caller: TheCaller, stream: ManagedStream, wanted: NewFeed
) -> SourceView:
    """Add an RSS, Atom or JSON feed. A worker fetches it within seconds. In `default`, only an admin may."""
    return subscriptions.add_feed(
        database, caller, stream, settings.allowed_networks, wanted, settings.user_sources
    )


@keyed.post("/sources/miniflux", status_code=201, openapi_extra=needs("user"))
def add_miniflux(
    database: TheDatabase,
    settings: TheSettings,
    caller: TheCaller,
    stream: ManagedStream,
    wanted: NewMiniflux,
) -> SourceView:
    """Let the Miniflux that signs with this secret post to /miniflux.

    Miniflux posts to a private address only with `INTEGRATION_ALLOW_PRIVATE_NETWORKS=1`.
    """
    return subscriptions.add_miniflux(database, caller, stream, wanted, settings.user_sources)


@keyed.post("/sources/opml", openapi_extra=needs("user") | FILE_BODY)
async def import_opml(
    database: TheDatabase, settings: TheSettings, stream: ManagedStream, request: Request
) -> OpmlResult:
    """Add the feeds of an OPML file, sent as the body. Sending it again adds nothing."""
    allowed, content = settings.allowed_networks, await request.body()
    return await run_in_threadpool(
        subscriptions.import_opml, database, stream, allowed, content, settings.user_sources
    )


@keyed.get(
    "/sources/opml", response_class=Response, responses={200: _OPML_CONTENT}, openapi_extra=needs("user")
)
def export_opml(database: TheDatabase, stream: ManagedStream) -> Response:
    return Response(subscriptions.export_opml(database, stream.number), media_type=OPML)


@keyed.get("/sources", openapi_extra=needs("user"))
def list_sources(
    database: TheDatabase, caller: TheCaller, stream: TheStream, paged: Paged
) -> Page[SourceView]:
    """A stream's sources, each with its last success or error."""
    return paged(subscriptions.every(database, caller, stream))


@keyed.get("/sources/{id}", openapi_extra=needs("user"))
def get_source(database: TheDatabase, caller: TheCaller, stream: TheStream, id: str) -> SourceView:
    return subscriptions.get(database, caller, stream, id)


@keyed.patch("/sources/{id}", openapi_extra=needs("user"))
def patch_source(
    database: TheDatabase,
    settings: TheSettings,
    caller: TheCaller,
    stream: ManagedStream,
    id: str,
    changes: SourceChanges,
) -> SourceView:
    return subscriptions.change(database, caller, stream.number, settings.allowed_networks, id, changes)


@keyed.post("/sources/{id}/refresh", status_code=202, openapi_extra=needs("user"))
def refresh_source(database: TheDatabase, caller: TheCaller, stream: ManagedStream, id: str) -> SourceView:
    """Poll a feed now, and resume it if it was paused."""
    return subscriptions.refresh(database, caller, stream.number, id)


@keyed.delete("/sources/{id}", status_code=204, openapi_extra=needs("user"))
def delete_source(database: TheDatabase, stream: ManagedStream, id: str) -> None:
    """Remove a source. The documents that it brought stay."""
    subscriptions.delete(database, stream.number, id)


router = APIRouter()
router.include_router(keyed)


@router.post("/miniflux", tags=["sources"], responses=errors.DOCUMENTED)
async def receive_miniflux(
    database: TheDatabase,
    ingestor: TheIngestor,
    request: Request,
    signature: Annotated[str, Header(alias=miniflux.SIGNATURE_HEADER)],
) -> MinifluxResult:
    """Miniflux's webhook. Its signature stands in for a key."""
    senders = await run_in_threadpool(miniflux.senders, database)
    return await run_in_threadpool(
        miniflux.receive, database, ingestor, senders, await request.body(), signature
    )
