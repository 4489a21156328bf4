"""Add a stream's documents to the search index, some time after they arrive.

A search reads the documents that the index lacks, so the index can wait for a batch and for a quiet moment.
"""

import numpy as np

from app.domain.content import subjects_of
from app.domain.streams import Stream
from app.runtime.vectorizer import live_documents
from app.storage import documents, search_index, streams
from app.storage.database import Database
from core.query.index_terms import index_terms

MIN_BATCH_SIZE, MAX_BATCH_SIZE = 200, 1000


def index_batch(database: Database, state: Stream) -> None:
    """Index the next arrivals. If another process does so meanwhile, its work stands."""
    with database.read() as connection:
        numbers = [
            number for number, _ in documents.oldest(connection, state, MAX_BATCH_SIZE, state.searchable)
        ]
    terms: dict[int, str] = {}
    for found in live_documents(database, np.array(numbers, np.int64)):
        terms.update(zip(found, index_terms(subjects_of(found.values())), strict=True))
    last = numbers[-1] if len(numbers) == MAX_BATCH_SIZE else state.last_arrival
    with database.write(state.number) as connection:
        if streams.read(connection, state.number).searchable == state.searchable:
            live = documents.dates(connection, terms)
            search_index.add(connection, {number: terms[number] for number in live})
            streams.change(connection, state.number, search_arrival=last)
