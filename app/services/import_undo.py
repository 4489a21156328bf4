"""Undo an import: its labels first, and then its documents. What others did since is kept."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial, reduce

from sqlalchemy import Connection

from app.domain import merging
from app.domain.documents import Document
from app.domain.fields import Fields
from app.domain.imports import Change, Import, Kept, Origin, Undone
from app.domain.keys import Caller
from app.domain.papers import doi_of
from app.domain.streams import Stream
from app.runtime.near_copies import NearCopyIndex
from app.services import access, deletion, feedback, import_history, upsert
from app.services.importing import ChangedMeanwhileError
from app.services.ingest import Ingestor
from app.services.upsert import Judged, Stored
from app.storage import documents, imports, labels, profiles, streams
from app.storage.database import Database
from core.arrays import Ints

_DOCUMENTS_PER_TRANSACTION = 500
_LABELS_PER_TRANSACTION = 5000
MAX_KEPT_LISTED = 100


def _count_kept(undone: Undone, kept: Sequence[Kept]) -> None:
    undone.kept += len(kept)
    undone.kept_items += kept[: MAX_KEPT_LISTED - len(undone.kept_items)]


def _undo_some_labels(connection: Connection, made: Import, undone: Undone) -> bool:
    changes = imports.take_labels(connection, made.number, _LABELS_PER_TRANSACTION)
    taught, numbers = {each.profile for each in changes}, {each.document for each in changes}
    stored, ids = labels.of_pairs(connection, taught, numbers), documents.ids_of(connection, numbers)
    withdrawn, restored, kept = [], [], []
    for change in changes:
        if (label := stored[change.profile, change.document].get(change.user)) is None:
            continue
        if label.given_at != change.given_at or label.note:
            kept.append(Kept(document=ids[change.document], reason="label_changed"))
        elif change.previous:
            old = label.parsed(change.previous)
            restored.append(old._replace(set_aside=old.set_aside or label.set_aside))
        else:
            withdrawn.append(label)
    labels.withdraw(connection, withdrawn)
    labels.save(connection, restored)
    for profile in profiles.by_number(connection, taught).values():
        feedback.decide_again(connection, profile)
    profiles.change(connection, made.stream, taught)
    undone.labels += len(withdrawn) + len(restored)
    _count_kept(undone, kept)
    return bool(changes)


class _Reversal:
    """What undoing some of an import's changes takes."""

    def __init__(self, connection: Connection, made: Import) -> None:
        self._made = made
        changes = imports.some_changes(connection, made.number, _DOCUMENTS_PER_TRANSACTION)
        self.numbers = [change.document for change in changes]
        self._labelled = labels.labelled(connection, self.numbers)
        self._later = imports.later_changes(connection, made.number, self.numbers)
        self._origins = imports.origins_of(connection, self.numbers)
        # Running the same import again is no reason to keep its documents.
        own = imports.where(connection, stream=made.stream, user=made.user)
        self._repeats = {each.number for each in own if each.files == made.files}
        self.deleted: list[Document] = []
        self.restored: dict[str, Fields] = {}
        self.corrections: set[str] = set()
        self.kept: list[Kept] = []
        self.handed_over: list[Change] = []
        stored = documents.by_number(connection, self.numbers)
        for change in changes:
            if change.status != "duplicate" and change.document in stored:
                self._reverse(change, stored[change.document])

    def _hand_over(self, change: Change) -> bool:
        """Have the next import of the document answer for it, so that undoing that one undoes both."""
        for later in self._later[change.document]:
            if later.status == "duplicate" and later.batch in self._repeats:
                continue
            before = Fields.of_json(later.previous).digest() if later.previous else later.digest
            if before == change.digest:
                status = "revised" if later.status == "revised" and change.previous else change.status
                self.handed_over.append(later._replace(status=status, previous=change.previous))
            return True
        return False

    def _is_later(self, origin: Origin) -> bool:
        return (origin.batch or 0) > self._made.number

    def _reverse(self, change: Change, document: Document) -> None:
        current = Fields.of(document)
        if current.digest() != change.digest:
            self._hand_over(change)
            self.kept.append(Kept(document=document.id, reason="changed"))
        elif change.previous and not document.retired:
            # What a later import would have added, had this one not been first, stays.
            later = (each.record for each in self._origins[document.number] if self._is_later(each))
            records = map(Fields.of_json, filter(None, later))
            if (old := reduce(merging.merged, records, Fields.of_json(change.previous))) == current:
                self._hand_over(change)
                self.kept.append(Kept(document=document.id, reason="imported_again"))
                return
            self.restored[document.id] = old
            if change.status == "merged":
                self.corrections.add(document.id)
        elif document.number in self._labelled:
            self.kept.append(Kept(document=document.id, reason="labelled"))
        elif self._hand_over(change):
            self.kept.append(Kept(document=document.id, reason="imported_again"))
        else:
            self.deleted.append(document)


def _restore(
    made: Import,
    planned: _Reversal,
    connection: Connection,
    near_copies: NearCopyIndex,
    state: Stream,
    judged: Sequence[Judged],
    signatures: Ints,
) -> Stored:
    if _Reversal(connection, made).restored != planned.restored:
        raise ChangedMeanwhileError
    restored = documents.by_id(connection, made.stream, planned.restored).values()
    imports.forget_documents(connection, made.number, [document.number for document in restored])
    dois = {
        id: doi for id, fields in planned.restored.items() if (doi := doi_of(id, fields.parsed_metadata()))
    }
    stored = upsert.store(
        connection, near_copies, state, judged, signatures, corrections=planned.corrections, dois=dois
    )
    live = documents.by_id(connection, made.stream, planned.restored)
    for old in documents.with_retired(connection, made.stream, planned.restored):
        if old.retired and Fields.of(old) == planned.restored[old.id]:
            imports.follow(connection, old.number, live[old.id].number)
    return stored


def _undo_some_documents(database: Database, ingestor: Ingestor, made: Import, undone: Undone) -> bool:
    with database.write(made.stream) as connection:
        reversal = _Reversal(connection, made)
        # Those to restore are left for the next transaction, since they must be judged first.
        waiting = {
            each.number for each in documents.by_id(connection, made.stream, reversal.restored).values()
        }
        imports.forget_documents(connection, made.number, set(reversal.numbers) - waiting)
        imports.replace_changes(connection, reversal.handed_over)
        if reversal.deleted:
            deletion.remove(connection, made.stream, reversal.deleted)
    undone.deleted += len(reversal.deleted)
    _count_kept(undone, reversal.kept)
    if reversal.restored:
        with database.read() as connection:
            planned = _Reversal(connection, made)
        with suppress(ChangedMeanwhileError):
            posted = [fields.document(id) for id, fields in planned.restored.items()]
            ingestor.ingest(made.stream, posted, partial(_restore, made, planned))
            undone.restored += len(posted)
    return bool(reversal.numbers)


def undo(database: Database, ingestor: Ingestor, caller: Caller, id: str) -> Undone:
    """If this is cut short, asking again finishes it."""
    made, undone = import_history.find(database, caller, id), Undone()
    with database.read() as connection:
        access.find_stream(connection, caller, streams.read(connection, made.stream).name, need="writer")
    more = True
    while more:
        with database.write(made.stream) as connection:
            more = _undo_some_labels(connection, made, undone)
    while _undo_some_documents(database, ingestor, made, undone):
        pass
    with database.write(made.stream) as connection:
        imports.delete(connection, [made.number])
    return undone
