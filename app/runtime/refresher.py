"""The thread that keeps a serving process's caches in step with the database."""

import logging
import threading
import time
from contextlib import suppress

from app import memory
from app.domain.errors import Problem, Unavailable
from app.domain.streams import Stream
from app.runtime.jit_warm_up import warm_up
from app.runtime.search_indexer import MIN_BATCH_SIZE, index_batch
from app.runtime.stream import RuntimeCache, StreamRuntime
from app.storage import changes, streams
from app.storage.database import Database

log = logging.getLogger(__name__)

PAUSE_SECONDS, BUSY_PAUSE_SECONDS = 0.5, 0.001
MIN_IDLE_SECONDS, MAX_IDLE_SECONDS = 4, 32
"""Some work follows from no write: a retry, an eviction, or a stream that has become quiet. The wait for it
doubles while nothing is written."""
PREFETCH_PAUSE_SECONDS = 0.15
"""Encoding a block slows the requests beside it, so most of the time is left to them."""
RELEASE_SECONDS = 5
MAX_RATE_FOR_INDEXING, MAX_RATE_FOR_PREFETCHING = 500, 100
"""In documents a second. Above these, ingest has priority."""
MANY_PROFILES = 100
"""A smaller installation spends no memory on queues until someone has asked for one."""


class Refresher:
    """Does in the background what requests would otherwise wait for."""

    def __init__(self, database: Database, runtimes: RuntimeCache, *, prefetches: bool) -> None:
        self._database, self._runtimes, self._prefetches = database, runtimes, prefetches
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

    def _refresh(self, runtime: StreamRuntime, state: Stream) -> float:
        more, context = runtime.models.is_behind(state) and runtime.models.refresh(), runtime.context
        rate = runtime.arrival_rate.update(state.last_arrival)
        if rate < MAX_RATE_FOR_INDEXING and state.last_arrival - state.searchable >= MIN_BATCH_SIZE:
            index_batch(self._database, state)
            more = True
        if context.is_loaded and context.position < state.last_arrival:
            more |= context.step()
        if more:
            return BUSY_PAUSE_SECONDS
        if rate < MAX_RATE_FOR_PREFETCHING and self._prefetch(runtime, state):
            return PREFETCH_PAUSE_SECONDS
        return PAUSE_SECONDS

    def _prefetch(self, runtime: StreamRuntime, state: Stream) -> bool:
        """Encode a block of the default stream's documents, so that no queue waits for it. True if it did."""
        if not (self._prefetches and runtime is self._runtimes.default):
            return False
        is_wanted = len(runtime.vectors) > 0 or len(runtime.models) >= MANY_PROFILES
        return is_wanted and runtime.vectors.prefetch(runtime.models.fitter, state.last_arrival)

    def step(self) -> float:
        """Do a little work for each loaded stream, and give the seconds to pause."""
        loaded, pause = self._runtimes.loaded(), PAUSE_SECONDS
        with self._database.read() as connection:
            states = streams.by_number(connection, [runtime.stream for runtime in loaded])
        for runtime in loaded:
            if state := states.get(runtime.stream):
                # A stream may be deleted, or have a damaged space, without stopping the others.
                with suppress(Problem):
                    pause = min(pause, self._refresh(runtime, state))
            else:
                self._runtimes.discard(runtime.stream)
        return pause

    def _run(self) -> None:
        with changes.watching(self._database, self._changed):
            self._follow()

    def _follow(self) -> None:
        pause, released_at, idle = 0.0, 0.0, MIN_IDLE_SECONDS
        while not self._stopping.wait(pause):
            if pause == PAUSE_SECONDS:
                idle = MIN_IDLE_SECONDS if self._changed.wait(idle) else min(2 * idle, MAX_IDLE_SECONDS)
            self._changed.clear()
            pause = PAUSE_SECONDS
            try:
                pause = self.step()
                if time.monotonic() - released_at > RELEASE_SECONDS:
                    memory.release()
                    released_at = time.monotonic()
            except Unavailable:
                log.debug("The database is away")
            except Exception:
                log.exception("Could not refresh the caches")
