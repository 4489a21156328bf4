"""A small stream's documents, kept ready to be ranked for screening."""

import threading
from typing import NamedTuple

import numpy as np

from app.domain.content import Content, contents_of
from app.domain.streams import Stream
from app.runtime.fitting import Fitter
from app.runtime.vector_cache import MAX_RANKED, VectorCache
from app.runtime.vectorizer import live_documents
from app.storage import documents
from core.arrays import Floats, Ints, within
from core.screening import MAX_CHARACTERS, Collection


class _Loaded(NamedTuple):
    version: object
    numbers: Ints
    collection: Collection


class CollectionCache:
    def __init__(self, vectors: VectorCache) -> None:
        self._vectors, self._lock = vectors, threading.Lock()
        self._loaded: _Loaded | None = None

    @property
    def nbytes(self) -> int:
        return loaded.collection.nbytes if (loaded := self._loaded) else 0

    def _load(self, fitter: Fitter, state: Stream) -> _Loaded:
        database, version = (
            fitter.vectorizer.database,
            (state.last_arrival, state.deletions, fitter.number, fitter.encoder),
        )
        with self._lock:
            if self._loaded is None or self._loaded.version != version:
                self._loaded, contents = None, dict[int, Content]()
                with database.read() as connection:
                    latest = documents.latest(connection, state.number, MAX_RANKED)
                for found in live_documents(database, latest):
                    cut = ((title, text[:MAX_CHARACTERS]) for title, text in contents_of(found.values()))
                    contents.update(zip(found, cut, strict=True))
                numbers, dense = self._vectors.dense(fitter, np.array([*contents], np.int64))
                collection = Collection(
                    [contents[n] for n in numbers.tolist()], dense, fitter.space.dense_blocks[0].stop
                )
                self._loaded = _Loaded(version, numbers, collection)
            return self._loaded

    def margins(self, fitter: Fitter, state: Stream, labels: dict[int, bool], numbers: Ints) -> Floats | None:
        """Of some documents. None unless the collection has labels of both kinds."""
        _, known, collection = self._load(fitter, state)
        rows = np.flatnonzero(within(np.sort([*labels]), known))
        relevant = np.array([labels[number] for number in known[rows].tolist()], bool)
        if relevant.all() or not relevant.any():
            return None
        return collection.margins(rows, relevant).take(known.searchsorted(numbers), mode="clip")
