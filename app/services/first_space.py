"""A space made on the spot, for a batch that is most of what the stream has seen.

Without it, the first file would be judged with nothing to compare its documents to.
"""

import time
from collections.abc import Sequence

import numpy as np

from app.domain.content import Readable, as_bytes, contents_of, keys_of
from app.encoder.cache import encoders
from app.runtime.vectorizer import read_documents
from app.storage import documents, spaces, streams
from app.storage.database import Database
from core.features.random_indexing import ContextVectors, RandomIndexing
from core.rate import daily_rate
from core.space import MAX_SAMPLED_LENGTH, MAX_YOUNG, SAMPLE_SIZE, Sample, Space, is_outgrown
from core.text.terms import read_terms


def publish_if_outgrown(
    database: Database, stream: int, batch: Sequence[Readable], dates: Sequence[float]
) -> None:
    """Build a space from the stored documents and the batch. The reindex that follows replaces it."""
    with database.read() as connection:
        state = streams.read(connection, stream)
        if not is_outgrown(state.arrivals, len(batch)):
            return
        stored = documents.by_number(connection, documents.latest(connection, stream, MAX_YOUNG).tolist())
    embedder = encoders.if_ready(state.space_encoder)
    sampled = [*map(Readable.of_stored, stored.values()), *batch[:: len(batch) // SAMPLE_SIZE + 1]]
    keys = keys_of(as_bytes(contents_of(sampled)))
    terms = read_terms((d.title[:MAX_SAMPLED_LENGTH], d.text[:MAX_SAMPLED_LENGTH]) for d in sampled)
    context = ContextVectors(RandomIndexing(**state.indexing or {}))
    context.update(terms, keys)
    context, now = context.finished(lambda: [terms]), time.time()
    numbers = np.pad(np.array(list(stored), np.int64), (0, len(sampled) - len(stored)))
    sample = Sample(read_documents(sampled, embedder, terms), keys, numbers, terms.in_lower_case())
    per_day = daily_rate(np.full(len(dates), now), np.array(dates), np.ones(len(dates)))
    space = Space.build(context, sample, per_day=per_day, clock=now)
    with database.write(stream) as connection:
        number = streams.advance(connection, stream, "last_space")
        spaces.insert(connection, stream, number, "space", space.to_arrays().items())
        spaces.insert(connection, stream, number, "finished", context.named_arrays())
        spaces.publish(
            connection, stream, number, space, embedder.name if embedder else None, space_arrival=state.base
        )
