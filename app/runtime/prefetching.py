"""Encode the latest documents while the stream is quiet, so that no queue has to wait for them."""

import time
from collections import deque

from app.runtime.context_updater import ContextUpdater
from app.runtime.model_cache import ModelCache
from app.runtime.vector_cache import VectorCache

MANY_PROFILES = 100
"""A smaller installation spends no memory on queues until someone has asked for one."""
BUSY_RATE, POLL_SECONDS = 100, 0.5
"""While so many documents come in a second, ingest has priority."""


class Prefetcher:
    def __init__(self, models: ModelCache, context: ContextUpdater, vectors: VectorCache) -> None:
        self._models, self._context, self._vectors = models, context, vectors
        self._samples = deque([(time.monotonic(), 0)], maxlen=2)

    def _is_quiet(self) -> bool:
        """By the stream's rate over two polls, since even a busy stream has short pauses."""
        now, position = time.monotonic(), self._context.position
        if now - self._samples[-1][0] >= POLL_SECONDS:
            self._samples.append((now, position))
        then, before = self._samples[0]
        return position - before < BUSY_RATE * (now - then)

    def step(self) -> bool:
        """Encode one block, if the stream is quiet. True if it did."""
        if not len(self._vectors) and len(self._models) < MANY_PROFILES:
            return False
        return self._is_quiet() and self._vectors.prefetch(self._models.fitter, self._context.position)
