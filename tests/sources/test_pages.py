import time

import pytest

from app.connectors.feeds import pages
from tests.feed_server import FeedServer
from tests.sources.feeds import add, poll, stored

STORY = "The harbour will be dredged in spring, so that larger ferries can dock at low tide."
PAGE = f"""<html><body><nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>
<article><p>{STORY}</p></article><footer>All rights reserved</footer></body></html>""".encode()


@pytest.fixture(autouse=True)
def _short_delay(monkeypatch):
    monkeypatch.setattr(pages, "DELAY_SECONDS", 0.01)


def publish(server, **links):
    return server.publish(
        "/feed", [{"id": url, "title": name, "text": "More", "url": url} for name, url in links.items()]
    )


def test_pages_are_read_where_robots_and_the_guard_allow(api, server):
    server.serve("/robots.txt", b"User-agent: tamiz\nDisallow: /private")
    with FeedServer("127.0.0.2") as inner:
        links = {
            "open": server.serve("/open", PAGE, Content_Type="text/html"),
            "private": server.serve("/private", PAGE),
            "to private": server.serve("/short", status=302, Location="/private"),
            "inner": inner.serve("/page", PAGE),
            "to inner": server.serve("/out", status=302, Location=f"{inner.url}/page"),
            "sound": server.serve("/sound", PAGE, Content_Type="audio/mpeg"),
        }
        id = add(api, publish(server, **links).replace("//", "//ana:pw@"), fetch_pages=True)
        source = poll(api, id)
        assert not inner.requests
    assert stored(api, id) == dict.fromkeys(links, "More") | {"open": STORY}
    assert (source["state"], source["warning"][:6]) == ("ok", "5 of t")
    assert not server.received("/private")
    assert server.received("/open")[0].headers["Authorization"] is None

    server.serve("/open", status=500)
    publish(server, opened=links["open"])
    poll(api, id)
    assert stored(api, id)["opened"] == STORY
    publish(server, opened=links["open"], sound=links["sound"])
    poll(api, id)
    assert (len(server.received("/open")), len(server.received("/sound"))) == (2, 1)


def test_pages_are_spaced_out_and_those_left_wait_for_the_next_poll(api, server, monkeypatch):
    monkeypatch.setattr(pages, "MAX_SECONDS_PER_POLL", 5)
    server.serve("/robots.txt", b"User-agent: *\nCrawl-delay: 6")
    id = add(
        api, publish(server, **{name: server.serve(f"/{name}", PAGE) for name in "abc"}), fetch_pages=True
    )
    assert poll(api, id)["documents"] == 1
    server.serve("/robots.txt", b"User-agent: *\nCrawl-delay: 0.2")
    start = time.monotonic()
    assert poll(api, id).items() >= {"documents": 3, "warning": None}.items()
    assert time.monotonic() - start >= 0.2
    assert stored(api, id) == dict.fromkeys("abc", STORY)


def test_pages_are_left_alone_unless_asked_for_or_if_the_site_is_busy(api, server):
    id = add(api, publish(server, a=server.serve("/a", PAGE)))
    poll(api)
    api.call("PATCH", f"/sources/{id}", {"fetch_pages": True})
    publish(server, c=server.serve("/c", PAGE), b=server.serve("/b", status=429))
    assert "429" in poll(api, id)["warning"]
    assert [request.path for request in server.requests] == ["/feed", "/feed", "/robots.txt", "/b"]
