"""Copies of a SQLite database, and putting one in its place."""

import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from app.domain.errors import Invalid
from app.storage.database import TIMEOUT_SECONDS, Database
from app.storage.secret_check import can_read_secrets

_COMPANIONS = ("", "-wal", "-shm")


def _open(file: Path, mode: str) -> closing[sqlite3.Connection]:
    return closing(
        sqlite3.connect(f"{file.resolve().as_uri()}?mode={mode}", timeout=TIMEOUT_SECONDS, uri=True)
    )


@contextmanager
def checked_copy(source: Path, folder: Path) -> Iterator[Path]:
    """A temporary copy of one moment of a database, which may be in use. Only its owner can read it."""
    with tempfile.TemporaryDirectory(prefix=".tamiz-", dir=folder) as scratch:
        copy = Path(scratch, "copy.db")
        copy.touch(0o600)
        try:
            with _open(source, "ro") as reader, _open(copy, "rw") as writer:
                # In one step, which is one snapshot: in several, every commit would start it again.
                reader.backup(writer)
                writer.execute("PRAGMA journal_mode = DELETE")
                [[finding]] = writer.execute("PRAGMA quick_check(1)").fetchall()
                tables = {name for (name,) in writer.execute("SELECT name FROM sqlite_master")}
                if finding == "ok":
                    # Free pages may still hold what was deleted.
                    writer.execute("VACUUM")
        except sqlite3.Error as error:
            raise Invalid(f"Cannot copy {source}: {error}.") from error
        if finding != "ok":
            raise Invalid(f"{source} is damaged. Use an earlier backup.")
        if not {"alembic_version", "installation", "arrivals"} <= tables:
            raise Invalid(f"{source} is not a Tamiz database. Name a file that `tamiz backup` wrote.")
        yield copy


def put_in_place(copy: Path, file: Path) -> None:
    copy.replace(file)
    # Not every system lets a folder be opened.
    with suppress(PermissionError):
        folder = os.open(file.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


def upgrade(file: Path, secret_key: str) -> bool:
    """Migrate a database, and say whether its secrets can be read."""
    with closing(Database(f"sqlite:///{file}", secret_key)) as database:
        database.migrate()
        with database.read() as connection:
            return can_read_secrets(connection)


def swap(copy: Path, file: Path) -> Path | None:
    """Replace a database that nobody has open, and give the name under which the old one is kept."""
    if sys.platform != "win32" and os.geteuid() == 0:
        owner = (file if file.exists() else file.parent).stat()
        os.chown(copy, owner.st_uid, owner.st_gid)
    kept = file.with_name(f"{file.stem}-before-restore-{time.time_ns() // 1_000_000}{file.suffix}")
    # Closing folds the log into the file. A database too damaged for that is kept with its log.
    with suppress(sqlite3.Error), _open(file, "rw") as old:
        old.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    for ending in _COMPANIONS:
        with suppress(FileNotFoundError):
            Path(f"{file}{ending}").rename(f"{kept}{ending}")
    put_in_place(copy, file)
    return kept if kept.exists() else None
