import threading
import time
from datetime import datetime
from urllib.parse import quote

import pytest

from app.storage.sources import sources
from tests.feed_server import rss
from tests.services import wait_until
from tests.sources.feeds import add, poll, stored

RATES = {"id": "1", "title": "Bank cuts rates", "text": "The central bank cut interest rates again."}
WHEAT = {"id": "2", "title": "Wheat harvest", "text": "Farmers expect a record crop."}


def wait_of(source):
    due, attempted = (datetime.fromisoformat(source[name]) for name in ("due_at", "attempted_at"))
    return (due - attempted).total_seconds()


def test_entries_reach_profiles_once(api, server):
    api.profile("rates", examples=[RATES["text"]])
    id = add(api, server.publish("/feed", [RATES]), every_minutes=10)
    poll(api)
    poll(api)
    source = api.get(f"/sources/{id}")
    assert (source["state"], source["name"], source["documents"]) == ("ok", "Local news", 1)
    assert wait_of(source) == pytest.approx(600, abs=1)
    assert len(server.requests) == 1
    (match,) = api.get("/profiles/rates/matches")["items"]
    assert (match["document"]["title"], match["document"]["source"]) == (RATES["title"], "Local news")

    assert poll(api, id)["succeeded_at"] > source["succeeded_at"]
    assert server.requests[1].headers["If-None-Match"]
    server.publish("/feed", [WHEAT, RATES], title="Renamed")
    assert poll(api, id)["documents"] == api.get("/stats")["arrivals"] == 2

    api.call("DELETE", f"/documents/{quote(match['document']['id'])}")
    server.publish("/feed", [WHEAT, RATES])
    poll(api, id)
    assert api.get("/stats")["documents"] == 1, "the deleted entry came back"


def test_a_feed_that_moves_or_is_added_again_brings_nothing_twice(api, server):
    url = server.publish("/feed", [RATES])
    poll(api, id := add(api, url))
    assert api.request("POST", "/sources", {"url": url}).status_code == 409
    api.call("DELETE", f"/sources/{id}")
    poll(api, add(api, url))
    api.call("PATCH", f"/sources/{id}", {"url": server.publish("/moved", [WHEAT, RATES])})
    poll(api)
    assert api.get("/stats")["arrivals"] == 2


def test_failures_are_shown_and_backed_off(api, server):
    id = add(api, server.serve("/feed", status=500))
    first, second = poll(api, id), poll(api, id)
    assert (second["state"], second["failures"], second["succeeded_at"]) == ("failing", 2, None)
    assert "500" in second["error"]
    assert 50 < wait_of(first) <= 60 < 100 < wait_of(second) <= 120
    server.serve("/feed", status=429, Retry_After=3000)
    assert wait_of(poll(api, id)) == pytest.approx(3000)
    server.serve("/feed", status=410)
    assert poll(api, id)["state"] == "paused"
    server.publish("/feed", [RATES])
    assert poll(api, id).items() >= {"state": "ok", "failures": 0, "error": None}.items()

    api.call("PATCH", f"/sources/{id}", {"paused": True, "every_minutes": 5})
    poll(api)
    assert len(server.requests) == 5


def test_a_page_leads_to_its_feed(api, server):
    url = server.publish("/feed", [RATES])
    page = b'<!doctype html><html><head><link rel="alternate" type="application/rss+xml" href="/feed"></head>'
    assert poll(api, add(api, server.serve("/", page))).items() >= {"url": url, "documents": 1}.items()
    assert "already" in poll(api, add(api, server.serve("/about", page)))["error"]
    assert (
        "not an RSS, Atom or JSON feed" in poll(api, add(api, server.serve("/plain", b"<p>Hello")))["error"]
    )


def test_a_feed_added_later_does_not_wait_for_a_slow_one(api, server):
    slow = add(api, server.drip("/slow"))
    round = threading.Thread(target=poll, args=[api])
    round.start()
    wait_until(lambda: server.requests)
    quick = add(api, server.serve("/quick", rss([RATES])))
    wait_until(lambda: api.get(f"/sources/{quick}")["state"] == "ok")
    poll(api)
    assert api.get(f"/sources/{slow}")["state"] == "new"
    assert len(server.received("/slow")) == 1, "a second worker took a feed that was in hand"
    server.closing.set()
    round.join()


def test_a_dead_workers_feed_passes_on_and_its_late_word_is_dropped(api, server):
    id, database = add(api, server.publish("/feed", [RATES])), api.database
    with database.write() as connection:
        (abandoned,) = sources.lease(connection, 1, 0.1)
    time.sleep(0.1)
    poll(api)
    with database.write() as connection:
        sources.release(connection, abandoned, failures=1)
    assert api.get(f"/sources/{id}")["state"] == "ok"


def test_a_feed_goes_on_when_the_clock_is_set_back(api, server, move_clock):
    add(api, server.publish("/feed", [RATES]), every_minutes=10)
    for seconds, requests in (0, 1), (-3600, 2), (300, 2), (301, 3):
        move_clock(seconds)
        poll(api)
        assert len(server.requests) == requests


def test_only_an_admin_adds_urls_or_sees_them_whole(api, server):
    url = server.serve("/s3cret", status=401).replace("//", "//s3cret:s3cret@") + "?key=s3cret"
    id = add(api, url)
    assert poll(api, id)["url"] == url
    user = api.with_key("user", "ingest", user="ana")
    assert "s3cret" not in user.request("GET", "/sources").text + user.request("GET", f"/sources/{id}").text
    changes = [("POST", ""), ("POST", "/opml"), ("GET", "/opml"), ("POST", "/miniflux")]
    changes += [("PATCH", f"/{id}"), ("DELETE", f"/{id}"), ("POST", f"/{id}/refresh")]
    assert {user.request(method, f"/sources{path}").status_code for method, path in changes} == {403}
    for method, path in ("POST", "/sources"), ("PATCH", f"/sources/{id}"):
        for refused in "http://127.0.0.2/", "file:///feed.xml", "127.0.0.2/feed", "news":
            problem = api.request(method, path, {"url": refused}).json()
            assert (problem["status"], problem["field"]) == (422, "url")


def test_a_reply_that_is_cut_short_fails_and_costs_no_text(api, server):
    body = rss([RATES, WHEAT])
    id = add(api, server.serve("/feed", body[: body.index(b"record")], ETag='"1"'))
    source = poll(api, id)
    assert (source["state"], source["documents"], "cut short" in source["error"]) == ("failing", 1, True)
    server.serve("/feed", body)
    assert poll(api, id)["state"] == "ok"
    assert server.requests[1].headers["If-None-Match"] is None
    assert stored(api, id) == {item["title"]: item["text"] for item in (RATES, WHEAT)}


def test_only_permanent_redirects_to_a_feed_are_remembered(api, server):
    def with_login(url):
        return url.replace("//", "//ana:pw@")

    middle = server.serve("/middle", status=302, Location=server.publish("/feed", [RATES]))
    id = add(api, with_login(server.serve("/old", status=301, Location=middle)))
    assert poll(api, id)["url"] == with_login(middle)
    server.serve("/middle", status=301, Location=server.serve("/parked", b"<html>For sale"))
    assert poll(api, id).items() >= {"url": with_login(middle), "state": "failing"}.items()
    server.serve("/middle", status=308, Location="/feed")
    assert poll(api, id).items() >= {"url": with_login(f"{server.url}/feed"), "documents": 1}.items()


def test_a_feed_under_two_addresses_brings_each_entry_once_to_a_stream(api, server):
    def publish(*items):
        return [server.publish(path, items) for path in ("/a", "/b")]

    ids = [add(api, url) for url in publish(RATES)]
    api.call("PUT", "/streams/own", {})
    api.call("POST", "/sources", {"url": f"{server.url}/a"}, stream="own")
    poll(api)
    assert api.get("/stats")["arrivals"] == api.get("/stats", stream="own")["arrivals"] == 1
    publish(WHEAT, RATES | {"title": "Bank cuts rates again"})
    assert {poll(api, id)["state"] for id in ids} == {"ok"}
    assert api.get("/stats").items() >= {"documents": 2, "arrivals": 3}.items()
    assert poll(api, add(api, server.publish("/section", [WHEAT], title="Farming")))["documents"] == 1


def test_an_http_only_site_is_found_without_a_scheme(api, server):
    server.serve("/", b'<html><a href="/feeds">RSS</a>')
    server.serve("/feeds", b'<html><a href="/gone.rss">Old</a> <a href="/all.rss">All</a>')
    url, typed = server.publish("/all.rss", [RATES]), server.url.removeprefix("http://")
    assert poll(api, add(api, typed)).items() >= {"url": url, "documents": 1}.items()
    server.requests.clear()
    for never_in_the_clear in f"ana:pw@{typed}/all.rss", f"https://{typed}/feeds":
        assert poll(api, add(api, never_in_the_clear))["state"] == "failing"
    assert not server.requests
