"""Learn that some process has written to the database, so that an idle one need not keep asking.

One thread and one connection serve all who wait in a process. They may be woken for nothing.
"""

import logging
import selectors
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from app.domain.errors import Unavailable
from app.storage.database import CHANGES_CHANNEL, NOTIFY_SECONDS, Database, is_behind_pooler

log = logging.getLogger(__name__)

SQLITE_POLL_SECONDS = 0.5
POOLER_POLL_SECONDS = 1
LISTENING_POLL_SECONDS = 30
"""For a writer that died between its commit and its NOTIFY."""
_RETRY_SECONDS = 1
# It moves whenever a transaction that wrote ends, in any database of the server.
_POSTGRES_VERSION = "SELECT pg_current_snapshot()::text"

_watchers: dict[Database, _Watcher] = {}
_lock = threading.Lock()


class _Watcher:
    def __init__(self, database: Database) -> None:
        self._database, self._version = database, None
        self.waiting: set[threading.Event] = set()
        self.stopping = threading.Event()
        threading.Thread(target=self._run, name="changes", daemon=True).start()

    def _wake(self) -> None:
        with _lock:
            for event in self.waiting:
                event.set()

    def _check(self, driver: Any, query: str) -> None:
        [[version]] = driver.execute(query)
        if version != self._version:
            self._version = version
            self._wake()

    def _poll(self, driver: Any, query: str, seconds: float) -> None:
        while not self.stopping.is_set():
            self._check(driver, query)
            time.sleep(seconds)

    def _listen(self, driver: Any) -> None:
        driver.execute(f"LISTEN {CHANGES_CHANNEL}")
        # A NOTIFY from just before may stand for commits that are still to come.
        time.sleep(NOTIFY_SECONDS)
        poll_at = 0.0
        with selectors.DefaultSelector() as selector:
            selector.register(driver.fileno(), selectors.EVENT_READ)
            while not self.stopping.is_set():
                if time.monotonic() >= poll_at:
                    self._check(driver, _POSTGRES_VERSION)
                    poll_at = time.monotonic() + LISTENING_POLL_SECONDS
                if list(driver.notifies(timeout=0)):
                    self._wake()
                    # A writer announces none of the commits that follow so soon.
                    time.sleep(NOTIFY_SECONDS)
                    self._wake()
                else:
                    selector.select(1)

    def _watch(self, driver: Any) -> None:
        if self._database.is_sqlite:
            self._poll(driver, "PRAGMA data_version", SQLITE_POLL_SECONDS)
        elif is_behind_pooler(driver):
            # LISTEN may receive nothing through a pooler.
            self._poll(driver, _POSTGRES_VERSION, POOLER_POLL_SECONDS)
        else:
            self._listen(driver)

    def _run(self) -> None:
        while not self.stopping.is_set():
            self._version = None
            try:
                with self._database.read() as connection:
                    try:
                        self._watch(connection.connection.driver_connection)
                    finally:
                        # One that listens must not go back to the pool.
                        connection.invalidate()
            except Unavailable:
                log.debug("The database is away")
            except Exception:
                log.exception("Could not watch for changes")
            self._wake()
            self.stopping.wait(_RETRY_SECONDS)


@contextmanager
def watching(database: Database, changed: threading.Event) -> Iterator[None]:
    """Set an event now, and soon after each commit. Clear it before reading, and no change is missed."""
    with _lock:
        watcher = _watchers[database] = _watchers.get(database) or _Watcher(database)
        watcher.waiting.add(changed)
    changed.set()
    try:
        yield
    finally:
        with _lock:
            watcher.waiting.remove(changed)
            if not watcher.waiting:
                _watchers.pop(database).stopping.set()
