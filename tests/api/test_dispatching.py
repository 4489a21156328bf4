import threading
import time
from unittest.mock import Mock

import pytest

from app.domain.streams import DEFAULT_STREAM
from app.jobs import dispatcher, maintenance
from app.jobs.attempt import attempt_job
from app.jobs.catalog import JOBS
from app.jobs.dispatcher import Dispatcher
from app.storage import changes, installation, job_claims, jobs
from core.rate import DAY
from tests import news
from tests.services import wait_until


def labelled_user(admin, name, *profiles):
    user = admin.with_key("user", user=name)
    for profile in profiles:
        user.profile(profile)
        user.label(profile, news.verdicts("rates", news.stream(12)))
    return user


def states(api):
    return [job["state"] for job in api.get("/jobs")["items"] if job["kind"] == "rbf"]


@pytest.fixture
def gate(monkeypatch):
    """An `rbf` job runs until this is set."""
    opened = threading.Event()

    def wait(run):
        opened.wait(60)
        with run.write() as connection:
            run.succeed(connection)

    monkeypatch.setitem(JOBS, "rbf", wait)
    yield opened
    opened.set()


def test_a_user_runs_one_job_among_all_workers_and_a_stop_passes_it_on(api, gate):
    api.post(*news.stream(12))
    api.settle()
    for name, profiles in ("eager", "ab"), ("other", "a"):
        user = labelled_user(api, name, *profiles)
        for profile in profiles:
            user.call("POST", "/jobs", {"kind": "rbf", "profile": profile})
    first, second = (Dispatcher(api.database, lambda: None) for _ in range(2))
    first.poll()
    second.poll()
    wait_until(lambda: states(api) == ["running", "queued", "running"], 30)
    first.stop()
    assert states(api) == ["queued"] * 3
    gate.set()
    wait_until(lambda: second.poll() == dispatcher.IDLE_SECONDS, 30)
    assert states(api) == ["succeeded"] * 3


def test_a_silent_workers_job_is_taken_from_it_and_fails_in_the_end(api, monkeypatch):
    monkeypatch.setattr(dispatcher, "HEARTBEAT_SECONDS", 0)
    other = Dispatcher(api.database, lambda: None)
    with api.database.write() as connection:
        id = jobs.add(connection, DEFAULT_STREAM, "reindex", 0).id
    for crashes in range(dispatcher.MAX_CRASHES):
        with api.database.write() as connection:
            assert jobs.by_id(connection, id).crashes == crashes
            assert job_claims.take(connection, id, "silent")
        for _ in range(dispatcher.MISSED_HEARTBEATS):
            other.poll()
        with api.database.write() as connection:
            job_claims.beat(connection, id, "silent")
        for _ in range(dispatcher.MISSED_HEARTBEATS + 1):
            with api.database.read() as connection:
                assert jobs.by_id(connection, id).worker == "silent"
            other.poll()
        attempt_job(api.database, id, "silent")
    assert api.get(f"/jobs/{id}")["state"] == "failed"


def test_training_beyond_a_users_limit_waits_for_its_turn(open_api):
    admin = open_api(user_jobs=2)
    admin.post(*news.stream(12))
    user = labelled_user(admin, "eager", *"abcde")
    for profile in "abcde":
        user.profile(profile, model="pheromone")

    def active():
        return {job["profile"]: job["id"] for job in user.get("/jobs", state="active")["items"]}

    assert list(active()) == ["a", "b"]
    assert len(user.get("/jobs")["items"]) == 2
    assert user.status("POST", "/jobs", {"kind": "pheromone", "profile": "e", "promote": "always"}) == 429
    user.profile("c", model="adaptive")
    user.call("POST", f"/jobs/{active()['a']}/cancel")
    assert list(active()) == ["b", "d"]
    admin.settle()
    assert [id for id in "abcde" if user.get(f"/profiles/{id}")["serving"] == "pheromone"] == ["b", "d", "e"]


def test_the_nightly_task_runs_until_it_has_finished_once(api, monkeypatch, move_clock):
    nightly = Mock(side_effect=[SystemExit, None])
    monkeypatch.setattr(maintenance, "nightly", nightly)
    with api.database.read() as connection:
        assert abs(installation.last_night(connection) - time.time() / DAY) < 2
    move_clock(2 * DAY)
    with pytest.raises(SystemExit):
        maintenance.nightly_if_due(api.database, api.settings)
    for _ in range(2):
        maintenance.nightly_if_due(api.database, api.settings)
    assert nightly.call_count == 2


def test_commits_wake_a_watcher_and_a_repeated_probe_writes_nothing(api):
    changed = threading.Event()
    with changes.watching(api.database, changed):
        for document in news.stream(1)[:3]:
            changed.clear()
            api.post(document)
            assert changed.wait(20)
    for _ in range(3):
        assert api.http.get("/readyz").is_success
    with api.database.read() as connection:
        assert connection.exec_driver_sql("SELECT checks FROM installation").scalar() == 1


def test_a_job_that_an_earlier_release_left_running_is_run(api):
    with api.database.write() as connection:
        id = jobs.add(connection, DEFAULT_STREAM, "reindex", 0, state="running").id
    worker = Dispatcher(api.database, lambda: None)
    wait_until(lambda: worker.poll() == dispatcher.IDLE_SECONDS, 60)
    assert api.get(f"/jobs/{id}")["state"] == "succeeded"
