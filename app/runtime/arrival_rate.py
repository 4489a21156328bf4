"""How fast a stream's documents arrive, so that background work can give way to ingest."""

import math
import time

WINDOW_SECONDS = 1.0
"""Even a busy stream has pauses shorter than this."""


class ArrivalRate:
    """Rises as soon as a burst is seen, and falls only after a whole window."""

    def __init__(self) -> None:
        self._per_second = math.inf
        self._sample: tuple[float, int] | None = None

    def update(self, last_arrival: int) -> float:
        """The arrivals a second. Infinite until the first window has passed."""
        now = time.monotonic()
        then, before = self._sample = self._sample or (now, last_arrival)
        recent = (last_arrival - before) / max(now - then, WINDOW_SECONDS)
        if now - then >= WINDOW_SECONDS:
            self._per_second, self._sample = recent, (now, last_arrival)
        return max(self._per_second, recent)
