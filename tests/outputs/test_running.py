"""Event streams and the worker's rounds, in a real `tamiz serve`."""

import json
from contextlib import ExitStack, contextmanager

import pytest

from tests.feed_server import LOOPBACK
from tests.outputs.stories import RATES, WHEAT, about_rates
from tests.services import Service, wait_until


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    settings = {"allowed_networks": LOOPBACK, "event_streams": 3, "user_event_streams": 2}
    with Service(tmp_path_factory.mktemp("service"), **settings) as running:
        yield running


def _blocks(lines):
    block = {}
    for line in lines:
        if line:
            name, _, value = line.partition(":")
            block[name] = value.removeprefix(" ")
        else:
            yield block
            block = {}


@contextmanager
def listening(api, profile, last_event_id=None):
    """The stream's opening id, and its later blocks."""
    headers = {"Authorization": f"Bearer {api.key}", "Last-Event-ID": last_event_id or ""}
    with ExitStack() as opened:

        def open_stream():
            path = f"/v1/profiles/{profile}/events"
            response = opened.enter_context(api.http.stream("GET", path, headers=headers))
            # The service may not yet have noticed that an earlier stream was closed.
            return response.status_code != 429 and response

        blocks = _blocks(wait_until(open_stream, 10).iter_lines())
        yield next(blocks)["id"], blocks


def document_of(block):
    assert block["event"] == "match"
    return json.loads(block["data"])["document"]


def test_a_stream_starts_from_now_and_resumes_where_it_was(service):
    api = service.api
    api.profile("resumed", examples=[RATES])
    api.post(*about_rates("before"))
    with listening(api, "resumed") as (opening, blocks):
        api.post(WHEAT, {"id": "a", "text": f"{RATES}\n\nid: 0\r"})
        first = next(blocks)
        assert document_of(first)["text"] == f"{RATES}\n\nid: 0\r"
    missed = [f"missed-{number}" for number in range(60)]
    api.post(*about_rates(*missed))
    with listening(api, "resumed", first["id"]) as (_, blocks):
        assert [document_of(next(blocks))["id"] for _ in missed] == missed
    with listening(api, "resumed", opening) as (_, blocks):
        assert next(blocks) == first


def test_streams_are_bounded_and_end_with_their_key_or_profile(service):
    api, ana = service.api, service.api.with_key("user", user="ana")
    ana.profile("own", examples=[RATES])
    api.profile("doomed")
    with listening(ana, "own") as (_, first), listening(ana, "own") as (_, second):
        with listening(api, "doomed") as (_, blocks):
            assert "limit of 3" in api.request("GET", "/profiles/doomed/events").json()["detail"]
            api.call("DELETE", "/profiles/doomed")
            assert list(blocks) == []
        assert "A user may have 2" in ana.request("GET", "/profiles/own/events").json()["detail"]
        api.call("DELETE", f"/keys/{ana.get('/me')['id']}")
        api.post(*about_rates("after-revocation"))
        assert list(first) == list(second) == []


def test_a_feed_entry_reaches_a_stream_and_a_webhook_through_the_worker(service, server):
    api = service.api
    api.profile("worked", examples=[RATES])
    api.call("POST", "/profiles/worked/webhooks", {"url": server.serve("/hook")})
    with listening(api, "worked") as (_, blocks):
        api.call("POST", "/sources", {"url": server.publish("/feed", [{"title": "Rates", "text": RATES}])})
        document = document_of(next(block for block in blocks if "event" in block))
    (request,) = wait_until(lambda: server.received("/hook"))
    assert json.loads(request.body)["data"]["document"] == document
    assert document["source"] == "Local news"


def test_sigterm_does_not_wait_for_streams(tmp_path):
    with Service(tmp_path, "--no-worker") as service:
        service.api.profile("open")
        with listening(service.api, "open") as (_, blocks):
            service.process.terminate()
            assert list(blocks) == []
        assert service.process.wait(timeout=120) == 0
