from typing import Annotated

from fastapi import Query, Response

from app.api import routing
from app.api.dependencies import (
    After,
    Limit,
    NamedUser,
    Paged,
    TheCaller,
    TheDatabase,
    TheIngestor,
    TheProfile,
    TheStream,
    WritableStream,
    position,
)
from app.api.routing import accepted, batch_reply, needs
from app.api.schemas.errors import Refusal
from app.api.schemas.imports import RecordsIn, RecordsOut, ReferencesIn, ReferencesOut
from app.domain.errors import Invalid, Problem
from app.domain.imports import ImportView, OriginView, Undone
from app.domain.values import MAX_BATCH_SIZE, Page
from app.services import import_history, import_lookup, import_undo
from app.services.importing import Importer

router = routing.router("imports")


@router.post("/imports", response_model=RecordsOut)
def post_records(
    database: TheDatabase,
    ingestor: TheIngestor,
    caller: TheCaller,
    stream: WritableStream,
    batch: RecordsIn,
    user: NamedUser = None,
) -> Response:
    """Import records that were read from files. A bad one gets an `error` in its place."""
    if len(batch.records) > MAX_BATCH_SIZE and not batch.preview:
        raise Invalid(f"records: send at most {MAX_BATCH_SIZE:,} at a time.", field="records")
    importer, records = Importer(database, ingestor, caller, stream, user, batch.id), accepted(batch.records)
    results = importer.preview(records, batch.new_profile) if batch.preview else importer.add(records)
    return batch_reply(batch.records, (result._asdict() for result in results), id=importer.id)


@router.get("/imports", openapi_extra=needs("user"))
def list_imports(
    database: TheDatabase, caller: TheCaller, stream: TheStream, paged: Paged, user: NamedUser = None
) -> Page[ImportView]:
    """Your imports into a stream that can be undone, newest first. An admin who names no user sees all."""
    return paged(import_history.every(database, caller, stream.number, user))


@router.get("/imports/{id}", openapi_extra=needs("user"))
def get_import(database: TheDatabase, caller: TheCaller, id: str) -> ImportView:
    return import_history.describe(import_history.find(database, caller, id))


@router.get("/imports/{id}/merges", openapi_extra=needs("user"))
def list_merges(
    database: TheDatabase, caller: TheCaller, id: str, after: After = None, limit: Limit = 100
) -> Page[OriginView]:
    """The records of each paper that an import found stored already. `limit` counts papers."""
    made = import_history.find(database, caller, id)
    return import_history.merges(database, caller, made, position(after), limit)


@router.post("/imports/{id}/undo", openapi_extra=needs("user"))
def undo_import(database: TheDatabase, ingestor: TheIngestor, caller: TheCaller, id: str) -> Undone:
    """Delete what an import added, and put back what it changed. Later work is kept, and listed."""
    return import_undo.undo(database, ingestor, caller, id)


@router.get("/origins", openapi_extra=needs("user"))
def list_origins(
    database: TheDatabase,
    caller: TheCaller,
    stream: TheStream,
    paged: Paged,
    document: Annotated[str, Query(description="The paper's id.")],
) -> Page[OriginView]:
    """The records in your files that a paper came from, oldest first."""
    return paged(import_history.origins(database, caller, stream.number, document))


@router.post("/profiles/{id}/lookup", response_model=ReferencesOut, openapi_extra=needs("user"))
def look_up(database: TheDatabase, caller: TheCaller, profile: TheProfile, batch: ReferencesIn) -> Response:
    """The ids that rows of a file have in the profile's stream, where papers merged or numbers were taken."""
    found = import_lookup.ids(database, profile.stream, caller.key.user, accepted(batch.references))
    results = (Refusal.of(id).model_dump() if isinstance(id, Problem) else {"id": id} for id in found)
    return batch_reply(batch.references, results)
