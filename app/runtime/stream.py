"""What a process holds in memory for each stream: loaded on first use, and evicted when idle."""

import threading
import time

from app.domain.streams import DEFAULT_STREAM
from app.runtime.arrival_rate import ArrivalRate
from app.runtime.collection_cache import CollectionCache
from app.runtime.context_updater import ContextUpdater
from app.runtime.model_cache import ModelCache
from app.runtime.near_copies import NearCopyIndex
from app.runtime.vector_cache import VectorCache
from app.storage.database import Database

MAX_IDLE_SECONDS = 600
# Rough sizes, which only have to keep the cache near its limit.
_BYTES_PER_STREAM, _BYTES_PER_PROFILE, _BYTES_PER_DOCUMENT, _BYTES_PER_TERM = 1_000_000, 100_000, 5000, 1500
_SIGNATURE_BYTES = 9_000_000


class StreamRuntime:
    """A stream's caches, and the locks that order its ingests."""

    def __init__(self, database: Database, stream: int) -> None:
        self.stream, self.used_at = stream, time.monotonic()
        self.models, self.context = ModelCache(database, stream), ContextUpdater(database, stream)
        self.vectors, self.near_copies = VectorCache(), NearCopyIndex(stream)
        self.arrival_rate, self.collection = ArrivalRate(), CollectionCache(self.vectors)
        self.commit_lock = threading.Lock()
        """Batches are judged side by side, but reach `near_copies` in order of commit."""
        self.first_space_lock = threading.Lock()
        self.latest_day = 0.0
        """The latest day that a document ingested here was dated."""

    def estimated_bytes(self) -> int:
        fitter = self.models.fitter
        return (
            _BYTES_PER_STREAM
            + self.collection.nbytes
            + _SIGNATURE_BYTES * self.near_copies.is_loaded
            + _BYTES_PER_PROFILE * len(self.models)
            + _BYTES_PER_DOCUMENT * (len(self.vectors) + fitter.cached_documents)
            + _BYTES_PER_TERM * (self.context.terms + len(fitter.space.vocabulary))
        )


class RuntimeCache:
    """Keeps the default stream, and as many of the private streams last used as fit in some bytes."""

    def __init__(self, database: Database, megabytes: int) -> None:
        self._database, self._max_bytes = database, megabytes * 2**20
        self.default = StreamRuntime(database, DEFAULT_STREAM)
        self._private: dict[int, StreamRuntime] = {}
        self._lock = threading.Lock()

    def __getitem__(self, stream: int) -> StreamRuntime:
        if stream == DEFAULT_STREAM:
            return self.default
        with self._lock:
            if (runtime := self._private.get(stream)) is None:
                self._evict()
                runtime = self._private[stream] = StreamRuntime(self._database, stream)
            runtime.used_at = time.monotonic()
            return runtime

    def _evict(self) -> None:
        """The stream that was used last stays until it is idle, however large it is."""
        total, idle_since = 0, time.monotonic() - MAX_IDLE_SECONDS
        for rank, runtime in enumerate(sorted(self._private.values(), key=lambda each: -each.used_at)):
            total += runtime.estimated_bytes()
            if runtime.used_at < idle_since or (rank and total > self._max_bytes):
                del self._private[runtime.stream]

    def loaded(self) -> list[StreamRuntime]:
        """Those that stay, after an eviction."""
        with self._lock:
            self._evict()
            return [self.default, *self._private.values()]

    def discard(self, stream: int) -> None:
        with self._lock:
            self._private.pop(stream, None)
