"""Connections to SQLite or Postgres. Every write passes through `Database.write`."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.pool import ConnectionPoolEntry

import migrations
from app.domain.errors import Unavailable
from app.storage import wal_reset
from app.storage.cipher import Cipher
from app.storage.prepared import cursor

TIMEOUT_SECONDS = 10
"""Seconds to wait for a lock or a connection before a request is refused."""

CHANGES_CHANNEL, NOTIFY_SECONDS = "tamiz_changes", 0.1
"""A process announces its commits on Postgres at most so often. See `app.storage.changes`."""

INSTALLATION = "/"
"""The scope of what belongs to no stream and no user. No user can have this name."""

_LOCK_SPACE = 0x74616D69
_SQLITE_SETUP = (
    f"PRAGMA busy_timeout = {TIMEOUT_SECONDS * 1000}",
    "PRAGMA synchronous = FULL",
    # On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore these two.
    "PRAGMA fullfsync = ON",
    "PRAGMA checkpoint_fullfsync = ON",
    "PRAGMA foreign_keys = ON",
    "PRAGMA secure_delete = ON",
    "PRAGMA journal_size_limit = 67108864",
)
# A writer that hangs in mid-transaction must not hold up the others for ever.
_POSTGRES_SETUP = (f"lock_timeout = '{TIMEOUT_SECONDS}s'", "idle_in_transaction_session_timeout = '60s'")
_BEGIN_BEHIND_POOLER = "BEGIN" + "".join(f"; SET LOCAL {setting}" for setting in _POSTGRES_SETUP)
# Without these, a server that stops answering would hold requests for a quarter of an hour.
_POSTGRES_CONNECT_ARGS = {
    "connect_timeout": 3,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "tcp_user_timeout": 15_000,
}
_READ_ONLY, _DISK_FULL = "25006", "53100"
_CUT_OFF = {_READ_ONLY, "25P03", "57P01", "57P02"}
"""Also an idle transaction that was ended, a shutdown and a crash."""


def address(url: str) -> sa.URL:
    """Parse a database URL, and name the driver that Postgres URLs usually leave out."""
    parsed = sa.make_url(url)
    return parsed.set(drivername="postgresql+psycopg") if parsed.drivername.startswith("postgres") else parsed


def _lock_keys(scopes: Iterable[int | str]) -> list[int]:
    """Streams first, so that nobody waits for a stream while holding a lock that other streams need."""
    keys = {each if isinstance(each, int) else -1 - (zlib.crc32(each.encode()) >> 1) for each in scopes}
    return sorted(keys, reverse=True)


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for statement in _SQLITE_SETUP:
        connection.execute(statement)


def is_behind_pooler(connection: Any) -> bool:
    """For a psycopg connection. A pooler makes up the process id that it announces."""
    [[pid]] = connection.execute("SELECT pg_backend_pid()")
    return bool(pid != connection.info.backend_pid)


def _set_up_postgres(connection: Any, entry: ConnectionPoolEntry) -> None:
    """Behind a pooler each transaction may get another session, so nothing may be kept in one."""
    if is_behind_pooler(connection):
        connection.prepare_threshold = None
        entry.info["begin"] = _BEGIN_BEHIND_POOLER
    else:
        connection.execute("; ".join(f"SET {setting}" for setting in _POSTGRES_SETUP))


class Database:
    def __init__(self, url: str, secret_key: str) -> None:
        self.url = address(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self._engine = sa.create_engine(
            self.url,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
            hide_parameters=True,
            execution_options={"cipher": Cipher(secret_key)},
            pool_size=10,
            # On SQLite the event loop reads too, and must never wait for a connection.
            max_overflow=-1 if self.is_sqlite else 5,
            pool_timeout=TIMEOUT_SECONDS,
            pool_use_lifo=True,
            connect_args={} if self.is_sqlite else _POSTGRES_CONNECT_ARGS,
        )
        sa.event.listen(self._engine, "connect", _set_up_sqlite if self.is_sqlite else _set_up_postgres)
        self._wal_guard = wal_reset.guard(self.url.database if self.is_sqlite else None, TIMEOUT_SECONDS)
        self._driver: Any = self._engine.dialect.loaded_dbapi
        self._spares: list[Connection] = []
        self._locks: WeakValueDictionary[int, threading.Lock] = WeakValueDictionary()
        self._locks_guard = threading.Lock()
        self._was_full = False
        self._notified_at = 0.0
        self.checked_at: float | None = None
        """When a probe last committed a write, unless the database has failed since."""

    def _spare(self) -> Connection | None:
        """One connection is kept out of the pool, since a trip through it costs more than a small query."""
        try:
            return self._spares.pop()
        except IndexError:
            return None

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection on which each statement sees all that was committed before it."""
        try:
            connection = self._spare() or self._engine.connect()
            try:
                yield connection
            except BaseException as error:
                if isinstance(error, self._driver.Error) and not self.is_sqlite:
                    connection.invalidate()
                connection.close()
                raise
            if self._spares or connection.invalidated:
                connection.close()
            else:
                self._spares.append(connection)
        except (sa.exc.SQLAlchemyError, self._driver.Error) as error:
            self._refuse_if_away(getattr(error, "orig", error))
            raise

    def _refuse_if_away(self, error: Exception) -> None:
        state, self.checked_at = getattr(error, "sqlstate", None), None
        self._was_full |= state == _DISK_FULL
        is_away = isinstance(error, self._driver.OperationalError | self._driver.InterfaceError)
        if not self.is_sqlite and (state in _CUT_OFF or (is_away and state is None)):
            # The pool's other connections lead to the same dead server, or to what is now a standby.
            self.close()
        if state == _READ_ONLY:
            raise Unavailable("The database takes no writes just now. Try again shortly.") from error
        if is_away or state in _CUT_OFF or isinstance(error, sa.exc.TimeoutError):
            raise Unavailable("The database is away, busy or full. Try again shortly.") from error

    @contextmanager
    def _locked(self, key: int) -> Iterator[None]:
        """Threads wait here, and not on a connection of the pool."""
        with self._locks_guard:
            lock = self._locks.setdefault(key, threading.Lock())
        if not lock.acquire(timeout=TIMEOUT_SECONDS):
            raise Unavailable("The database is busy. Try again shortly.")
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _transaction(self, connection: Connection, keys: list[int]) -> Iterator[None]:
        locks = "".join(f"; SELECT pg_advisory_xact_lock({_LOCK_SPACE}, {key})" for key in keys)
        begin = "BEGIN IMMEDIATE" if self.is_sqlite else connection.info.get("begin", "BEGIN") + locks
        try:
            cursor(connection).execute(begin)
            yield
            cursor(connection).execute("COMMIT")
        except BaseException:
            # The failure may have ended the transaction, or the connection, already.
            with suppress(sa.exc.SQLAlchemyError):
                connection.exec_driver_sql("ROLLBACK")
            raise
        self._notify(connection)

    def _notify(self, connection: Connection) -> None:
        """After the commit, since a transaction with a NOTIFY makes all others like it wait for its flush."""
        if not self.is_sqlite and time.monotonic() - self._notified_at >= NOTIFY_SECONDS:
            self._notified_at = time.monotonic()
            # The write stands, so its caller must not be told of a failure.
            with suppress(self._driver.Error):
                cursor(connection).execute(f"NOTIFY {CHANGES_CHANNEL}")

    @contextmanager
    def write(self, *scopes: int | str) -> Iterator[Connection]:
        """A transaction that is on disk when it ends. A scope is a stream's number or a user's name.

        It runs alone among the writers of its scopes, in all processes. On SQLite it runs alone altogether.
        """
        keys = [0] if self.is_sqlite else _lock_keys(scopes or [INSTALLATION])
        with ExitStack() as held:
            for key in keys:
                held.enter_context(self._locked(key))
            with self.read() as connection, self._wal_guard(), self._transaction(connection, keys):
                yield connection

    def check_room(self) -> None:
        """Once Postgres has found its disk full, ask for a megabyte: a small update would still fit."""
        if self._was_full:
            with self.write() as connection:
                connection.exec_driver_sql(
                    "CREATE TEMPORARY TABLE room ON COMMIT DROP AS SELECT generate_series(1, 30000)"
                )
            self._was_full = False

    def migrate(self) -> None:
        """Bring the schema up to date. Processes that start together take turns."""
        with self.read() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                # SQLite changes a table by copying it, and dropping the old one must not cascade.
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            try:
                with self._wal_guard(), self._transaction(connection, _lock_keys([INSTALLATION])):
                    migrations.upgrade(connection)
            finally:
                if self.is_sqlite:
                    connection.exec_driver_sql("PRAGMA foreign_keys = ON")

    def close(self) -> None:
        """Close the idle connections."""
        while spare := self._spare():
            spare.close()
        self._engine.dispose()
