"""Fetch the sentence encoder, embed the stored documents, and have a space built with them."""

from collections.abc import Callable
from itertools import batched

from app.domain.streams import Stream
from app.encoder.cache import Embedder, encoders
from app.jobs.run import Run
from app.runtime.vector_cache import MAX_RANKED
from app.runtime.vectorizer import stored_embeddings
from app.services import encoder_use
from app.storage import embeddings, jobs, streams
from core.model import Progress

BATCH = 200


def catch_up(run: Run, embedder: Embedder, progress: Progress, gives_up: Callable[[Stream], bool]) -> bool:
    """Embed the documents that a queue or a fit may read, until few are left. False if it gave up."""
    while True:
        after = run.state().last_arrival - MAX_RANKED
        with run.database.read() as connection:
            numbers = embeddings.missing(connection, run.stream, embedder.name, after)
        for done, batch in enumerate(batched(numbers, BATCH)):
            progress(done * BATCH / len(numbers))
            if gives_up(run.state()):
                return False
            stored_embeddings(run.database, embedder, batch)
        if len(numbers) <= BATCH:
            return True


def prepare(run: Run) -> None:
    with run.stage("fetching", 0, 0.1):
        embedder = encoders.fetched(run.state().encoder_model)
    began = run.state().last_arrival

    def is_outpaced(state: Stream) -> bool:
        return state.encoder_mode == "auto" and state.last_arrival - began > encoder_use.MAX_PER_HOUR

    with run.stage("embedding", 0.1, 1) as progress:
        caught_up = catch_up(run, embedder, progress, is_outpaced)
    with run.write() as connection:
        run.succeed(connection, caught_up=caught_up)
        if caught_up:
            streams.change(
                connection, run.stream, encoder_ready_at=streams.read(connection, run.stream).last_arrival
            )
            # A reindex that is under way began without the encoder, so this one must not be taken for it.
            jobs.add(connection, run.stream, "reindex", -run.job.number)
