"""Fetch the sentence encoder, embed the stored documents, and have a space built with them."""

from collections.abc import Callable

from app.batching import batched
from app.encoder.cache import Embedder, encoders
from app.jobs.run import Run
from app.runtime.vector_cache import MAX_RANKED
from app.runtime.vectorizer import stored_embeddings
from app.services import encoder_use
from app.storage import embeddings, installation, jobs
from app.storage.database import Database
from app.storage.installation import Installation
from core.model import Progress

BATCH = 200


def catch_up(
    database: Database, embedder: Embedder, progress: Progress, gives_up: Callable[[Installation], bool]
) -> bool:
    """Embed the documents that a queue or a fit may read, until few are left. False if it gave up."""
    while True:
        with database.read() as connection:
            numbers = embeddings.missing(
                connection, embedder.name, installation.read(connection).last_arrival - MAX_RANKED
            )
        for done, batch in enumerate(batched(numbers, BATCH)):
            progress(done * BATCH / len(numbers))
            with database.read() as connection:
                if gives_up(installation.read(connection)):
                    return False
            stored_embeddings(database, embedder, batch)
        if len(numbers) <= BATCH:
            return True


def prepare(run: Run) -> None:
    database = run.database
    with run.stage("fetching", 0, 0.1):
        with database.read() as connection:
            model = installation.read(connection).encoder_model
        embedder = encoders.fetched(model)
    with database.read() as connection:
        began = installation.read(connection).last_arrival

    def is_outpaced(state: Installation) -> bool:
        return state.encoder_mode == "auto" and state.last_arrival - began > encoder_use.MAX_PER_HOUR

    with run.stage("embedding", 0.1, 1) as progress:
        caught_up = catch_up(database, embedder, progress, is_outpaced)
    with database.write() as connection:
        run.succeed(connection, caught_up=caught_up)
        if caught_up:
            installation.change(connection, encoder_ready_at=installation.read(connection).last_arrival)
            # A reindex that is under way began without the encoder, so this one must not be taken for it.
            jobs.add(connection, "reindex", -run.job.number)
