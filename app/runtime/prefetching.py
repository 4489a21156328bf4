"""Encode the latest documents in the stream's lulls, so that no queue has to wait for them."""

import time
from collections import deque

from app.runtime.context_updater import ContextUpdater
from app.runtime.model_cache import ModelCache
from app.runtime.vector_cache import VectorCache

MANY_PROFILES = 100
"""A smaller installation spends no memory on queues until someone has asked for one."""
BUSY_RATE, POLL_SECONDS = 100, 0.5
"""While so many documents come in a second, the stream goes first."""


class Prefetcher:
    def __init__(self, roster: ModelCache, follower: ContextUpdater, recent: VectorCache) -> None:
        self._roster, self._follower, self._recent = roster, follower, recent
        self._looks = deque([(time.monotonic(), 0)], maxlen=2)

    def _is_lull(self) -> bool:
        """By the stream's rate since the look before last, as a moment may pass with none even in a flood."""
        now, position = time.monotonic(), self._follower.position
        if now - self._looks[-1][0] >= POLL_SECONDS:
            self._looks.append((now, position))
        then, before = self._looks[0]
        return position - before < BUSY_RATE * (now - then)

    def step(self) -> bool:
        """Encode one block, if this is the time. True if it did."""
        if not self._recent.is_used and len(self._roster) < MANY_PROFILES:
            return False
        return self._is_lull() and self._recent.warm(self._roster.fitter, self._follower.position)
