"""Avoid SQLite's WAL-reset bug: https://sqlite.org/wal.html#walresetbug.

A commit that overlaps another connection's checkpoint can corrupt the file. Checkpoints run at the end of
COMMIT, after SQLite has let go of its own write lock, so a lock around whole transactions keeps them apart.
"""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

from filelock import FileLock

from app.domain.errors import Unavailable

_POLL_SECONDS = 0.002


def is_affected(version: tuple[int, int, int]) -> bool:
    """The fix is in 3.51.3, and was backported to two older series."""
    return not (version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51) or (3, 44, 6) <= version < (3, 45))


@contextmanager
def _holding(lock: FileLock) -> Iterator[None]:
    try:
        lock.acquire(poll_interval=_POLL_SECONDS)
    except OSError as error:
        raise Unavailable("The database is busy or full. Try again shortly.") from error
    try:
        yield
    finally:
        lock.release()


def guard(file: str | None, timeout: float) -> Callable[[], AbstractContextManager[None]]:
    """What to hold around each write transaction on a SQLite file."""
    if not (file and is_affected(sqlite3.sqlite_version_info)):
        return nullcontext
    # Writable by all, so that a lock that root has made also serves the service's own user.
    return partial(_holding, FileLock(f"{file}.write.lock", timeout, mode=0o666))
