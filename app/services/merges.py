"""The records that imports merged into a review's papers, and taking one out again."""

from collections.abc import Sequence
from functools import partial, reduce

from sqlalchemy import Connection

from app.domain import merging
from app.domain.documents import Document, DocumentView
from app.domain.errors import Busy, Conflict, NotFound
from app.domain.fields import Fields
from app.domain.imports import Origin
from app.domain.keys import Caller
from app.domain.papers import Paper, doi_of
from app.domain.profiles import Profile
from app.domain.reviews import Merge, MergedRecord, Split
from app.domain.streams import DEFAULT_STREAM, Stream, number_at, position_of
from app.domain.values import Page, moment
from app.runtime.near_copies import NearCopyIndex
from app.services import access, upsert
from app.services import documents as document_service
from app.services.import_matching import paper_keys
from app.services.ingest import Ingestor
from app.services.upsert import Judged, Stored
from app.storage import documents, imports, match_keys, profile_members, streams
from app.storage.database import Database
from core.arrays import Ints


def importers(connection: Connection, caller: Caller, profile: Profile) -> set[str]:
    """Whose files a reviewer sees: on a private stream those of all the reviewers, and else their own."""
    if profile.stream == DEFAULT_STREAM:
        return {access.acting_user(connection, caller, profile), caller.key.user}
    return {
        profile.user,
        caller.key.user,
        *profile_members.of_profiles(connection, [profile.number])[profile.number],
    }


def _record(origin: Origin, paper: Document) -> MergedRecord:
    as_given = origin.record and paper._replace(**Fields.of_json(origin.record)._asdict())
    return MergedRecord(
        id=f"{origin.digest:016x}",
        file=origin.file,
        place=origin.place,
        imported_at=moment(origin.created_at),
        record=DocumentView.of(as_given) if as_given else None,
    )


def page(database: Database, caller: Caller, profile: Profile, after: int, limit: int) -> Page[Merge]:
    with database.read() as connection:
        users = importers(connection, caller, profile)
        found = imports.with_several_origins(connection, users, number_at(profile.stream, after), limit + 1)
        stored = documents.by_number(connection, found[:limit])
        origins = imports.origins_of(connection, found[:limit])
    items = [
        Merge(
            document=DocumentView.of(paper),
            records=[_record(each, paper) for each in origins[number] if each.user in users],
        )
        for number, paper in stored.items()
    ]
    return Page(
        items=items, cursor=str(position_of(found[:limit][-1]) if found else after), more=len(found) > limit
    )


def _without(paper: Document, origins: Sequence[Origin], record: Origin) -> Fields:
    """The paper as it would be had the record never come."""
    if record.previous is None:
        return Fields.of(paper)
    later = (each.record for each in origins[origins.index(record) + 1 :] if each.digest != record.digest)
    return reduce(merging.merged, map(Fields.of_json, filter(None, later)), Fields.of_json(record.previous))


def _store_split(
    paper: Document,
    digest: int,
    parts: dict[str, Fields],
    connection: Connection,
    near_copies: NearCopyIndex,
    state: Stream,
    judged: Sequence[Judged],
    signatures: Ints,
) -> Stored:
    if documents.by_id(connection, state.number, parts) != {paper.id: paper}:
        raise Busy("This paper was changed meanwhile. Try again.")
    dois = {id: doi for id, fields in parts.items() if (doi := doi_of(id, fields.parsed_metadata()))}
    stored = upsert.store(
        connection, near_copies, state, judged, signatures, corrections=[paper.id], dois=dois
    )
    old, new = map(documents.by_id(connection, state.number, parts).__getitem__, parts)
    imports.move_origins(connection, old.number, new.number, digest)
    keys = dict.fromkeys(paper_keys(state.number, Paper(new.id, Fields.of(new))))
    match_keys.add(connection, {new.number: keys}, [])
    return stored


def split(
    database: Database, ingestor: Ingestor, caller: Caller, profile: Profile, wanted: Split
) -> DocumentView:
    """Make a merged record a paper of its own, yet to be screened. The decisions stay with the other."""
    digest = int(wanted.record, 16)
    with database.read() as connection:
        access.find_stream(connection, caller, streams.read(connection, profile.stream).name, need="writer")
        paper = document_service.named(connection, profile.stream, wanted.document)
        origins = imports.origins_of(connection, [paper.number])[paper.number]
        users = importers(connection, caller, profile)
    if (
        record := next((each for each in origins[1:] if each.digest == digest and each.user in users), None)
    ) is None:
        raise NotFound("No such record is merged into this paper.", field="record")
    if record.record is None:
        raise Conflict(
            "The text of this record is no longer kept. Import it again with another title.", field="record"
        )
    id = f"{paper.id[:100]}-{wanted.record}"
    parts = {paper.id: _without(paper, origins, record), id: Fields.of_json(record.record)}
    posted = [fields.document(id) for id, fields in parts.items()]
    ingestor.ingest(profile.stream, posted, partial(_store_split, paper, digest, parts))
    with database.read() as connection:
        return DocumentView.of(document_service.named(connection, profile.stream, id))
