"""The thread that keeps a serving process's caches in step with the database."""

import logging
import threading
import time
from contextlib import suppress

from app import memory
from app.domain.errors import Problem, Unavailable
from app.domain.streams import Stream
from app.runtime.jit_warm_up import warm_up
from app.runtime.prefetching import Prefetcher
from app.runtime.stream import RuntimeCache, StreamRuntime
from app.storage import changes, streams
from app.storage.database import Database

log = logging.getLogger(__name__)

PAUSE_SECONDS = 0.5
IDLE_SECONDS = 5
"""Some work follows from no write: a retry, an eviction, or a stream that has become quiet."""
PREFETCH_PAUSE_SECONDS = 0.15
"""Encoding a block slows the requests beside it, so most of the time is left to them."""
RELEASE_SECONDS = 5


class Refresher:
    """Does in the background what requests would otherwise wait for."""

    def __init__(self, database: Database, runtimes: RuntimeCache, *, prefetches: bool) -> None:
        self._database, self._runtimes, default = database, runtimes, runtimes.default
        self._prefetcher = (
            Prefetcher(default.models, default.context, default.vectors) if prefetches else None
        )
        self._stopping, self._changed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="refresher", daemon=True)

    def __enter__(self) -> None:
        """Load the default stream's models. What no score waits for follows in the background."""
        warm_up()
        try:
            self._runtimes.default.models.snapshot()
        except Unavailable as problem:
            log.warning(problem.detail)
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._changed.set()
        self._thread.join()

    def _refresh(self, runtime: StreamRuntime, state: Stream) -> bool:
        """True if more is left. Only a request for a term loads a private stream's context vectors."""
        context, more = runtime.context, runtime.models.is_behind(state) and runtime.models.refresh()
        follows = (
            context.position < state.last_arrival if context.is_loaded else runtime is self._runtimes.default
        )
        more |= runtime.search_indexer.step(state)
        return (follows and context.step()) or more

    def _step(self) -> float:
        """Do a little work, and give the seconds to pause."""
        loaded, more = self._runtimes.loaded(), False
        with self._database.read() as connection:
            states = streams.by_number(connection, [runtime.stream for runtime in loaded])
        for runtime in loaded:
            if state := states.get(runtime.stream):
                # A stream may be deleted, or have a damaged space, without stopping the others.
                with suppress(Problem):
                    more |= self._refresh(runtime, state)
            else:
                self._runtimes.discard(runtime.stream)
        if more:
            return 0.001
        return PREFETCH_PAUSE_SECONDS if self._prefetcher and self._prefetcher.step() else PAUSE_SECONDS

    def _run(self) -> None:
        with changes.watching(self._database, self._changed):
            self._follow()

    def _follow(self) -> None:
        pause = released_at = 0.0
        while not self._stopping.wait(pause):
            if pause == PAUSE_SECONDS:
                self._changed.wait(IDLE_SECONDS)
            self._changed.clear()
            pause = PAUSE_SECONDS
            try:
                pause = self._step()
                if time.monotonic() - released_at > RELEASE_SECONDS:
                    memory.release()
                    released_at = time.monotonic()
            except Unavailable:
                log.debug("The database is away")
            except Exception:
                log.exception("Could not refresh the caches")
