"""Storage and API tests run on SQLite, and on Postgres too when TEST_POSTGRES_URL names a server."""

import os

# NumPy reads this when it is first imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import gc
import shutil
import time
from contextlib import ExitStack, closing, contextmanager, nullcontext

import pytest
from fastapi.testclient import TestClient

from app.api import application
from app.encoder.cache import encoders
from app.jobs.attempt import attempt_job
from app.process import open_database
from app.runtime.stream import RuntimeCache
from app.services import auth, startup
from app.settings import Settings
from app.storage import jobs
from app.storage.database import Database
from tests.encoder import tiny
from tests.feed_server import FeedServer
from tests.services import ADMIN_KEY, DATABASES, POSTGRES, SECRET_KEY, Api, Service, empty_postgres


def pytest_collection_finish():
    # As in the service, the collector need not walk the imported modules again and again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("TAMIZ_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TAMIZ_ENCODER", "off")


@pytest.fixture
def postgres_url():
    if not POSTGRES:
        pytest.skip("TEST_POSTGRES_URL is not set")
    with empty_postgres() as url:
        yield url


def _migrate(url):
    with closing(Database(url, SECRET_KEY)) as database:
        database.migrate()


# Copying a migrated database takes a fraction of the time that migrating one does.
@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    file = tmp_path_factory.mktemp("migrated") / "tamiz.db"
    _migrate(f"sqlite:///{file}")
    return file


@pytest.fixture(scope="session")
def migrated_postgres():
    if not POSTGRES:
        pytest.skip("TEST_POSTGRES_URL is not set")
    with empty_postgres() as url:
        _migrate(url)
        yield url


@pytest.fixture(params=DATABASES)
def database_url(request):
    """None, for SQLite in the data folder, or the URL of a Postgres database with empty tables."""
    is_postgres = request.param == "postgres"
    with (
        empty_postgres(request.getfixturevalue("migrated_postgres")) if is_postgres else nullcontext() as url
    ):
        yield url


@contextmanager
def _app_in_process(settings):
    database = open_database(settings)
    auth.ensure_admin(database, settings)
    startup.record_settings(database, settings)
    runtimes = RuntimeCache(database, settings.cache_megabytes)

    def run_jobs():
        while True:
            with database.read() as connection:
                active = jobs.page(connection, states=jobs.ACTIVE)
            if not active:
                return
            attempt_job(database, active[0].id)

    with TestClient(application.create(database, runtimes, settings)) as http:
        api = Api(http, run_jobs=run_jobs)
        api.database, api.runtimes, api.settings = database, runtimes, settings
        api.runtime = runtimes.default
        yield api
    database.close()


@pytest.fixture
def open_api(tmp_path, database_url, migrated_sqlite):
    """Open the app in this process, as often as wanted, on one database. Jobs run only in `settle`."""
    with ExitStack() as opened:

        def open_one(**settings):
            usual = {
                "data_dir": tmp_path,
                "database_url": database_url,
                "admin_key": ADMIN_KEY,
                "secret_key": SECRET_KEY,
                "encoder": "off",
            }
            if not database_url and not (tmp_path / "tamiz.db").exists():
                shutil.copy(migrated_sqlite, tmp_path)
            chosen = Settings(**usual | settings)
            return opened.enter_context(_app_in_process(chosen))

        yield open_one


@pytest.fixture
def api(open_api):
    return open_api()


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """A real `tamiz serve` with its worker, on SQLite, shared by a module's tests."""
    with Service(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture
def server():
    with FeedServer() as running:
        yield running


@pytest.fixture
def move_clock(monkeypatch):
    """Move this process's wall clock by some seconds."""

    def move(seconds):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + seconds)

    return move


@pytest.fixture
def model(tmp_path, monkeypatch):
    """The folder of a tiny model, as for a new process on a machine whose cache is empty."""
    encoders.__init__()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tiny.write(tmp_path / "model")
