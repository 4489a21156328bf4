"""Contact the remotes that are due, concurrently, and record each attempt."""

import logging
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any
from weakref import WeakSet

from app.connectors.outbound.client import RemoteError
from app.domain.errors import Unavailable
from app.domain.remotes import Remote
from app.storage.database import Database
from app.storage.remotes import Remotes

log = logging.getLogger(__name__)

MAX_CONCURRENT = 32
POLL_SECONDS = 0.5
LOCKED_SECONDS = 60
MAX_RETRY_AFTER = 24 * 3600

_RECORDING_ATTEMPTS = 20

_stopping = threading.Event()
_to_finish: WeakSet[Future[None]] = WeakSet()
_starting = threading.Lock()


def succeeded() -> dict[str, Any]:
    now = time.time()
    return {"attempted_at": now, "succeeded_at": now, "failures": 0, "error": None}


def failed(failures: int, error: Exception, initial_backoff: float, max_backoff: float) -> dict[str, Any]:
    """The columns to set after one more failure. The wait doubles each time, with a little jitter."""
    if not isinstance(error, RemoteError):
        log.error("An attempt failed", exc_info=error)
        error = RemoteError("An internal error. The worker's log has more.")
    backed_off = min(initial_backoff * 2 ** min(failures, 30), max_backoff) * random.uniform(0.9, 1)
    now, seconds = time.time(), max(backed_off, min(error.wait, MAX_RETRY_AFTER))
    values = {"attempted_at": now, "failures": failures + 1, "error": str(error), "due_at": now + seconds}
    return values | {"paused": True} if error.gone else values


def record[Row: Remote](
    database: Database, remotes: Remotes[Row], remote: Row, values: dict[str, Any]
) -> None:
    """Store what an attempt did. Retry while the database is unavailable, so that nothing is sent twice."""
    for attempts_left in reversed(range(_RECORDING_ATTEMPTS)):
        try:
            with database.write() as connection:
                return remotes.release(connection, remote, **values)
        except Unavailable:
            if not attempts_left:
                raise
            time.sleep(1)
    return None


def _lease[Row: Remote](database: Database, remotes: Remotes[Row], limit: int, seconds: float) -> list[Row]:
    # Mostly nothing is due, and a read takes no write lock.
    with database.read() as connection:
        if not (limit and remotes.any_due(connection, seconds)):
            return []
    with database.write() as connection:
        return remotes.lease(connection, limit, seconds)


def _postpone[Row: Remote](database: Database, remotes: Remotes[Row], remote: Row) -> None:
    """Try again soon, in case the secret key has been put back."""
    with database.write() as connection:
        remotes.release(connection, remote, due_at=time.time() + LOCKED_SECONDS)


def run[Row: Remote](
    database: Database,
    remotes: Remotes[Row],
    attempt: Callable[[Row], None],
    lease_seconds: float,
    find_work: Callable[[], None] = lambda: None,
    *,
    wait_on_stop: bool = False,
) -> None:
    """Go on until nothing is due or in flight. What falls due meanwhile does not wait for a slow attempt.

    With `wait_on_stop`, a worker that is told to stop first waits for the attempts in flight.
    """
    in_flight: set[Future[None]] = set()
    with ThreadPoolExecutor(MAX_CONCURRENT) as threads:
        while True:
            find_work()
            with _starting:
                room = 0 if _stopping.is_set() else MAX_CONCURRENT - len(in_flight)
                in_flight |= {
                    threads.submit(partial(_postpone, database, remotes) if each.is_locked else attempt, each)
                    for each in _lease(database, remotes, room, lease_seconds)
                }
                _to_finish.update(in_flight if wait_on_stop else ())
            if not in_flight:
                return
            done, in_flight = wait(in_flight, POLL_SECONDS, FIRST_COMPLETED)
            for future in done:
                future.result()


def stop(seconds: float) -> None:
    """Start no more attempts, and wait until those in flight are recorded, so that nothing is sent twice."""
    with _starting:
        _stopping.set()
        in_flight = list(_to_finish)
    wait(in_flight, seconds)
