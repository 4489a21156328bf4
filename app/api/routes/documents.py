from typing import Annotated

from fastapi import Path, Query, Request, Response
from starlette.convertors import PathConvertor, register_url_convertor

from app.api import dependencies
from app.api.dependencies import (
    NamedUser,
    TheCaller,
    TheDatabase,
    TheRuntime,
    accepted,
    batch_reply,
    json_reply,
    needs,
)
from app.api.schemas.documents import ArrivalOut, BatchIn, BatchOut, ScoreIn, ScoreOut
from app.domain.documents import DocumentView, NewDocument
from app.domain.stats import Stats, TermView
from app.services import documents, ingest, scoring, stats


class _Anything(PathConvertor):
    regex = "(?s:.+)"


register_url_convertor("anything", _Anything())
router = dependencies.router("documents")
Id = Annotated[str, Path(description="Percent-encoded.", examples=["wire-1"])]


@router.post("/documents", response_model=ArrivalOut, openapi_extra=needs("ingest"))
async def post_document(request: Request, document: NewDocument) -> Response:
    """Store a document and judge it against every profile. Requests that come together share a commit."""
    return json_reply(await request.app.state.ingest_one((document, request.state.caller.audience)))


@router.post("/documents/batch", response_model=BatchOut, openapi_extra=needs("ingest"))
def post_documents(database: TheDatabase, runtime: TheRuntime, caller: TheCaller, batch: BatchIn) -> Response:
    """Store and judge many documents in one commit. A bad one gets an `error` in its place."""
    ingested = ingest.ingest(database, runtime, accepted(batch.documents))
    return batch_reply(batch.documents, ingested.replies(caller.audience))


@router.get("/documents/{id:anything}", openapi_extra=needs("user"))
def get_document(database: TheDatabase, id: Id) -> DocumentView:
    return documents.get(database, id)


@router.delete("/documents/{id:anything}", status_code=204, openapi_extra=needs("admin"))
def delete_document(database: TheDatabase, id: Id) -> None:
    """Delete a document, with everyone's labels and matches of it."""
    documents.delete(database, id)


@router.post("/score", response_model=ScoreOut, openapi_extra=needs("user"))
def score(
    database: TheDatabase, runtime: TheRuntime, caller: TheCaller, wanted: ScoreIn, user: NamedUser = None
) -> Response:
    """Score documents without storing them or learning from them."""
    scores = scoring.score(
        database,
        runtime.models,
        caller.user(wanted.user or user),
        wanted.profiles,
        accepted(wanted.documents),
    )
    return batch_reply(wanted.documents, scores)


@router.get("/terms/{term}", openapi_extra=needs("user"))
def get_term(
    runtime: TheRuntime,
    term: Annotated[str, Path(examples=["wheat"])],
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
) -> TermView:
    """A term's frequency, and its nearest terms by context vector."""
    return runtime.context.describe(term, limit)


@router.get("/stats")
def get_stats(database: TheDatabase, caller: TheCaller) -> Stats:
    return stats.of_stream(database, caller)
