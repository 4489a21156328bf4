"""Too many requests, too large and too slow."""

import asyncio
import select
import socket
from contextlib import ExitStack

import httpx
import pytest

from app.api.middleware import admission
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
    with Service(tmp_path_factory.mktemp("narrow"), "--no-worker", requests_in_flight=2) as service:
        yield service


def begin_post(service, framing):
    connection = socket.create_connection(("127.0.0.1", service.api.http.base_url.port), timeout=30)
    head = f"POST /v1/documents HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {ADMIN_KEY}\r\n{framing}\r\n\r\n"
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
        connections = [unfinished.enter_context(begin_post(narrow, "Content-Length: 9")) for _ in range(3)]
        (one_too_many,), _, _ = select.select(connections, [], [], 60)
        assert one_too_many.recv(12) == b"HTTP/1.1 429"
        refused = narrow.api.request("GET", "/stats")
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
        assert narrow.api.http.get("/readyz").is_success
    wait_until(lambda: narrow.api.request("GET", "/stats").is_success)
    assert "Traceback" not in narrow.log.read_text()


@on_sqlite
def test_a_body_that_stalls_gives_up_its_place(api, monkeypatch):
    monkeypatch.setattr(admission, "BODY_GRACE_SECONDS", 0.01)

    async def stalling():
        yield b'{"text": '
        await asyncio.Event().wait()

    async def post():
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(api.http.app), base_url="http://test"
        ) as http:
            return await http.post("/v1/documents", content=stalling(), headers=api.headers)

    assert asyncio.run(post()).status_code == 408
