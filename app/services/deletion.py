"""Deleting documents, by request or by retention, and having their traces removed."""

import time
from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from app.domain.documents import Document
from app.domain.streams import Stream
from app.services import job_triggers
from app.services.documents import to_keep, unknown_document
from app.storage import documents, groups, implicit_labels, labels, matches, models, profiles, streams
from app.storage.database import Database
from core.models.catalog import METHODS
from core.rate import DAY

PURGE_SECONDS = 20 * 3600
"""A reindex follows a deletion this long after it, so that one serves a day's deletions."""
_EXPIRED_PER_TRANSACTION = 2000


def _note_deletion(connection: Connection, stream: Stream, gone: Collection[Document]) -> None:
    live = [document for document in gone if not document.retired]
    streams.change(
        connection,
        stream.number,
        documents=stream.documents - len(live),
        size=stream.size - sum(document.size for document in live),
        deletions=stream.deletions + 1,
        purge_at=stream.purge_at or time.time() + PURGE_SECONDS,
    )


def remove(connection: Connection, stream: int, gone: Sequence[Document]) -> None:
    """Delete one or more documents with their labels and matches."""
    state, numbers = streams.read(connection, stream), [document.number for document in gone]
    profiles.change(connection, stream, labels.profiles_using(connection, numbers))
    groups.leave(connection, stream, gone)
    documents.delete(connection, numbers)
    matches.forget_documents(connection, state, numbers)
    models.mark_trained_since(connection, stream, min(document.arrived_at for document in gone))
    _note_deletion(connection, state, gone)


def delete_document(database: Database, stream: int, id: str) -> None:
    """Delete a document, and any earlier text under its id that labels have kept."""
    with database.write(stream) as connection:
        if not (gone := documents.with_retired(connection, stream, [id])):
            raise unknown_document(id)
        remove(connection, stream, gone)


def _expire_some(connection: Connection, stream: Stream, before: float) -> bool:
    oldest = documents.oldest(connection, stream, _EXPIRED_PER_TRANSACTION)
    if not (
        gone := documents.by_number(
            connection, [number for number, arrived_at in oldest if arrived_at < before]
        )
    ):
        return False
    kept = to_keep(connection, gone)
    profiles.change(connection, stream.number, implicit_labels.forget_documents(connection, gone))
    groups.leave(connection, stream.number, gone.values())
    documents.retire(connection, kept)
    documents.delete(connection, gone.keys() - kept)
    profiles.count_expired(connection, matches.forget_documents(connection, stream, gone))
    _note_deletion(connection, stream, gone.values())
    return True


def expire(database: Database, stream: Stream, days: float) -> None:
    """Take old documents out of a stream. One that is labelled or saved is retired."""
    before = time.time() - days * DAY
    with database.read() as connection:
        more = any(arrived_at < before for _, arrived_at in documents.oldest(connection, stream))
    while more:
        with database.write(stream.number) as connection:
            more = _expire_some(connection, streams.read(connection, stream.number), before)


def delete_unused(connection: Connection, stream: int) -> None:
    """Delete the retired documents that are no longer labelled or saved."""
    retired = documents.retired(connection, stream)
    documents.delete(connection, set(retired) - to_keep(connection, retired))


def replace_versions(connection: Connection, stream: int) -> None:
    """Drop the trained versions that may hold a deleted document. One that serves is trained again first."""
    for version in models.holding_deleted(connection, stream):
        profile = profiles.by_number(connection, [version.profile])[version.profile]
        counts = labels.counts(connection, [profile.number])[profile.number]
        if profile.version == version.number and METHODS[version.kind].can_train(*counts):
            job_triggers.train(connection, profile, counts.total, version.kind, "always", version.params)
            continue
        models.delete_version(connection, version)
        if profile.version == version.number:
            profiles.change(connection, stream, [profile.number], version=None, trained_labels=None)
