"""What each long-running command does before anything else."""

import logging
import os
import secrets
import sys
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from app.domain.errors import Unavailable
from app.home import SECRET_KEY_FILE

if TYPE_CHECKING:
    from app.settings import Settings
    from app.storage.database import Database

log = logging.getLogger(__name__)

DATABASE_WAIT_SECONDS = 60
SHUTDOWN_SECONDS = 20
"""How long the work in flight may take after SIGTERM."""


def _setting_error(fault: Mapping[str, Any]) -> str:
    """A check of several settings has no location, and names them in its message."""
    name, message = "_".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
    return f"TAMIZ_{name.upper()}: {message}" if name else message


def read_settings() -> Settings:
    """Read the settings, make the data folder and set up logging, or exit with what is wrong."""
    # Requests and jobs already share the cores. This counts only before NumPy is first imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from pydantic import ValidationError

    from app import logs
    from app.settings import Settings

    try:
        settings = Settings()
        if settings.secrets_dir:
            if not os.access(settings.secrets_dir, os.R_OK | os.X_OK):
                sys.exit("TAMIZ_SECRETS_DIR: name a folder that exists and that this user may read.")
            settings = Settings(_secrets_dir=settings.secrets_dir)
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except ValidationError as error:
        sys.exit("\n".join(map(_setting_error, error.errors())))
    except OSError as error:
        sys.exit(f"Cannot make the data folder: {error}. Set TAMIZ_DATA_DIR to one that you may write to.")
    logs.set_up(settings.log_level, settings.log_format)
    return settings


def prepare(*, attached: bool = False) -> Settings:
    """Read the settings and, on SQLite, become one of the file's users."""
    from app import memory
    from app.storage import file_lock

    memory.use_one_heap()
    settings = read_settings()
    if settings.sqlite_file:
        try:
            file_lock.hold_shared(settings.sqlite_file, restart=not attached)
        except OSError as error:
            sys.exit(f"Cannot open the database: {error}")
    return settings


def retrying[Result](step: Callable[[], Result], timeout: float = DATABASE_WAIT_SECONDS) -> Result:
    """Take a step of starting up. A database that is itself starting, or starting again, gets a minute."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            return step()
        except Unavailable as problem:
            cause = problem.__cause__ or problem
            if time.monotonic() > deadline:
                sys.exit(f"Cannot reach the database: {cause}")
            log.warning("Waiting for the database: %s", str(cause))
            time.sleep(1)


def secret_key(settings: Settings) -> str:
    """The key to the secrets in the database: the setting, or else a file that the first process makes."""
    from filelock import FileLock

    if settings.secret_key:
        return settings.secret_key.get_secret_value().strip()
    file = settings.data_dir / SECRET_KEY_FILE
    if file.exists() and (key := file.read_text().strip()):
        return key
    with FileLock(f"{file}.lock"):
        file.touch(mode=0o600)
        if not file.read_text().strip():
            with file.open("w") as written:
                written.write(f"{secrets.token_urlsafe(32)}\n")
                written.flush()
                os.fsync(written.fileno())
        return file.read_text().strip()


def open_database(settings: Settings, timeout: float = DATABASE_WAIT_SECONDS) -> Database:
    """Connect and migrate."""
    from sqlalchemy.exc import ArgumentError, DatabaseError

    from app.storage.database import Database
    from migrations import LaterReleaseError

    try:
        database = Database(settings.database, secret_key(settings))
        retrying(database.migrate, timeout)
    except OSError as error:
        sys.exit(
            f"Cannot read or write the secret key: {error}. Fix its permissions, or set TAMIZ_SECRET_KEY."
        )
    except ArgumentError:
        sys.exit("TAMIZ_DATABASE_URL: give a URL such as postgresql://user:password@host/tamiz.")
    except LaterReleaseError as error:
        sys.exit(f"A later release of Tamiz wrote this database. Upgrade Tamiz. ({error})")
    except DatabaseError as error:
        sys.exit(f"Cannot open the database: {error.orig}")
    return database
