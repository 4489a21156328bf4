"""Too many requests, too large and too slow."""

import asyncio
import select
import socket
import tracemalloc
from contextlib import ExitStack

import httpx
import pytest
from pydantic import ValidationError

from app.api.middleware import admission
from app.domain.documents import NewDocument
from app.services import profile_lists
from tests import news
from tests.services import ADMIN_KEY, Service, on_sqlite, wait_until


def test_user_keys_have_limits(open_api):
    admin = open_api(user_requests_per_minute=8, user_profiles=1, user_jobs=1)
    admin.post(*news.stream(12))
    user = admin.with_key("user", user="eager")
    user.profile("rates")
    assert user.request("PUT", "/profiles/second").status_code == 409
    user.label("rates", news.verdicts("rates", news.stream(12)))
    jobs = [
        user.request("POST", "/jobs", {"kind": kind, "profile": "rates"})
        for kind in ("rbf", "rbf", "pheromone")
    ]
    assert [response.status_code for response in jobs] == [202, 202, 429]
    refused = [user.request("GET", "/me") for _ in range(20)][-1]
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
    assert admin.request("GET", "/me").is_success


@pytest.fixture(scope="module")
def narrow(tmp_path_factory):
    with Service(
        tmp_path_factory.mktemp("narrow"), "--no-worker", requests_in_flight=6, user_concurrent_requests=1
    ) as service:
        yield service


def begin_post(service, framing, key=ADMIN_KEY, path="/v1/documents"):
    connection = socket.create_connection(("127.0.0.1", service.api.http.base_url.port), timeout=30)
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\n{framing}\r\n\r\n"
    connection.sendall(head.encode())
    return connection


def test_too_large_a_body_is_refused_before_it_has_all_come(narrow):
    with begin_post(narrow, "Content-Length: 100000000") as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    with begin_post(narrow, "Transfer-Encoding: chunked") as connection:
        for _ in range(65):
            connection.sendall(b"100000\r\n" + b" " * 2**20 + b"\r\n")
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_overload_gets_429_and_passes(narrow):
    with ExitStack() as unfinished:
        connections = [unfinished.enter_context(begin_post(narrow, "Content-Length: 9")) for _ in range(7)]
        (one_too_many,), _, _ = select.select(connections, [], [], 60)
        assert one_too_many.recv(12) == b"HTTP/1.1 429"
        refused = narrow.api.request("GET", "/stats")
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert narrow.api.http.get("/readyz").is_success
    wait_until(lambda: narrow.api.request("GET", "/stats").is_success)
    assert "Traceback" not in narrow.log.read_text()


def test_unfinished_bodies_use_up_only_their_users_share(narrow):
    first_key, second_key, other = (narrow.api.with_key("user", user=user) for user in ("ann", "ann", "bo"))
    with ExitStack() as unfinished:
        connections = [
            unfinished.enter_context(begin_post(narrow, "Content-Length: 9", first_key.key, "/v1/score"))
            for _ in range(8)
        ]
        wait_until(lambda: len(select.select(connections, [], [], 0)[0]) == 6)
        assert [api.status("GET", "/me") for api in (second_key, other, narrow.api)] == [429, 200, 200]
    wait_until(lambda: second_key.status("GET", "/me") == 200)


def test_waiting_for_a_client_holds_no_permit(narrow):
    user = narrow.api.with_key("user", user="cy")
    with (
        begin_post(narrow, "Content-Length: 9", user.key, "/v1/score"),
        user.http.stream("GET", "/v1/events", headers=user.headers) as events,
    ):
        assert (events.status_code, user.status("GET", "/me")) == (200, 200)


def in_process(api):
    return httpx.AsyncClient(transport=httpx.ASGITransport(api.http.app), base_url="http://test")


@on_sqlite
def test_a_users_requests_take_turns_and_others_pass_them(api):
    ann, bo = (api.with_key("user", user=user) for user in ("ann", "bo"))
    entered, go_on = [], asyncio.Event()

    @api.http.app.get("/v1/slow")
    async def slow():
        entered.append(True)
        await go_on.wait()

    async def crowd():
        async with in_process(api) as http:
            waiting = asyncio.gather(*(http.get("/v1/slow", headers=ann.headers) for _ in range(10)))
            while not entered:
                await asyncio.sleep(0)
            assert (await http.get("/v1/me", headers=bo.headers)).is_success
            assert len(entered) == 2
            go_on.set()
            assert [response.status_code for response in await waiting] == [200] * 10

    asyncio.run(crowd())


@on_sqlite
def test_callers_without_a_key_cannot_keep_metrics_from_being_read(open_api):
    api, entered, go_on = open_api(requests_in_flight=3), asyncio.Event(), asyncio.Event()

    @api.http.app.post("/slow")
    async def slow():
        entered.set()
        await go_on.wait()

    async def scrape():
        async with in_process(api) as http:
            waiting = asyncio.create_task(http.post("/slow"))
            await entered.wait()
            replies = [await http.get(path, headers=api.headers) for path in ("/atom/a", "/metrics")]
            go_on.set()
            await waiting
            return [reply.status_code for reply in replies]

    assert asyncio.run(scrape()) == [429, 200]


@on_sqlite
def test_a_user_has_a_share_of_the_bytes_in_flight(api, monkeypatch):
    monkeypatch.setattr(admission, "MAX_BYTES_IN_FLIGHT", 3000)
    feeder, document = api.with_key("ingest"), {"text": "word " * 400}
    assert [each.status("POST", "/documents", document) for each in (feeder, api)] == [429, 200]
    assert feeder.status("POST", "/documents", {"text": "word"}) == 200


@on_sqlite
def test_json_with_too_many_values_is_refused_unparsed(api):
    row = b"[%b0]," % (b"0," * 100_000)
    for path, body, params, cause in (
        ("/documents/batch", b'{"documents": [%b{}]}' % (b"{}," * 300_000), {}, "items in one array"),
        ("/score", b"[%b0]" % (row * 41), {}, "4,000,000 values"),
        ("/files", b'"broken\n' + b"{}\n" * 1_100_000, {"name": "a.ndjson"}, "arrays and objects"),
    ):
        refused = api.request("POST", path, body, **params)
        assert (refused.status_code, cause in refused.json()["detail"]) == (422, True)


@on_sqlite
def test_a_large_batch_is_judged_item_by_item(api):
    brackets = {"title": "ends in \\", "text": 'a "quote ' + "{}," * 1_100_000}
    good, bad = api.post(brackets, dict.fromkeys(map(str, range(50_000))) | {"text": "word"})
    assert (good["status"], bad["error"]["field"]) == ("new", "0")
    refused = api.request("POST", "/documents/batch", {"documents": [{}] * 10_001})
    assert (refused.status_code, refused.json()["field"]) == (422, "documents")


def test_unknown_fields_give_a_bounded_number_of_errors():
    with pytest.raises(ValidationError) as raised:
        NewDocument.model_validate(dict.fromkeys(map(str, range(1000))))
    assert raised.value.error_count() < 50


def test_a_user_has_a_quota_of_text(open_api):
    admin = open_api(user_text_megabytes=0.005)
    user, text = admin.with_key("user", user="ann"), "word " * 400
    user.profile("one", examples=[text, text])
    refused = user.request("PUT", "/profiles/two", {"description": text})
    assert (refused.status_code, "0.005 MB" in refused.json()["detail"]) == (409, True)
    assert user.status("PATCH", "/profiles/one", {"description": text}) == 409

    admin.profile("one", user="ann", examples=[text] * 5)
    assert user.status("PATCH", "/profiles/one", {"examples": [text] * 4}) == 200
    assert [len(profile["examples"]) for profile in user.get("/profiles")["items"]] == [4]

    admin.post(*({"id": id, "text": id} for id in "abc"))
    user.label("one", {"a": True, "b": True}, note=text)
    label = {"profile": "one", "document": "c", "relevant": True}
    assert user.status("POST", "/feedback", label | {"note": text}) == 409
    assert user.status("POST", "/feedback", label) == 200
    assert user.status("DELETE", "/profiles/one") == 204


def test_a_page_of_large_profiles_ends_early(api, monkeypatch):
    monkeypatch.setattr(profile_lists, "MAX_PAGE_BYTES", 3000)
    for id in "abc":
        api.profile(id, description="word " * 400)
    first = api.get("/profiles")
    pages = first, api.get("/profiles", after=first["cursor"])
    assert [(len(page["items"]), page["more"]) for page in pages] == [(2, True), (1, False)]


def test_the_inbox_does_not_load_descriptions_and_examples(api):
    api.profile("large", examples=["word " * 40_000] * 10)
    api.get("/inbox/position")
    tracemalloc.start()
    try:
        api.get("/inbox/position")
        api.call("POST", "/inbox/visit")
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 1_000_000


@on_sqlite
def test_a_body_that_stalls_gets_408(api, monkeypatch):
    monkeypatch.setattr(admission, "BODY_GRACE_SECONDS", 0.01)

    async def stalling():
        yield b'{"text": '
        await asyncio.Event().wait()

    async def post():
        async with in_process(api) as http:
            return await http.post("/v1/documents", content=stalling(), headers=api.headers)

    assert asyncio.run(post()).status_code == 408
