"""Keep a SQLite file from being replaced or moved under the processes that use it.

Each process holds a shared lock while it lives, and polls a second lock. When a restore takes the second,
the process restarts and waits for it, so no cache outlives its database.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from app.domain.errors import Conflict

log = logging.getLogger(__name__)

POLL_SECONDS = 2
"""A restore waits this long at most for a process to notice it. Polling is most of what an idle one does."""
EVICTION_SECONDS = 30


def _acquire(lock: IO[str], *, exclusive: bool, seconds: float = 0) -> bool:
    if sys.platform == "win32":
        # Windows itself refuses to rename a file that is open.
        return True
    import fcntl

    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(lock, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.05)


def _lock(file: Path, name: str) -> IO[str]:
    # For reading, so that a lock that root has made also serves the service's own user.
    return os.fdopen(os.open(f"{file}.{name}.lock", os.O_RDONLY | os.O_CREAT, 0o644))


def _watch(file: Path, _held: IO[str], restart: bool) -> None:
    while True:
        time.sleep(POLL_SECONDS)
        with suppress(OSError), _lock(file, "door") as signal:
            if not _acquire(signal, exclusive=False):
                if not restart:
                    os._exit(0)
                log.warning("The database is being restored, so this process starts again")
                os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def hold_shared(file: Path, *, restart: bool) -> None:
    """Wait until no restore or move is under way, and count as a user of the file from then on."""
    usage = _lock(file, "inside")
    with _lock(file, "door") as signal:
        _acquire(signal, exclusive=False, seconds=float("inf"))
        _acquire(usage, exclusive=False, seconds=float("inf"))
    threading.Thread(target=_watch, args=[file, usage, restart], name="file-lock", daemon=True).start()


@contextmanager
def exclusive(file: Path, *, evict: bool) -> Iterator[None]:
    """Lock the file exclusively. With `evict` its users restart; without, they are an error."""
    with _lock(file, "door") as signal, _lock(file, "inside") as usage:
        if evict and not _acquire(signal, exclusive=True, seconds=1):
            raise Conflict("Another restore is under way. Wait for it to end.")
        if not _acquire(usage, exclusive=True, seconds=EVICTION_SECONDS if evict else 0):
            raise Conflict("Tamiz is using this database. Stop `tamiz serve`, its workers and its consumers.")
        yield
