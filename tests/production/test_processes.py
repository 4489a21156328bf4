import json
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from app.domain.errors import Unavailable
from app.domain.streams import DEFAULT_STREAM
from app.jobs import dispatcher
from app.storage import installation, jobs
from app.storage.database import Database
from tests import news
from tests.production.load import Load
from tests.production.servers import Postgres, Watched
from tests.services import ADMIN_KEY, SECRET_KEY, Service, wait_until

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and prlimit")


def assert_refuses_writes(api):
    response = api.request("POST", "/documents", {"id": "refused", "text": "never acknowledged"})
    assert (response.status_code, "retry-after" in response.headers) == (503, True)
    assert api.http.get("/readyz").status_code == 503
    assert api.http.get("/healthz").status_code == 200


def assert_recovers(api):
    wait_until(lambda: api.http.get("/readyz").is_success)
    assert api.post({"id": "refused", "text": "sent again"})[0]["status"] == "new"
    assert api.document("wheat-0")


def test_replicas_start_together_agree_at_once_and_outlast_their_database(tmp_path):
    with Postgres() as postgres, ExitStack() as running:
        settings = {"database_url": postgres.url, "metrics_key": "test-metrics-key-0123"}
        replicas = [Service(tmp_path / name, "--no-worker", **settings) for name in "ab"]
        with ThreadPoolExecutor(2) as starters:
            one, other = (replica.api for replica in starters.map(running.enter_context, replicas))

        one.profile("taught", description="wheat harvest")
        other.post(*news.stream(3))
        for turn, story in enumerate(news.stream(2)):
            writer, reader = (one, other) if turn % 2 else (other, one)
            [before] = reader.scores("taught", story["text"])
            writer.label("taught", {story["id"]: True})
            [after] = reader.scores("taught", story["text"])
            assert after != before
            assert writer.scores("taught", story["text"]) == pytest.approx([after], abs=1e-3)

        load = Load([one, other], None, seed=1)
        load.make_profiles()
        with ThreadPoolExecutor(4) as writers:
            writes = [writers.submit(load.post_batch, round) for round in range(100)]
            while not all(write.done() for write in writes):
                load.poll(0)
        load.poll(0)
        assert (len(load.texts), load.refusals[500]) == (800, 0)
        assert sorted(load.polled["rates"]) == sorted(load.told["rates"]) != []

        postgres.kill()
        for api in one, other:
            assert_refuses_writes(api)
        scraped = one.http.get("/metrics", headers={"Authorization": f"Bearer {settings['metrics_key']}"})
        assert "tamiz_database_up 0" in scraped.text
        postgres.start()
        assert_recovers(one)
        wait_until(lambda: other.http.get("/readyz").is_success)
        assert other.document("refused")


def test_a_connection_to_a_standby_is_refused_and_replaced(postgres_url):
    with closing(Database(postgres_url, SECRET_KEY)) as database:
        database.migrate()
        with database.read() as connection:
            connection.exec_driver_sql("SET default_transaction_read_only = on")
        with pytest.raises(Unavailable), database.write() as connection:
            installation.touch(connection)
        with database.write() as connection:
            installation.touch(connection)


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_a_full_postgres_is_not_ready_although_small_updates_fit(api):
    def run(statement):
        with api.database.write() as connection:
            connection.exec_driver_sql(statement)

    api.post(*news.stream(1))
    # What a full disk does: no table can grow or be made, while a row can change in place.
    run("""
        CREATE FUNCTION no_rows() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
        CREATE FUNCTION no_tables() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
        CREATE TRIGGER no_rows BEFORE INSERT ON documents EXECUTE FUNCTION no_rows();
        CREATE EVENT TRIGGER no_tables ON ddl_command_start WHEN TAG IN ('CREATE TABLE AS')
            EXECUTE FUNCTION no_tables()
    """)
    assert_refuses_writes(api)
    run("DROP FUNCTION no_rows, no_tables CASCADE")
    assert_recovers(api)


def test_a_dead_workers_job_passes_to_a_live_one(api, tmp_path, database_url, monkeypatch):
    api.post(*news.stream(20))

    def kill_in_mid_job(worker):
        # While this holds the writers' lock, the job cannot end.
        with api.database.write() as connection:
            active = jobs.active(connection, DEFAULT_STREAM, None)
            job = active[0] if active else jobs.add(connection, DEFAULT_STREAM, "reindex", 0)
            if job.state == "running":
                worker.kill()
                return job.id
        return None

    with Watched(tmp_path, "worker", database_url=database_url) as first:
        id = wait_until(lambda: kill_in_mid_job(first))
    monkeypatch.setattr(dispatcher, "HEARTBEAT_SECONDS", 0.05)
    second = dispatcher.Dispatcher(api.database, lambda: None)

    def has_ended():
        second.poll()
        return api.get(f"/jobs/{id}")["state"] not in jobs.ACTIVE

    wait_until(has_ended)
    assert api.get(f"/jobs/{id}")["state"] == "succeeded"


@on_linux
def test_a_disk_that_takes_no_more_gives_503_until_it_does(tmp_path):
    import resource

    with Service(tmp_path, "--no-worker") as service:
        service.api.post(*news.stream(1))
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
        assert_refuses_writes(service.api)
        assert service.api.document("wheat-0")
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, limits)
        assert_recovers(service.api)


def workers_started(service):
    entries = (json.loads(line) for line in service.log.read_text().splitlines() if line.startswith("{"))
    return [entry["pid"] for entry in entries if entry["message"] == "The worker is running"]


def refuses_connections(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) != 0


@on_linux
def test_serve_restarts_its_worker_and_on_sigterm_finishes_requests_and_stops_it(tmp_path):
    with Service(tmp_path) as service:
        [first] = wait_until(lambda: workers_started(service))
        os.kill(first, signal.SIGKILL)
        [second] = wait_until(lambda: workers_started(service)[1:])

        address, body = ("127.0.0.1", service.api.http.base_url.port), b'{"text": "in flight"}'
        with socket.create_connection(address, 60) as connection:
            head = f"POST /v1/documents HTTP/1.1\r\nHost: tamiz\r\nAuthorization: Bearer {ADMIN_KEY}\r\n"
            connection.sendall(f"{head}Content-Length: {len(body)}\r\nExpect: 100-continue\r\n\r\n".encode())
            assert connection.recv(1000).startswith(b"HTTP/1.1 100")
            service.process.terminate()
            wait_until(lambda: refuses_connections(address))
            connection.sendall(body)
            assert connection.recv(1000).startswith(b"HTTP/1.1 200")
        assert service.process.wait(60) == 0
        assert not Path(f"/proc/{second}").exists()
