"""Add a file's records to a stream, and their labels to profiles, so that it can be undone."""

import secrets
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from sqlalchemy import Connection

from app.domain.errors import Busy, Conflict, Invalid, Problem
from app.domain.imports import MAX_KEPT, Import, ImportRecord, ImportStatus
from app.domain.keys import Caller
from app.domain.labels import Feedback
from app.domain.streams import Stream
from app.runtime.near_copies import NearCopyIndex
from app.services import access, feedback, import_history, import_journal, upsert
from app.services.import_journal import Labeller
from app.services.import_matching import index_papers, index_some_papers
from app.services.import_plan import Plan, entry_of
from app.services.ingest import Ingestor
from app.services.streams import is_over_quota
from app.services.upsert import Judged, Stored
from app.storage import imports, installation, match_keys, reviews, streams
from app.storage.database import Database
from core.arrays import Ints

MAX_FILES_LISTED = 100
MAX_ATTEMPTS = 5


class Result(NamedTuple):
    id: str
    status: ImportStatus
    is_renumbered: bool
    label_error: str | None


class ChangedMeanwhileError(Exception):
    """A document was changed between reading it and committing what rests on it."""


class Importer:
    """One import, or its preview. Each batch is committed by itself, and may be sent again."""

    def __init__(
        self,
        database: Database,
        ingestor: Ingestor,
        caller: Caller,
        stream: int,
        user: str | None,
        id: str | None = None,
    ) -> None:
        """`user` owns the profiles. `id` continues an import."""
        self._database, self._ingestor, self._caller, self._stream = database, ingestor, caller, stream
        self._owner = user or caller.key.user
        self._user = import_history.importing_user(caller, user)
        self.id = id

    def _labeller(self, connection: Connection, id: str, to_be_made: str | None) -> Labeller | Problem:
        try:
            self._caller.require("user")
        except Problem as problem:
            return problem
        if (profile := access.reachable(connection, self._caller, self._owner, [id]).get(id)) is None:
            return Labeller(0, "") if id == to_be_made else access.unreachable(self._caller, self._owner, id)
        if profile.stream != self._stream:
            return Invalid(f"The profile {id!r} is on another stream.", field="profile")
        return Labeller(profile.number, access.acting_user(connection, self._caller, profile))

    def _labellers(
        self, connection: Connection, records: Sequence[ImportRecord], to_be_made: str | None = None
    ) -> dict[str, Labeller | Problem]:
        ids = {record.profile or "" for record in records if record.relevant is not None}
        return {id: self._labeller(connection, id, to_be_made) for id in ids}

    def _current(self, connection: Connection) -> Import | None:
        if self.id is None:
            return None
        for found in imports.where(connection, id=self.id, stream=self._stream, user=self._user):
            return found
        raise import_history.unknown_import(self.id)

    def _plan(self, records: Sequence[ImportRecord]) -> _Batch:
        with self._database.read() as connection:
            is_review = reviews.has_review(connection, self._stream)
        entries = [
            entry_of(self._stream, record.model_copy(update={"is_paper": True}) if is_review else record)
            for record in records
        ]
        if any(entry.paper for entry in entries):
            index_papers(self._database, self._stream)
        with self._database.read() as connection:
            state, made = streams.read(connection, self._stream), self._current(connection)
            plan = Plan(connection, self._stream, self._user, entries, made.number if made else 0)
        return _Batch(records, plan, state, added_before=made.counts.get("new", 0) if made else 0)

    def preview(self, records: Sequence[ImportRecord], to_be_made: str | None = None) -> list[Result]:
        """`to_be_made` is a profile that the import would make first."""
        plan = self._plan(records).plan
        with self._database.read() as connection:
            return _results(plan, records, self._labellers(connection, records, to_be_made))

    def add(self, records: Sequence[ImportRecord]) -> list[Result]:
        if not records:
            return []
        for _ in range(MAX_ATTEMPTS):
            with suppress(ChangedMeanwhileError):
                batch = self._plan(records)
                posted = batch.plan.documents(records)
                self._ingestor.ingest(self._stream, posted, partial(self._store, batch), batch.added_before)
                self.id = batch.import_id
                return self._give_labels(batch)
        raise Busy("These documents keep being changed by others. Try again shortly.")

    def _begin(self, connection: Connection) -> Import:
        older = imports.where(connection, stream=self._stream, user=self._user)
        imports.delete(connection, [each.number for each in older[MAX_KEPT - 1 :]])
        number = installation.next_number(connection)
        return Import(number, secrets.token_hex(8), self._stream, self._user, time.time(), [], {})

    def _store(
        self,
        batch: _Batch,
        connection: Connection,
        near_copies: NearCopyIndex,
        state: Stream,
        judged: Sequence[Judged],
        signatures: Ints,
    ) -> Stored:
        made, plan = self._current(connection) or self._begin(connection), batch.plan
        has_papers = any(entry.paper for entry in plan.entries)
        is_indexed = has_papers and index_some_papers(connection, state.number)
        is_moved = (state.last_arrival, state.deletions) != (batch.state.last_arrival, batch.state.deletions)
        # Where no document arrives, another import may still have noted the same records.
        if is_moved or any(step.target.stored and step.keys for step in plan.steps.values()):
            plan = Plan(connection, state.number, self._user, plan.entries, made.number)
            if not plan.agrees_with(batch.plan):
                raise ChangedMeanwhileError
        corrections = {id for id, step in plan.steps.items() if step.is_same_document}
        stored = upsert.store(
            connection, near_copies, state, judged, signatures, corrections=corrections, dois=plan.dois()
        )
        numbers = {id: step.target.stored.number for id, step in plan.steps.items() if step.target.stored}
        numbers |= {each.id: number for number, each in enumerate(judged, state.last_arrival + 1)}
        if is_indexed:
            match_keys.move_cursor(connection, state.number, state.last_arrival + len(judged))
        batch.plan, batch.import_id = plan, made.id
        batch.labellers = self._labellers(connection, batch.records)
        if batch.note(connection, made, numbers):
            _check_room(connection, state, self._ingestor.user_megabytes)
        return stored

    def _give_labels(self, batch: _Batch) -> list[Result]:
        results = _results(batch.plan, batch.records, batch.labellers)
        rows = batch.labelled_rows()
        given = [
            Feedback(
                profile=batch.records[row].profile,
                document=results[row].id,
                relevant=batch.records[row].relevant,
                given_at=batch.given_at,
            )
            for row in rows
        ]
        replies = feedback.give(self._database, self._caller, self._owner, given) if given else []
        for row, reply in zip(rows, replies, strict=True):
            if isinstance(reply, Problem):
                results[row] = results[row]._replace(label_error=reply.detail)
        return results


class _Batch:
    """The records that one transaction stores, with their plan."""

    def __init__(self, records: Sequence[ImportRecord], plan: Plan, state: Stream, added_before: int) -> None:
        self.records, self.plan, self.state = records, plan, state
        self.added_before = added_before
        """How many new documents the import's earlier batches stored."""
        self.given_at = datetime.now(UTC)
        self.import_id: str | None = None
        self.labellers: dict[str, Labeller | Problem] = {}

    def labelled_rows(self) -> dict[int, Labeller]:
        return {
            row: labeller
            for row, record in enumerate(self.records)
            if record.relevant is not None
            and isinstance(labeller := self.labellers[record.profile or ""], Labeller)
        }

    def note(self, connection: Connection, made: Import, numbers: Mapping[str, int]) -> int:
        """Gives the bytes of text that the import keeps for this batch."""
        decisions, labelled = self.plan.decisions, self.labelled_rows()
        counts = (
            Counter(made.counts) + Counter(each.status for each in decisions) + Counter(labels=len(labelled))
        )
        files = [*dict.fromkeys([*made.files, *(record.file for record in self.records)])][:MAX_FILES_LISTED]
        imports.save(connection, made := made._replace(files=files, counts=dict(counts)))
        if size := import_journal.note_documents(connection, made, self.plan, self.records, numbers):
            imports.save(connection, made._replace(size=made.size + size))
        if labelled:
            given = {
                (labeller, numbers[decisions[row].id]): bool(self.records[row].relevant)
                for row, labeller in labelled.items()
            }
            import_journal.note_labels(connection, made.number, given, self.given_at.timestamp())
        return size


def _check_room(connection: Connection, stream: Stream, megabytes: float) -> None:
    """What imports keep has a quota of its own, as large as that of the documents."""
    if stream.owner and is_over_quota(
        connection, stream.owner, imports.size_owned_by(connection, stream.owner), megabytes
    ):
        raise Conflict(
            f"The imports into a user's streams may keep {megabytes:,g} MB of replaced and merged text. "
            "Undo some, wait until they expire, or ask an admin.",
            field="stream",
        )


def _results(
    plan: Plan, records: Sequence[ImportRecord], labellers: Mapping[str, Labeller | Problem]
) -> list[Result]:
    errors = {id: found.detail for id, found in labellers.items() if isinstance(found, Problem)}
    return [
        Result(*decision, None if record.relevant is None else errors.get(record.profile or ""))
        for decision, record in zip(plan.decisions, records, strict=True)
    ]
