"""The document path: judge, commit, learn."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import orjson

from app.domain.documents import NewDocument
from app.domain.errors import Unavailable
from app.runtime.context_updater import ContextUpdater
from app.runtime.model_cache import ModelCache, ModelSnapshot
from app.runtime.near_copies import NearCopyIndex
from app.runtime.profile_index import ProfileIndex
from app.runtime.vectorizer import Readable, as_bytes, contents_of, keys_of
from app.services import encoder_use, first_space, job_triggers, upsert
from app.services.upsert import Judged, Outcome
from app.storage import embeddings, installation, matches
from app.storage.database import Database
from core import copies
from core.rate import DAY
from core.rules import Subject
from core.space import is_outgrown
from core.text.terms import read_terms
from core.vectors import Vectors


class Ingested(NamedTuple):
    outcomes: list[Outcome]
    directory: ProfileIndex
    """Names the outcomes' matches."""

    def replies(self, user: str | None) -> list[dict[str, Any]]:
        """The outcomes for orjson, in the shape of `ArrivalOut`, with one user's matches or with all."""
        rendered = self.directory.render([outcome.matches for outcome in self.outcomes], user)
        return [
            {"id": id, "status": status, "duplicate_of": duplicate_of, "matches": orjson.Fragment(found)}
            for (id, status, duplicate_of, _), found in zip(self.outcomes, rendered, strict=True)
        ]


def match(snapshot: ModelSnapshot, vectors: Vectors, some: Sequence[Readable]) -> list[bytes]:
    """Each document's packed matches."""
    found, subjects = snapshot.scorer.match(vectors), [Subject(d.title, d.text, d.source) for d in some]
    broken = snapshot.directory.ruled_out(subjects, found.documents, found.profiles)
    return matches.pack(found, ~broken, len(subjects))


def _dates(posted: Sequence[NewDocument]) -> list[float]:
    now = time.time()
    return [document.published.timestamp() if document.published else now for document in posted]


class Intake:
    def __init__(self, database: Database, roster: ModelCache, follower: ContextUpdater) -> None:
        self._database, self._roster, self._follower = database, roster, follower
        # Batches are judged side by side, but reach the signatures and the follower in order of commit.
        self._turn, self._first_space = threading.Lock(), threading.Lock()
        self._grouping = NearCopyIndex()
        self._latest_day = 0.0

    def ingest(self, posted: Sequence[NewDocument]) -> Ingested:
        """Store documents with their matches. All are committed when this returns, and none if it raises."""
        readable, snapshot = list(map(Readable.of_posted, posted)), self._roster.snapshot()
        if encoder_use.is_too_busy(self._database, snapshot.state, len(posted)):
            return self._ingest_without_encoder(posted)
        if is_outgrown(snapshot.state.last_arrival, len(posted)):
            return self._ingest_in_new_space(posted, readable)
        return self._store(posted, readable, snapshot)

    def _ingest_in_new_space(self, posted: Sequence[NewDocument], readable: Sequence[Readable]) -> Ingested:
        keys, arriving = keys_of(as_bytes(contents_of(readable))).tolist(), self._roster.arriving
        # Held until the batch is stored, so that the next batch of the file finds the stream grown.
        with self._first_space:
            try:
                arriving |= {
                    key: Subject(d.title, d.text, d.source) for key, d in zip(keys, readable, strict=True)
                }
                first_space.publish_if_outgrown(self._database, readable, _dates(posted))
                return self._store(posted, readable, self._roster.snapshot())
            finally:
                arriving.clear()

    def _ingest_without_encoder(self, posted: Sequence[NewDocument]) -> Ingested:
        with self._database.write() as connection:
            encoder_use.suspend(connection)
        ingested = self.ingest(posted)
        # After one large request the worker catches up at once. After a busy hour it waits for calm.
        if len(posted) > encoder_use.MAX_IN_REQUEST:
            with suppress(Unavailable), self._database.write() as connection:
                encoder_use.queue_job(connection)
        return ingested

    def _store(
        self, posted: Sequence[NewDocument], readable: Sequence[Readable], snapshot: ModelSnapshot
    ) -> Ingested:
        contents = contents_of(readable)
        terms, texts = read_terms(contents), as_bytes(contents)
        vectors = snapshot.fitter.vectorizer.posted(readable, terms)
        judged = list(map(Judged.of, posted, contents, match(snapshot, vectors, readable)))
        signatures, keys = copies.sign(texts), keys_of(texts)
        with self._turn:
            with self._database.write() as connection:
                state = installation.read(connection)
                outcomes = upsert.store(connection, self._grouping, judged, signatures, state.last_arrival)
                counts = Counter(outcome.status for outcome in outcomes)
                last = state.last_arrival + counts["new"] + counts["revised"]
                if last > state.last_arrival:
                    stored = state.documents + counts["new"]
                    installation.change(connection, last_arrival=last, documents=stored)
                    if encoder := snapshot.fitter.encoder:
                        arrived = vectors.documents.embeddings[[o.status != "duplicate" for o in outcomes]]
                        numbered = enumerate(map(np.ndarray.tobytes, arrived), state.last_arrival + 1)
                        embeddings.save(connection, encoder, dict(numbered))
                    job_triggers.reindex(connection, state._replace(last_arrival=last))
                    if (day := max(_dates(posted)) // DAY) > self._latest_day:
                        self._latest_day = day
                        job_triggers.new_rate(connection)
            self._grouping.committed(last)
            if not counts["duplicate"] and len({document.id for document in judged}) == len(judged):
                self._follower.absorb(state.last_arrival, terms, keys)
        return Ingested(outcomes, snapshot.directory)

    def answer_each(self, posted: Sequence[tuple[NewDocument, str | None]]) -> list[dict[str, Any]]:
        """Ingest documents from several callers together. Each comes with whose matches its reply shows."""
        (outcomes, directory), by_audience = self.ingest([each for each, _ in posted]), defaultdict(list)
        for (_, audience), outcome in zip(posted, outcomes, strict=True):
            by_audience[audience].append(outcome)
        rendered = {user: iter(Ingested(own, directory).replies(user)) for user, own in by_audience.items()}
        return [next(rendered[audience]) for _, audience in posted]
