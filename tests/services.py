"""Ways to reach the product from a test: the app in this process, or `tamiz` as a process of its own."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest
import sqlalchemy as sa

from app.storage.database import address

ADMIN_KEY = "test-admin-key-0123456789"
SECRET_KEY = "test-secret-key-0123456789-0123456789"
POSTGRES = os.environ.get("TEST_POSTGRES_URL")
DATABASES = ["sqlite", "postgres"] if POSTGRES else ["sqlite"]

on_sqlite = pytest.mark.parametrize("database_url", [None])
"""For a test that Postgres would add nothing to."""


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(*names):
    """The first of some programs that is installed. With none, skip the test; but CI must install one."""
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    for name in names:
        if path := shutil.which(name, path=os.pathsep.join(folders)):
            return Path(path)
    return (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{names[0]} is not installed")


@contextmanager
def empty_postgres(like=None):
    """The URL of a new database on the test server, which may copy the database of another URL."""
    name = f"tamiz_{uuid.uuid4().hex}"
    server = sa.create_engine(address(POSTGRES), isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with server.connect() as connection:
        template = sa.make_url(like).database if like else "template1"
        connection.exec_driver_sql(f"CREATE DATABASE {name} TEMPLATE {template}")
    try:
        yield sa.make_url(POSTGRES).set(database=name).render_as_string(hide_password=False)
    finally:
        with server.connect() as connection:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


class Api:
    """The routes under /v1, with one key. `http` is there for tests of failures."""

    def __init__(self, http, key=ADMIN_KEY, run_jobs=None):
        self.http, self.key, self._run_jobs = http, key, run_jobs

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def request(self, method, path, body=None, **params):
        content = {"content": body} if isinstance(body, bytes) else {"json": body}
        return self.http.request(method, f"/v1{path}", headers=self.headers, params=params or None, **content)

    def call(self, method, path, body=None, **params):
        response = self.request(method, path, body, **params)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def get(self, path, **params):
        return self.call("GET", path, **params)

    def with_key(self, *roles, **fields):
        key = self.call("POST", "/keys", {"roles": roles, **fields})["key"]
        return Api(self.http, key, self._run_jobs)

    def profile(self, id, **settings):
        return self.call("PUT", f"/profiles/{id}", settings)

    def stream(self, id, **settings):
        return self.call("PUT", f"/streams/{id}", settings)

    def post(self, *documents, **params):
        """Post documents, or bare texts, as one batch."""
        return self.call("POST", "/documents/batch", {"documents": as_documents(documents)}, **params)[
            "results"
        ]

    def document(self, id, **params):
        return self.get(f"/documents/{quote(id, safe='')}", **params)

    def status(self, method, path, body=None, **params):
        return self.request(method, path, body, **params).status_code

    def label(self, profile, verdicts, **fields):
        feedback = [
            {"profile": profile, "document": id, "relevant": yes, **fields} for id, yes in verdicts.items()
        ]
        results = self.call("POST", "/feedback/batch", {"feedback": feedback})["results"]
        assert not any("error" in result for result in results), results

    def judge(self, profile, *documents):
        body = {"documents": as_documents(documents), "profiles": [profile]}
        return [result["scores"][0] for result in self.call("POST", "/score", body)["results"]]

    def scores(self, profile, *documents):
        return [score["score"] for score in self.judge(profile, *documents)]

    def delivers(self, profile, *documents):
        return [score["relevant"] for score in self.judge(profile, *documents)]

    def stats(self, profile):
        return self.get(f"/profiles/{profile}/stats")

    def matched(self, profile, **params):
        items = self.get(f"/profiles/{profile}/matches", **{"limit": 1000} | params)["items"]
        return [item["document"]["id"] for item in items]

    def settle(self, seconds=120):
        """Wait until no job is active."""
        if self._run_jobs:
            self._run_jobs()
        wait_until(lambda: not self.get("/jobs", state="active")["items"], seconds)

    def run_job(self, kind, ends="succeeded", **fields):
        id = self.call("POST", "/jobs", {"kind": kind, **fields})["id"]
        self.settle()
        job = self.get(f"/jobs/{id}")
        assert job["state"] == ends, job
        return job


def as_documents(documents):
    return [{"text": document} if isinstance(document, str) else document for document in documents]


class Process:
    """One `tamiz` command in a process group of its own."""

    entry_point = ("-m", "app")

    def __init__(self, folder, *arguments, **settings):
        self.folder, self.arguments, self.process = folder, arguments, None
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith("TAMIZ_")
        }
        chosen = {
            "data_dir": folder,
            "admin_key": ADMIN_KEY,
            "secret_key": SECRET_KEY,
            "encoder": "off",
        } | settings
        self.environment |= {f"TAMIZ_{name.upper()}": str(value) for name, value in chosen.items() if value}
        folder.mkdir(parents=True, exist_ok=True)
        self.log = folder / f"{arguments[0]}-{id(self)}.log"

    def start(self):
        with self.log.open("a") as log:
            command = [sys.executable, *self.entry_point, *self.arguments]
            self.process = subprocess.Popen(
                command, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )
        return self

    def kill(self):
        if sys.platform == "win32":
            self.process.kill()
        else:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class Service(Process):
    """`tamiz serve` on a free port of the loopback address."""

    def __init__(self, folder, *options, **settings):
        port = free_port()
        settings |= {"public_url": f"http://127.0.0.1:{port}"} if "smtp_url" in settings else {}
        super().__init__(folder, "serve", "--port", str(port), *options, **settings)
        self.url = f"http://127.0.0.1:{port}"
        self.api = Api(httpx.Client(base_url=self.url, timeout=60, trust_env=False))

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return self.api.http.get("/readyz").is_success

    def start(self):
        super().start()
        try:
            wait_until(self._is_ready, 300)
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.api.http.close()
        self.kill()
