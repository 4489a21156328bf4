import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from filelock import FileLock

from app.domain.errors import Unavailable
from app.storage import changes, wal_reset
from app.storage import database as database_module
from app.storage.database import Database
from tests import news
from tests.production.servers import pgbouncer
from tests.services import SECRET_KEY, on_sqlite


def timeouts(connection):
    names = "lock_timeout", "idle_in_transaction_session_timeout"
    return [connection.exec_driver_sql(f"SHOW {name}").scalar() for name in names]


def prepared_statements(connection):
    for _ in range(10):
        count = connection.exec_driver_sql("SELECT count(*) FROM pg_prepared_statements").scalar()
    return count


def test_a_direct_connection_keeps_its_timeouts_and_prepares_statements(postgres_url):
    with closing(Database(postgres_url, SECRET_KEY)) as database, database.read() as connection:
        assert timeouts(connection) == ["10s", "1min"]
        assert prepared_statements(connection)


@on_sqlite
def test_replicas_migrate_and_serve_behind_pgbouncer(open_api, postgres_url, tmp_path):
    with pgbouncer(postgres_url, tmp_path) as url, ThreadPoolExecutor(4) as threads:
        replicas = list(threads.map(lambda _: open_api(database_url=url), range(2)))
        api = replicas[0]
        api.profile("wheat", examples=[news.text("wheat", number) for number in range(3)])
        list(threads.map(lambda n: replicas[n % 2].post(news.story("wheat", n)), range(20)))
        api.label("wheat", {"wheat-0": True})
        api.settle()
        assert len(api.matched("wheat")) == 20
        with api.database.write() as connection:
            assert timeouts(connection) == ["10s", "1min"]
            assert not prepared_statements(connection)
        with api.database.read() as connection:
            assert timeouts(connection) == ["0", "0"], "a setting was left in a shared session"


def test_a_commit_wakes_a_watcher_behind_pgbouncer(postgres_url, tmp_path):
    changed = threading.Event()
    with (
        pgbouncer(postgres_url, tmp_path) as url,
        closing(Database(url, SECRET_KEY)) as database,
        changes.watching(database, changed),
    ):
        for number in range(3):
            changed.clear()
            with database.write() as connection:
                connection.exec_driver_sql(f"CREATE TABLE made_{number} ()")
            assert changed.wait(20)


@on_sqlite
def test_sqlite_asks_for_a_full_flush(api):
    with api.database.read() as connection:
        for name in "fullfsync", "checkpoint_fullfsync":
            assert connection.exec_driver_sql(f"PRAGMA {name}").scalar() == 1


def test_the_versions_with_the_wal_reset_bug_are_known():
    assert all(map(wal_reset.is_affected, [(3, 44, 5), (3, 45, 0), (3, 46, 1), (3, 50, 6), (3, 51, 2)]))
    assert not any(map(wal_reset.is_affected, [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)]))


def test_an_affected_sqlite_commits_only_under_the_file_lock(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 46, 1))
    monkeypatch.setattr(database_module, "TIMEOUT_SECONDS", 0.05)
    other, locked = FileLock(tmp_path / "tamiz.db.write.lock", timeout=0), []

    def note(statement):
        try:
            with other:
                pass
        except TimeoutError:
            locked.append(statement)

    with closing(Database(f"sqlite:///{tmp_path}/tamiz.db", SECRET_KEY)) as database:
        with database.write() as connection:
            connection.connection.driver_connection.set_trace_callback(note)
        assert locked == ["COMMIT"]
        with other, pytest.raises(Unavailable), database.write():
            pass
