from typing import Annotated

from fastapi import Path, Query, Request, Response

from app.api import routing
from app.api.dependencies import (
    Limit,
    NamedStream,
    NamedUser,
    OnlyStream,
    Paged,
    TheCaller,
    TheDatabase,
    TheFilter,
    TheIngestor,
    TheRuntimes,
    TheStream,
    WritableStream,
)
from app.api.routing import accepted, batch_reply, json_reply, needs
from app.api.schemas.documents import ArrivalOut, BatchIn, BatchOut, ScoreIn, ScoreOut
from app.domain.documents import DocumentView, NewDocument
from app.domain.search import SEARCH_CURSOR_PATTERN, SearchResult, SourceName
from app.domain.stats import Stats, TermView
from app.domain.values import Page
from app.services import access, deletion, documents, scoring, search, source_names, stats

router = routing.router("documents")
Id = Annotated[str, Path(description="Percent-encoded.", examples=["wire-1"])]


@router.post("/documents", response_model=ArrivalOut)
async def post_document(request: Request, stream: WritableStream, document: NewDocument) -> Response:
    """Store a document and judge it for each profile. Requests that come together share a commit."""
    return json_reply(
        await request.app.state.batcher_of(stream)((document, request.state.caller.audience(stream)))
    )


@router.post("/documents/batch", response_model=BatchOut)
def post_documents(
    ingestor: TheIngestor, caller: TheCaller, stream: WritableStream, batch: BatchIn
) -> Response:
    """Store and judge many documents in one commit. A bad one gets an `error` in its place."""
    ingested = ingestor.ingest(stream, accepted(batch.documents))
    return batch_reply(batch.documents, ingested.replies(caller.audience(stream)))


@router.get("/documents", openapi_extra=needs("user"))
def search_documents(
    database: TheDatabase,
    runtimes: TheRuntimes,
    stream: TheStream,
    wanted: TheFilter,
    after: Annotated[
        str | None, Query(pattern=SEARCH_CURSOR_PATTERN, description="The last `cursor`.")
    ] = None,
    limit: Limit = 20,
) -> Page[SearchResult]:
    """Search a stream, newest first by `published` or else by arrival. Without `q`, list all of it."""
    # Loading a stream's runtime has its index brought up to date in the background.
    return search.page(database, runtimes[stream.number].stream, wanted, after, limit)


@router.get("/source-names", openapi_extra=needs("user"))
def list_source_names(database: TheDatabase, stream: TheStream, paged: Paged) -> Page[SourceName]:
    """The values of `source` in a stream, the most frequent first."""
    return paged(source_names.every(database, stream.number))


@router.get("/documents/{id:anything}", openapi_extra=needs("user"))
def get_document(database: TheDatabase, caller: TheCaller, stream: TheStream, id: Id) -> DocumentView:
    return documents.get(database, caller, stream.number, id)


@router.delete("/documents/{id:anything}", status_code=204, openapi_extra=needs("user"))
def delete_document(
    database: TheDatabase, caller: TheCaller, id: Id, stream: NamedStream = None, user: NamedUser = None
) -> None:
    """Delete a document, with everyone's labels and matches of it. Only the stream's owner may."""
    deletion.delete_document(database, access.stream(database, caller, stream, user, "owner").number, id)


@router.post("/score", response_model=ScoreOut, openapi_extra=needs("user"))
def score(
    database: TheDatabase,
    runtimes: TheRuntimes,
    caller: TheCaller,
    wanted: ScoreIn,
    stream: OnlyStream = None,
    user: NamedUser = None,
) -> Response:
    """Score documents without storing them or learning from them."""
    selection = access.selection(database, caller, wanted.user or user, stream, everyone=False)
    scores = scoring.score(database, runtimes, caller, selection, wanted.profiles, accepted(wanted.documents))
    return batch_reply(wanted.documents, scores)


@router.get("/terms/{term}", openapi_extra=needs("user"))
def get_term(
    runtimes: TheRuntimes,
    stream: TheStream,
    term: Annotated[str, Path(examples=["wheat"])],
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
) -> TermView:
    """A term's frequency, and its nearest terms by context vector."""
    return runtimes[stream.number].context.describe(term, limit)


@router.get("/stats")
def get_stats(database: TheDatabase, caller: TheCaller, stream: TheStream) -> Stats:
    return stats.of_stream(database, caller, stream)
