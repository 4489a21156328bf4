import json
import logging

import pytest
import sqlalchemy as sa
from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from app import logs
from app.services import startup
from app.storage.tables import keys
from tests import news
from tests.services import ADMIN_KEY, Api, on_sqlite

METRICS_KEY = "test-metrics-key-0123456789"


def scrape(api, key=ADMIN_KEY):
    return api.http.get("/metrics", headers={"Authorization": f"Bearer {key}"})


def sample(api, name, **labels):
    samples = (s for family in text_string_to_metric_families(scrape(api).text) for s in family.samples)
    [value] = [s.value for s in samples if s.name == name and labels.items() <= s.labels.items()]
    return value


@pytest.fixture
def logged(caplog):
    caplog.set_level(logging.DEBUG, "app")
    caplog.handler.setFormatter(logs.JsonLines())
    return caplog


def test_metrics_take_an_admin_key_or_their_own_which_opens_nothing_else(open_api):
    api = open_api(metrics_key=METRICS_KEY)
    others = ["", api.with_key("user", user="ana").key, api.with_key("ingest").key]
    assert {scrape(api, key).status_code for key in (ADMIN_KEY, METRICS_KEY)} == {200}
    assert {scrape(api, key).status_code for key in others} == {401}
    assert not any(api.http.get(path).is_success for path in ("/metrics%0A", "/metrics/"))
    assert Api(api.http, METRICS_KEY).request("GET", "/stats").status_code == 401


def test_metrics_count_by_template_and_show_what_lags(api):
    for name in "first-secret", "second-secret":
        api.with_key("user", user="ana-secret").profile(name)
        api.http.request("SECRET", f"/{name}")
    api.post(*news.stream(2))
    api.call("POST", "/jobs", {"kind": "reindex"})
    assert sample(api, "tamiz_request_seconds_count", method="PUT", route="/v1/profiles/{id}") == 2
    assert "secret" not in scrape(api).text.lower()
    assert sample(api, "tamiz_arrivals_total") == 12
    assert sample(api, "tamiz_job_age_seconds", state="queued") > 0
    assert sample(api, "tamiz_outbox_age_seconds") == 0
    api.settle()
    assert sample(api, "tamiz_job_age_seconds", state="queued") == 0


def test_the_lag_of_the_context_vectors_counts_what_another_replica_took_in(api, open_api):
    api.post(*news.stream(1))
    api.get("/terms/wheat")
    open_api().post(*news.stream(2, start=1))
    assert sample(api, "tamiz_follower_lag") == 12
    api.get("/terms/wheat")
    assert sample(api, "tamiz_follower_lag") == 0


def test_a_request_is_logged_with_its_id_and_nothing_that_it_carried(api, logged):
    response = api.request("GET", "/documents/secret-id", user="secret-user")
    [entry] = map(json.loads, logged.text.splitlines())
    assert entry["request_id"] == response.headers["x-request-id"]
    assert (entry["route"], entry["status"]) == ("/v1/documents/{id}", 404)
    assert "secret" not in logged.text
    assert ADMIN_KEY not in logged.text


@on_sqlite
def test_a_callers_request_id_is_kept_if_it_is_plain(api):
    for given, kept in ("trace-12345", True), ('a "quoted" id', False), ("x" * 65, False):
        assert (
            api.http.get("/healthz", headers={"X-Request-Id": given}).headers["x-request-id"] == given
        ) is kept


@on_sqlite
def test_a_crash_is_counted_and_its_reply_has_an_id(api, monkeypatch):
    monkeypatch.setattr(startup, "check_ready", None)
    response = TestClient(api.http.app, raise_server_exceptions=False).get("/readyz")
    assert (response.status_code, response.json()["status"]) == (500, 500)
    assert response.headers["x-request-id"]
    assert sample(api, "tamiz_request_seconds_count", status="500") == 1


@pytest.mark.parametrize("formatter", [logs.JsonLines(), logs.TextLines()])
def test_errors_are_logged_without_their_words(api, caplog, formatter):
    caplog.handler.setFormatter(formatter)
    row = {"digest": "d", "name": "", "user": "", "roles": [], "sees_matches": False, "created_at": 0}
    try:
        try:
            with api.database.write() as connection:
                connection.execute(sa.insert(keys), [row | {"id": "hush"}] * 2)
        except sa.exc.IntegrityError:
            int("hush")
    except ValueError as error:
        logging.getLogger("app.any").exception("Failed with %s", error)
        logging.getLogger("library").error(f"Task failed: {error}")
    assert "hush" not in caplog.text
    assert all(word in caplog.text for word in ("ValueError", "IntegrityError", "test_observing.py"))
