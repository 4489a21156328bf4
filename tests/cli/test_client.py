"""Commands against a scripted server, for replies that a healthy service does not give."""

import json
from pathlib import Path

import httpx
import pytest

from app.cli import client
from tests.services import free_port


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(client.time, "sleep", taken.append)
    return taken


def as_json(status, headers, reply):
    return status, headers, reply if isinstance(reply, bytes) else json.dumps(reply).encode()


def in_turn(*replies):
    remaining = iter(replies)
    return lambda _: as_json(*next(remaining))


def test_a_busy_service_is_asked_again_when_it_says(shell, server, pauses):
    server.route(
        "/v1/stats", in_turn((429, {"Retry-After": "7"}, {}), (503, {}, {}), (200, {}, {"documents": 3}))
    )
    assert shell(server.url, "key").json("stats") == {"documents": 3}
    assert pauses == [7, 2]


def test_a_retry_after_beyond_the_timeout_ends_the_command(shell, server, pauses):
    server.route("/v1/stats", in_turn((503, {"Retry-After": "3600"}, {})))
    shell(server.url, "key")("stats", exits=6)
    assert pauses == []


def test_a_batch_that_is_too_large_costs_only_its_huge_document(shell, server):
    def script(request):
        body = json.loads(request.body)
        if any(document["text"] == "huge" for document in body["records"]):
            return 413, {}, b"too large"
        result = {"id": "x", "status": "new", "is_renumbered": False}
        return as_json(200, {}, {"id": "i", "results": [result for _ in body["records"]]})

    server.route("/v1/imports", script)
    result = shell(server.url, "key")("import", "-", input="a\nb\nhuge\nc\nd\n", exits=3)
    assert "4 new" in result.stdout
    assert "line 3" in result.stderr


def test_a_job_that_did_not_succeed_fails_the_command(shell, server, pauses):
    job = {"id": "j", "kind": "rbf", "progress": 0.5, "result": None, "error": "Out of memory."}
    server.route(
        "/v1/jobs/j", in_turn((200, {}, job | {"state": "running"}), (200, {}, job | {"state": "failed"}))
    )
    assert "Out of memory." in shell(server.url, "key")("jobs", "watch", "j", exits=1).stderr


def test_something_else_at_the_url_is_named(shell, server):
    server.route("/v1/stats", in_turn((200, {}, b"<html>Welcome</html>")))
    assert "does not answer like Tamiz" in shell(server.url, "key")("stats", exits=1).stderr


def test_no_service_says_how_to_start_one(shell):
    assert "tamiz serve" in shell(f"http://127.0.0.1:{free_port()}", "key")("stats", exits=6).stderr


def test_a_url_without_a_scheme_is_refused(shell):
    assert "TAMIZ_URL must look like" in shell("tamiz:8000", "key")("stats", exits=2).stderr


def test_the_local_key_goes_to_the_local_service_only(shell, server):
    Path("data").mkdir()
    Path("data/admin.key").write_text("secret\n")
    server.serve("/v1/stats", b'{"documents": 0, "encoder": {"note": null}}')
    shell(server.url, None)("stats")
    Path("data/url").write_text(server.url)
    shell(None, None)("stats")
    assert [request.headers["Authorization"] for request in server.requests] == [None, "Bearer secret"]


@pytest.mark.parametrize(("scheme", "verified"), [("https", True), ("HTTPS", True), ("http", False)])
def test_certificates_are_checked_however_https_is_spelt(monkeypatch, scheme, verified):
    options = {}
    monkeypatch.setattr(httpx, "Client", options.update)
    client.Client(f"{scheme}://127.0.0.1", "key")
    assert options["verify"] is verified
