"""The thread that keeps a serving process's caches in step with the database."""

import logging
import threading
import time

from app import memory
from app.domain.errors import Unavailable
from app.runtime.jit_warm_up import warm_up
from app.runtime.prefetching import Prefetcher
from app.runtime.stream import StreamRuntime

log = logging.getLogger(__name__)

IDLE_SECONDS = 0.5
PREFETCH_PAUSE_SECONDS = 0.15
"""Encoding a block slows the requests beside it, so most of the time is left to them."""
RELEASE_SECONDS = 5


class Refresher:
    """Does in the background what requests would otherwise wait for."""

    def __init__(self, runtime: StreamRuntime, *, prefetches: bool) -> None:
        self._runtime = runtime
        self._prefetcher = (
            Prefetcher(runtime.models, runtime.context, runtime.vectors) if prefetches else None
        )
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="refresher", daemon=True)

    def __enter__(self) -> None:
        """Load the models. What no score waits for follows in the background."""
        warm_up()
        try:
            self._runtime.models.snapshot()
        except Unavailable as problem:
            log.warning(problem.detail)
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def _step(self) -> float:
        """Do a little work, and give the seconds to pause."""
        if self._runtime.models.refresh() | self._runtime.context.step():
            return 0.001
        return PREFETCH_PAUSE_SECONDS if self._prefetcher and self._prefetcher.step() else IDLE_SECONDS

    def _run(self) -> None:
        pause = released_at = 0.0
        while not self._stopping.wait(pause):
            pause = IDLE_SECONDS
            try:
                pause = self._step()
                if time.monotonic() - released_at > RELEASE_SECONDS:
                    memory.release()
                    released_at = time.monotonic()
            except Unavailable:
                log.debug("The database is away")
            except Exception:
                log.exception("Could not refresh the caches")
