"""Keep a SQLite file from being replaced or moved under the processes that use it.

Each process shares one lock for as long as it lives, and watches another, the door. When a restore
shuts the door, the process starts itself afresh and waits outside, so no cache outlives its database.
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

POLL_SECONDS = 0.25
LEAVING_SECONDS = 30


def _take(lock: IO[str], *, alone: bool, seconds: float = 0) -> bool:
    if sys.platform == "win32":
        # Windows itself refuses to rename a file that is open.
        return True
    import fcntl

    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(lock, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.05)


def _lock(file: Path, name: str) -> IO[str]:
    # For reading, so that a lock that root has made also serves the service's own user.
    return os.fdopen(os.open(f"{file}.{name}.lock", os.O_RDONLY | os.O_CREAT, 0o644))


def _watch(file: Path, _held: IO[str], come_back: bool) -> None:
    while True:
        time.sleep(POLL_SECONDS)
        with suppress(OSError), _lock(file, "door") as door:
            if not _take(door, alone=False):
                if not come_back:
                    os._exit(0)
                log.warning("The database is being restored, so this process starts again")
                os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def enter(file: Path, *, come_back: bool) -> None:
    """Wait until no restore or move is under way, and count as a user of the file from then on."""
    inside = _lock(file, "inside")
    with _lock(file, "door") as door:
        _take(door, alone=False, seconds=float("inf"))
        _take(inside, alone=False, seconds=float("inf"))
    threading.Thread(target=_watch, args=[file, inside, come_back], name="door", daemon=True).start()


@contextmanager
def alone(file: Path, *, send_out: bool) -> Iterator[None]:
    """Have the file to oneself. Its users are sent out and come back afterwards, or else are an error."""
    with _lock(file, "door") as door, _lock(file, "inside") as inside:
        if send_out and not _take(door, alone=True, seconds=1):
            raise Conflict("Another restore is under way. Wait for it to end.")
        if not _take(inside, alone=True, seconds=LEAVING_SECONDS if send_out else 0):
            raise Conflict("Tamiz is using this database. Stop `tamiz serve`, its workers and its consumers.")
        yield
