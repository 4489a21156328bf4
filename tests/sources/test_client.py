import gzip
import socket
import ssl
import subprocess
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.connectors.outbound import client
from app.connectors.outbound.client import Client, RemoteError
from app.settings import Settings
from tests.feed_server import LOOPBACK, FeedServer


def get(url, **settings):
    with Client(Settings(**{"allowed_networks": LOOPBACK} | settings)) as visitor:
        return visitor.get(url, {})


def answer_dns(monkeypatch, name, *answers):
    """Give each look-up of a name the next list of addresses."""
    real, remaining = socket.getaddrinfo, iter(answers)

    def look_up(host, *arguments, **options):
        hosts = next(remaining) if host in (name, name.encode()) else [host]
        return [found for each in hosts for found in real(each, *arguments, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_loopback_is_refused_by_default_however_it_is_spelled(server, host):
    with pytest.raises(RemoteError, match="TAMIZ_ALLOWED_NETWORKS"):
        get(server.serve("/feed").replace("127.0.0.1", host), allowed_networks="")
    assert server.requests == []


def test_a_redirect_is_checked_again(server):
    with FeedServer("127.0.0.2") as inner:
        url = server.serve("/out", status=302, Location=inner.serve("/in", b"inside"))
        with pytest.raises(RemoteError, match=r"127\.0\.0\.2 is not a public address"):
            get(url)
        assert inner.requests == []
        assert get(url, allowed_networks="127.0.0.0/30").body == b"inside"


def test_the_checked_address_is_the_one_connected_to(server, monkeypatch):
    answer_dns(monkeypatch, "feed.test", ["127.0.0.1"], ["127.0.0.2"])
    assert get(server.serve("/feed", b"first").replace("127.0.0.1", "feed.test")).body == b"first"
    assert server.requests[0].headers["Host"] == f"feed.test:{server.server_port}"


def test_one_refused_address_refuses_the_name(server, monkeypatch):
    answer_dns(monkeypatch, "feed.test", ["127.0.0.1", "127.0.0.2"])
    with pytest.raises(RemoteError, match="not a public address"):
        get(server.serve("/feed").replace("127.0.0.1", "feed.test"))


def test_a_proxy_in_the_environment_is_not_used(server, monkeypatch):
    with FeedServer() as proxy:
        for name in "http_proxy", "all_proxy":
            monkeypatch.setenv(name, proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert get(server.serve("/feed", b"direct")).body == b"direct"
        assert proxy.requests == []


def test_a_password_goes_to_its_own_server_only(server):
    with FeedServer() as other:
        server.serve("/moved", status=302, Location=other.serve("/feed"))
        get(server.serve("/feed", status=301, Location="/moved").replace("//", "//ana:secret@"))
        assert [request.headers["Authorization"] for request in server.requests] == [
            "Basic YW5hOnNlY3JldA=="
        ] * 2
        assert other.requests[0].headers["Authorization"] is None


def test_a_certificate_is_checked_against_the_name(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=feed.test -addext subjectAltName=DNS:feed.test"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    answer_dns(monkeypatch, "feed.test", ["127.0.0.1"], ["127.0.0.1"])
    with FeedServer(tls=tls) as server:
        by_address = server.serve("/feed", b"private")
        by_name = by_address.replace("127.0.0.1", "feed.test")
        with pytest.raises(RemoteError, match="certificate"):
            get(by_name)
        monkeypatch.setattr(client, "_ssl_context", lambda: ssl.create_default_context(cafile=certificate))
        assert get(by_name).body == b"private"
        with pytest.raises(RemoteError, match="certificate"):
            get(by_address)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"status": 302, "Location": "/feed"}, "more than 5 times"),
        ({"status": 302, "Location": "file:///feed.xml"}, "other than an http"),
        ({"status": 302, "Location": "http://127.0.0.1:99999/"}, "other than an http"),
        ({"status": 404}, "404 Not Found"),
        ({"body": b"short", "Content_Length": 99, "Connection": "close"}, "broke off"),
        ({"body": gzip.compress(b"feed")[:-6]}, "damaged gzip"),
        ({"body": b" " * (2**20 + 1)}, "TAMIZ_FEED_MEGABYTES"),
    ],
)
def test_a_bad_answer_is_named_without_the_url(server, answer, message):
    with pytest.raises(RemoteError, match=message) as raised:
        get(server.serve("/feed", **answer) + "?key=s3cret", feed_megabytes=1)
    assert "s3cret" not in str(raised.value)


def test_the_size_limit_holds_while_decompressing(server):
    assert get(server.serve("/small", gzip.compress(b"feed"), Content_Encoding="gzip")).body == b"feed"
    url = server.serve("/large", gzip.compress(bytes(40 * 2**20)), Content_Encoding="gzip")
    tracemalloc.start()
    with pytest.raises(RemoteError, match="over 1 MiB"):
        get(url, feed_megabytes=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * 2**20


def test_the_time_limit_is_for_the_whole_answer():
    with ThreadPoolExecutor() as pool, FeedServer() as server:
        visit = pool.submit(get, server.drip("/feed"), outbound_seconds=0.3)
        with pytest.raises(RemoteError, match=r"within 0\.3 seconds"):
            visit.result(timeout=120)
