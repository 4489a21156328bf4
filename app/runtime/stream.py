"""What a process holds in memory for a stream."""

import threading

from app.runtime.context_updater import ContextUpdater
from app.runtime.model_cache import ModelCache
from app.runtime.near_copies import NearCopyIndex
from app.runtime.vector_cache import VectorCache
from app.storage.database import Database


class StreamRuntime:
    """A stream's caches, and the locks that order its ingests."""

    def __init__(self, database: Database) -> None:
        self.models, self.context = ModelCache(database), ContextUpdater(database)
        self.vectors, self.near_copies = VectorCache(), NearCopyIndex()
        self.commit_lock = threading.Lock()
        """Batches are judged side by side, but reach `near_copies` and `context` in order of commit."""
        self.first_space_lock = threading.Lock()
        self.latest_day = 0.0
        """The latest day that a document ingested here was dated."""
