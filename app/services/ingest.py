"""The document path: judge, commit, learn."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import orjson

from app.domain.content import Readable, as_bytes, contents_of, keys_of, subjects_of
from app.domain.documents import NewDocument
from app.domain.errors import Unavailable
from app.runtime.model_cache import ModelSnapshot
from app.runtime.profile_index import ProfileIndex
from app.runtime.stream import StreamRuntime
from app.services import encoder_use, first_space, job_triggers, upsert
from app.services.upsert import Judged, Outcome
from app.storage import embeddings, installation, matches
from app.storage.database import Database
from core import copies
from core.rate import DAY
from core.space import is_outgrown
from core.text.terms import read_terms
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


def _match(snapshot: ModelSnapshot, vectors: Vectors, some: Sequence[Readable]) -> list[bytes]:
    """Each document's packed matches."""
    found = snapshot.scorer.match(vectors)
    verdicts = snapshot.profiles.verdicts(subjects_of(some), *found, np.ones(len(found.scores), bool))
    return matches.pack(found, verdicts.relevant, len(some))


def _dates(posted: Sequence[NewDocument]) -> list[float]:
    now = time.time()
    return [document.published.timestamp() if document.published else now for document in posted]


def ingest(database: Database, runtime: StreamRuntime, posted: Sequence[NewDocument]) -> Ingested:
    """Store documents with their matches. All are committed when this returns, and none if it raises."""
    readable, snapshot = list(map(Readable.of_posted, posted)), runtime.models.snapshot()
    if encoder_use.is_too_busy(database, snapshot.state, len(posted)):
        return _ingest_without_encoder(database, runtime, posted)
    if is_outgrown(snapshot.state.last_arrival, len(posted)):
        return _ingest_in_new_space(database, runtime, posted, readable)
    return _store(database, runtime, posted, readable, snapshot)


def _ingest_in_new_space(
    database: Database, runtime: StreamRuntime, posted: Sequence[NewDocument], readable: Sequence[Readable]
) -> Ingested:
    keys, arriving = keys_of(as_bytes(contents_of(readable))).tolist(), runtime.models.arriving
    # Held until the batch is stored, so that the next batch of the file finds the stream grown.
    with runtime.first_space_lock:
        try:
            arriving.update(zip(keys, subjects_of(readable), strict=True))
            first_space.publish_if_outgrown(database, readable, _dates(posted))
            return _store(database, runtime, posted, readable, runtime.models.snapshot())
        finally:
            arriving.clear()


def _ingest_without_encoder(
    database: Database, runtime: StreamRuntime, posted: Sequence[NewDocument]
) -> Ingested:
    with database.write() as connection:
        encoder_use.suspend(connection)
    ingested = ingest(database, runtime, posted)
    # After one large request the worker catches up at once. After a busy hour it waits for calm.
    if len(posted) > encoder_use.MAX_IN_REQUEST:
        with suppress(Unavailable), database.write() as connection:
            encoder_use.queue_job(connection)
    return ingested


def _store(
    database: Database,
    runtime: StreamRuntime,
    posted: Sequence[NewDocument],
    readable: Sequence[Readable],
    snapshot: ModelSnapshot,
) -> Ingested:
    contents = contents_of(readable)
    terms, texts = read_terms(contents), as_bytes(contents)
    vectors = snapshot.fitter.vectorizer.posted(readable, terms)
    judged = list(map(Judged.of, posted, contents, _match(snapshot, vectors, readable)))
    signatures, keys = copies.sign(texts), keys_of(texts)
    with runtime.commit_lock:
        with database.write() as connection:
            state = installation.read(connection)
            outcomes = upsert.store(connection, runtime.near_copies, judged, signatures, state.last_arrival)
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
                if (day := max(_dates(posted)) // DAY) > runtime.latest_day:
                    runtime.latest_day = day
                    job_triggers.new_rate(connection)
        runtime.near_copies.committed(last)
        if not counts["duplicate"] and len({document.id for document in judged}) == len(judged):
            runtime.context.add_committed(state.last_arrival, terms, keys)
    return Ingested(outcomes, snapshot.profiles)


def answer_each(
    database: Database, runtime: StreamRuntime, posted: Sequence[tuple[NewDocument, str | None]]
) -> list[dict[str, Any]]:
    """Ingest documents from several callers together. Each comes with whose matches its reply shows."""
    (outcomes, directory), by_audience = (
        ingest(database, runtime, [each for each, _ in posted]),
        defaultdict(list),
    )
    for (_, audience), outcome in zip(posted, outcomes, strict=True):
        by_audience[audience].append(outcome)
    rendered = {user: iter(Ingested(own, directory).replies(user)) for user, own in by_audience.items()}
    return [next(rendered[audience]) for _, audience in posted]
