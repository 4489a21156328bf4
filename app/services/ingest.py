"""The document path: judge a batch, and commit it with its matches."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import orjson
from sqlalchemy import Connection

from app.domain.content import Readable, as_bytes, contents_of, dates_of, keys_of, posted_subjects
from app.domain.documents import ROW_BYTES, NewDocument
from app.domain.errors import Unavailable
from app.domain.streams import Stream
from app.runtime.model_cache import ModelSnapshot
from app.runtime.profile_index import ProfileIndex
from app.runtime.stream import RuntimeCache, StreamRuntime
from app.services import encoder_use, first_space, job_triggers, upsert
from app.services.streams import check_room
from app.services.upsert import Judged, Outcome, Store
from app.storage import embeddings, matches, profiles, streams
from app.storage.database import Database
from core import copies
from core.rate import DAY
from core.space import FIRST_SPACE, is_outgrown
from core.vectors import Vectors


class Ingested(NamedTuple):
    outcomes: list[Outcome]
    profiles: ProfileIndex
    """Names the outcomes' matches."""

    def replies(self, user: str | None) -> list[dict[str, Any]]:
        """The outcomes for orjson, in the shape of `ArrivalOut`, with one user's matches or with all."""
        rendered = self.profiles.render([outcome.matches for outcome in self.outcomes], user)
        return [
            {"id": id, "status": status, "duplicate_of": duplicate_of, "matches": orjson.Fragment(found)}
            for (id, status, duplicate_of, _), found in zip(self.outcomes, rendered, strict=True)
        ]


def _match(
    snapshot: ModelSnapshot, vectors: Vectors, posted: Sequence[NewDocument], readable: Sequence[Readable]
) -> list[bytes]:
    """Each document's packed matches."""
    found = snapshot.scorer.match(vectors)
    if snapshot.profiles.has_rules:
        found = snapshot.profiles.deliveries(posted_subjects(readable, dates_of(posted)), found)
    return matches.pack(found, len(readable))


class _JudgeAgainError(Exception):
    """A profile was made while the batch was being judged, and has judged a later one."""


def _account_for_new_profiles(
    connection: Connection, snapshot: ModelSnapshot, state: Stream, last: int
) -> None:
    """A profile that was made while a batch was being judged counts as made after it."""
    if state.revision != snapshot.state.revision:
        changed = profiles.changed_since(connection, state.number, snapshot.state.revision)
        new = [each for each in changed if each.number not in snapshot.profiles and not each.suspended]
        if any(profile.born_after < state.last_arrival for profile in new):
            raise _JudgeAgainError
        profiles.note(connection, [profile.number for profile in new], born_after=last)


class Ingestor:
    """Stores documents with their matches, in any stream."""

    def __init__(self, database: Database, runtimes: RuntimeCache, user_megabytes: float) -> None:
        self._database, self._runtimes, self.user_megabytes = database, runtimes, user_megabytes

    def ingest(
        self, stream: int, posted: Sequence[NewDocument], store: Store = upsert.store, earlier: int = 0
    ) -> Ingested:
        """All are committed when this returns, and none if it raises.

        `earlier` is how many documents of the same import came before these.
        """
        readable, runtime = list(map(Readable.of_posted, posted)), self._runtimes[stream]
        while True:
            snapshot = runtime.models.snapshot()
            if encoder_use.is_too_busy(self._database, snapshot.state, len(posted), earlier):
                return self._ingest_without_encoder(stream, posted, store, earlier)
            with suppress(_JudgeAgainError):
                if is_outgrown(snapshot.state.arrivals, len(posted)):
                    return self._store_in_new_space(runtime, posted, readable, snapshot.state, store)
                return self._store(runtime, posted, readable, snapshot, store)

    def _ingest_without_encoder(
        self, stream: int, posted: Sequence[NewDocument], store: Store, earlier: int
    ) -> Ingested:
        with self._database.write(stream) as connection:
            encoder_use.suspend(connection, stream)
        ingested = self.ingest(stream, posted, store)
        # After a large request or import the worker catches up at once. After a busy hour it waits.
        if earlier + len(posted) > encoder_use.MAX_IN_REQUEST:
            with suppress(Unavailable), self._database.write(stream) as connection:
                encoder_use.queue_job(connection, stream)
        return ingested

    def _store_in_new_space(
        self,
        runtime: StreamRuntime,
        posted: Sequence[NewDocument],
        readable: Sequence[Readable],
        state: Stream,
        store: Store,
    ) -> Ingested:
        texts, arriving = as_bytes(contents_of(readable)), runtime.models.arriving
        with self._database.read() as connection:
            # A batch that is refused must not shape a space.
            check_room(connection, state, sum(map(len, texts)) + ROW_BYTES * len(texts), self.user_megabytes)
        # Held until the batch is stored, so that the next batch of the file finds the stream grown.
        with runtime.first_space_lock:
            try:
                dates = dates_of(posted)
                arriving.update(zip(keys_of(texts).tolist(), posted_subjects(readable, dates), strict=True))
                first_space.publish_if_outgrown(self._database, runtime.stream, readable, dates)
                return self._store(runtime, posted, readable, runtime.models.snapshot(), store)
            finally:
                arriving.clear()

    def _store(
        self,
        runtime: StreamRuntime,
        posted: Sequence[NewDocument],
        readable: Sequence[Readable],
        snapshot: ModelSnapshot,
        store: Store,
    ) -> Ingested:
        contents, vectors = contents_of(readable), snapshot.fitter.vectorizer.posted(readable)
        matched = _match(snapshot, vectors, posted, readable)
        judged = list(map(Judged.of, posted, contents, matched, strict=True))
        signatures = copies.sign(as_bytes(contents))
        with runtime.commit_lock:
            with self._database.write(runtime.stream) as connection:
                state = streams.read(connection, runtime.stream)
                outcomes, growth = store(connection, runtime.near_copies, state, judged, signatures)
                counts = Counter(outcome.status for outcome in outcomes)
                last = state.last_arrival + counts["new"] + counts["revised"]
                if last > state.last_arrival:
                    check_room(connection, state, growth, self.user_megabytes)
                    _account_for_new_profiles(connection, snapshot, state, last)
                    stored, size = state.documents + counts["new"], state.size + growth
                    streams.change(connection, state.number, last_arrival=last, documents=stored, size=size)
                    if encoder := snapshot.fitter.encoder:
                        arrived = vectors.documents.embeddings[[o.status != "duplicate" for o in outcomes]]
                        numbered = enumerate(map(np.ndarray.tobytes, arrived), state.last_arrival + 1)
                        embeddings.save(connection, encoder, dict(numbered))
                    job_triggers.reindex(
                        connection, state._replace(last_arrival=last), after_file=len(posted) >= FIRST_SPACE
                    )
                    if (day := max(dates_of(posted)) // DAY) > runtime.latest_day:
                        runtime.latest_day = day
                        job_triggers.new_rate(connection, state.number)
            runtime.near_copies.committed(last)
        return Ingested(outcomes, snapshot.profiles)

    def answer_each(
        self, stream: int, posted: Sequence[tuple[NewDocument, str | None]]
    ) -> list[dict[str, Any]]:
        """Ingest documents from several callers together. Each comes with whose matches its reply shows."""
        (outcomes, index), by_audience = self.ingest(stream, [each for each, _ in posted]), defaultdict(list)
        for (_, audience), outcome in zip(posted, outcomes, strict=True):
            by_audience[audience].append(outcome)
        rendered = {user: iter(Ingested(own, index).replies(user)) for user, own in by_audience.items()}
        return [next(rendered[audience]) for _, audience in posted]
