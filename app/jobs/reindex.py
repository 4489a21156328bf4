"""Checkpoint the context vectors, build a space and every profile's model aside, and swap them in."""

import logging
import time
from collections.abc import Iterator
from itertools import batched

import numpy as np
from sqlalchemy import Connection

from app.domain.content import Readable, as_bytes, contents_of, keys_of
from app.domain.errors import Problem
from app.domain.profiles import Profile
from app.domain.streams import Stream, position_of
from app.encoder.cache import Embedder, encoders
from app.encoder.files import EncoderError
from app.jobs.encoder import catch_up
from app.jobs.run import Run
from app.runtime.context_updater import ContextUpdater
from app.runtime.fitting import Fitter
from app.runtime.model_cache import BATCH_SIZE
from app.runtime.vectorizer import (
    live_contents,
    live_documents,
    read_documents,
    stored_embeddings,
)
from app.services import deletion, encoder_use, job_triggers
from app.storage import documents, embeddings, models, profiles, search_index, spaces, streams
from app.storage.database import Database
from core.arrays import Ints
from core.features.random_indexing import ContextVectors
from core.model import Progress
from core.rows import Rows
from core.space import MAX_SAMPLED_LENGTH, SAMPLE_SIZE, Sample, Space
from core.text.terms import Terms, read_terms
from core.vectors import Documents

log = logging.getLogger(__name__)

REFLECTED_DOCUMENTS = 200_000


def _drawn(database: Database, state: Stream, count: int) -> Ints:
    """Rising numbers, of which about `count` are stored documents, drawn evenly from the whole stream."""
    with database.read() as connection:
        first = documents.oldest_number(connection, state)
    span = max(0, state.last_arrival - first + 1)
    size = min(span, count * span // max(state.documents, 1))
    return np.sort(np.random.default_rng(0).choice(span, size, replace=False)) + first


def _context_vectors(run: Run, state: Stream, number: int) -> ContextVectors:
    # Sums cannot forget a document, so after a deletion they are made again from those that are left.
    database, updater = run.database, ContextUpdater(run.database, run.stream, after_purge=state.deletions)
    with run.stage("context_vectors", 0, 0.3) as progress:
        while updater.step(state.last_arrival):
            progress(position_of(updater.position) / state.arrivals)
        spaces.save(database, run.stream, number, "checkpoint", updater.context.named_arrays())

        def batches() -> Iterator[Terms]:
            for _, contents in live_contents(database, _drawn(database, state, REFLECTED_DOCUMENTS)):
                progress(1)
                yield read_terms(contents)

        context = updater.context.finished(batches)
        if context is not updater.context:
            spaces.save(database, run.stream, number, "finished", context.named_arrays())
    return context


def _sample(database: Database, state: Stream, embedder: Embedder | None) -> Sample:
    read, lower_case, keys = [read_documents([], None)], [], [keys_of([])]
    numbers: list[int] = []
    for found in live_documents(database, _drawn(database, state, SAMPLE_SIZE)):
        contents = contents_of(found.values())
        terms = read_terms(
            (title[:MAX_SAMPLED_LENGTH], text[:MAX_SAMPLED_LENGTH]) for title, text in contents
        )
        read.append(read_documents(list(map(Readable.of_stored, found.values())), None, terms))
        lower_case.append(terms.in_lower_case())
        keys.append(keys_of(as_bytes(contents)))
        numbers += found

    def embed(kept: Ints) -> Ints:
        return stored_embeddings(database, embedder, kept.tolist())

    return Sample(
        Documents.join(read), np.concatenate(keys), np.array(numbers, np.int64), Rows.join(lower_case), embed
    )


def _build(run: Run, state: Stream, number: int, embedder: Embedder | None) -> None:
    database, context = run.database, _context_vectors(run, state, number)
    with run.stage("space", 0.3, 0.5):
        with database.read() as connection:
            per_day = documents.per_day(connection, state)
        space = Space.build(context, _sample(database, state, embedder), per_day=per_day, clock=time.time())
        spaces.save(database, run.stream, number, "space", space.to_arrays().items())


def _refit(run: Run, fitter: Fitter, listed: list[Profile], progress: Progress) -> None:
    done = 0
    for batch in batched(listed, BATCH_SIZE):
        packed = []
        for profile in batch:
            progress((done := done + 1) / len(listed))
            try:
                packed += [fitter.packed(profile, model)] if (model := fitter.fit(profile)) else []
            except Problem:
                raise
            except Exception:
                log.exception("Profile %s could not be fitted in the new space", profile.number)
        with run.write() as connection:
            models.save(connection, run.stream, packed)


def _embedder(run: Run, state: Stream) -> Embedder | None:
    """The encoder, once the stored documents have embeddings. If it fails, its own job reports why."""
    try:
        embedder = encoders.fetched(state.encoder_model)
    except EncoderError:
        with run.write() as connection:
            streams.change(connection, run.stream, encoder_ready_at=None)
            encoder_use.queue_job(connection, run.stream)
        return None
    with run.stage("embedding", 0, 0) as progress:
        caught_up = catch_up(run, embedder, progress, lambda now: now.encoder_ready_at is None)
    return embedder if caught_up else None


def _publish(connection: Connection, state: Stream, fitter: Fitter) -> None:
    """Swap in the space that was built from `state`, and drop what it makes needless."""
    stream, now = state.number, streams.read(connection, state.number)
    purge_at = None if now.deletions == state.deletions else time.time() + deletion.PURGE_SECONDS / 2
    built = {"space_arrival": state.last_arrival, "purged": state.deletions, "purge_at": purge_at}
    spaces.publish(connection, stream, fitter.number, fitter.space, fitter.encoder, **built)
    spaces.delete_before(
        connection, stream, fitter.number, keep=state.space if state.purged == state.deletions else 0
    )
    if fitter.encoder and fitter.encoder != state.space_encoder:
        embeddings.keep_only(connection, stream, fitter.encoder)
    deletion.replace_versions(connection, stream)
    job_triggers.reindex(connection, streams.read(connection, stream))
    if now.last_arrival > state.last_arrival:
        job_triggers.new_rate(connection, stream)


def reindex(run: Run) -> None:
    with run.write() as connection:
        number, state = (
            streams.advance(connection, run.stream, "last_space"),
            streams.read(connection, run.stream),
        )
        spaces.delete_after(connection, run.stream, state.space)
        deletion.delete_unused(connection, run.stream)
    if state.purged != state.deletions:
        search_index.purge(run.database)
    embedder = None if state.encoder_ready_at is None else _embedder(run, state)
    _build(run, state, number, embedder)
    fitter, revision, refitted = Fitter(run.database, run.stream, number, embedder), 0, set()
    terms = len(fitter.space.vocabulary)
    # The second pass takes in feedback that came during the first. The API fits what is newer still.
    for name, start, end in ("models", 0.5, 0.95), ("changed_models", 0.95, 1):
        with run.stage(name, start, end) as progress:
            with run.database.read() as connection:
                listed = profiles.changed_since(connection, run.stream, revision)
            revision = max((profile.revision for profile in listed), default=revision)
            refitted |= {profile.number for profile in listed}
            _refit(run, fitter, listed, progress)
    with run.write() as connection:
        run.succeed(connection, space=number, documents=state.documents, terms=terms, profiles=len(refitted))
        _publish(connection, state, fitter)
