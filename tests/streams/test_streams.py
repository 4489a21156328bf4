"""Making and sharing streams, their quotas, and lists across them."""

import json

import pytest

from app.connectors.feeds import polling
from app.connectors.webhooks import sending
from app.services import upsert
from app.storage import matches
from tests import news
from tests.feed_server import LOOPBACK
from tests.services import on_sqlite

WHEAT = [news.text("wheat", number) for number in range(3)]


def test_ids_and_near_copies_are_each_streams_own(api, ana, bo):
    for user, topic in (ana, "wheat"), (bo, "film"):
        assert user.stream("news")["role"] == "owner"
        results = user.post(
            {"id": "1", "text": news.text(topic, 0)}, {"id": topic, "text": news.STORY}, stream="news"
        )
        assert [(result["status"], result["duplicate_of"]) for result in results] == [("new", None)] * 2
    assert ana.document("1", stream="news")["text"] == news.text("wheat", 0)
    assert ana.status("GET", "/terms/premiere", stream="news") == ana.status("GET", "/documents/1") == 404
    assert api.document("1", stream="bo/news") == api.document("1", stream="news", user="bo")
    assert [(user["user"], user["streams"]) for user in api.get("/users")["items"]] == [
        ("ana", 1),
        ("bo", 1),
        ("default", 0),
    ]


def test_a_member_who_is_removed_loses_everything_until_added_again(api, ana, bo):
    ana.stream("news", members={"bo": "reader"})
    bo.profile("wheat", stream="ana/news", examples=WHEAT)
    ana.profile("shared", stream="news", members=["bo"])
    link = bo.call("POST", "/profiles/wheat/feeds")["url"]
    ana.post(news.story("wheat", 0), stream="news")
    bo.label("wheat", {"wheat-0": True})

    ana.call("PATCH", "/streams/news", {"members": None})
    assert api.post(news.story("wheat", 1), stream="ana/news")[0]["matches"] == []
    assert bo.status("GET", "/profiles/wheat/queue") == api.http.get(link).status_code == 404
    assert bo.get("/matches")["items"] == bo.get("/profiles", shared=True)["items"] == []

    ana.call("PATCH", "/streams/news", {"members": {"bo": "reader"}})
    assert bo.stats("wheat")["labels"]["relevant"] == 1
    assert bo.matched("wheat") == ["wheat-0"]
    assert api.http.get(link).is_success


@on_sqlite
def test_a_member_can_leave_a_profile_or_a_stream(api, ana, bo):
    ana.stream("news", members={"bo": "reader"})
    ana.profile("shared", stream="news", members=["bo"])
    bo.profile("wheat", stream="ana/news")
    confined = api.with_key("user", user="bo", stream="ana/news")
    link = bo.call("POST", "/profiles/shared/feeds", user="ana")["url"]
    assert ana.status("POST", "/profiles/shared/leave") == ana.status("POST", "/streams/news/leave") == 409

    bo.call("POST", "/profiles/shared/leave", user="ana")
    assert (ana.get("/profiles/shared")["members"], api.http.get(link).status_code) == ([], 404)

    bo.call("POST", "/streams/ana/news/leave")
    assert ana.get("/streams/news")["members"] == {}
    assert "no longer a member" in confined.request("GET", "/stats").text
    assert "suspended" in bo.request("PUT", "/profiles/wheat", {}).text
    bo.call("DELETE", "/profiles/wheat")
    assert bo.profile("wheat")["stream"] == "default"


@on_sqlite
def test_quotas_of_streams_sources_and_bytes(open_api):
    api = open_api(user_streams=2, user_sources=1, user_megabytes=0.01, allowed_networks=LOOPBACK)
    ana = api.with_key("user", user="ana")
    assert [ana.status("PUT", f"/streams/{id}") for id in "abac"] == [200, 200, 200, 409]
    assert [ana.status("POST", "/sources", {"url": "http://127.0.0.1:9/"}, stream=id) for id in "ab"] == [
        201,
        409,
    ]
    long = {"id": "long", "text": "wheat " * 1000}
    assert [ana.status("POST", "/documents", long, stream=id) for id in "aab"] == [200, 200, 409]
    assert ana.get("/streams/b")["documents"] == 0
    ana.call("DELETE", "/documents/long", stream="a")
    assert (ana.get("/streams/a")["bytes"], ana.status("POST", "/documents", long, stream="b")) == (0, 200)
    api.stream("large")
    assert len(api.post(*news.stream(20), stream="large")) == 120


def test_a_users_feed_fills_their_own_stream_alone(open_api, server):
    api = open_api(allowed_networks=LOOPBACK)
    url = server.publish("/feed", [{"id": "1", "title": "Wheat harvest begins"}])
    for name in "ana", "bo":
        user = api.with_key("user", user=name)
        user.stream("news")
        user.call("POST", "/sources", {"url": url}, stream="news")
    polling.poll(api.database, api.settings)
    assert [stream["documents"] for stream in api.get("/streams", everyone=True)["items"]] == [0, 1, 1]


@pytest.fixture
def delivered(open_api):
    """Two of ana's profiles on her stream, and one each of hers and bo's on `default`."""
    api = open_api(allowed_networks=LOOPBACK)
    ana = api.with_key("user", user="ana")
    ana.stream("news")
    for user, id, stream in (
        ("ana", "a", "news"),
        ("ana", "b", "news"),
        ("ana", "c", "default"),
        ("bo", "d", "default"),
    ):
        api.profile(id, user=user, stream=stream, examples=WHEAT)
    for number, stream in enumerate(["ana/news", "default", "ana/news"]):
        api.post(news.story("wheat", number), "A film festival opens", stream=stream)
    return api, ana


ANAS = [("a", "wheat-0"), ("b", "wheat-0"), ("c", "wheat-1"), ("a", "wheat-2"), ("b", "wheat-2")]


def pairs(found):
    return [(match["profile"], match["document"]["id"]) for match in found]


def test_one_list_has_the_matches_of_a_user_or_a_stream(delivered):
    api, ana = delivered
    whole = ana.get("/matches")
    assert pairs(whole["items"]) == ANAS
    for at, match in enumerate(whole["items"]):
        assert pairs(ana.get("/matches", after=match["cursor"], limit=2)["items"]) == ANAS[at + 1 : at + 3]
    assert pairs(ana.get("/matches", stream="default")["items"]) == [("c", "wheat-1")]
    assert pairs(api.get("/matches", stream="default")["items"]) == [("c", "wheat-1"), ("d", "wheat-1")]
    # Enough to seal a block, which is read in another way.
    api.post(
        news.story("wheat", 0, id="late"), *(f"film {n}" for n in range(matches.BLOCK)), stream="ana/news"
    )
    assert pairs(ana.get("/matches", after=whole["cursor"])["items"]) == [("a", "late"), ("b", "late")]


def test_one_webhook_has_them_too(delivered, server):
    api, ana = delivered
    api.call("POST", "/webhooks", {"url": server.serve("/ana"), "after": "0"}, user="ana")
    api.call("POST", "/webhooks", {"url": server.serve("/new")}, stream="default")
    assert [hook["backlog"] for hook in ana.get("/webhooks")["items"]] == [5]
    api.post(news.story("wheat", 0))
    sending.send(api.database, api.settings)
    sent = {
        path: pairs(json.loads(each.body)["data"] for each in server.received(path))
        for path in ("/ana", "/new")
    }
    assert sent == {"/ana": [*ANAS, ("c", "wheat-0")], "/new": [("c", "wheat-0"), ("d", "wheat-0")]}
    assert len({request.headers["webhook-id"] for request in server.requests}) == 8


@pytest.mark.parametrize("overtaken", [False, True])
def test_a_profile_made_while_a_batch_is_judged_holds_nothing_back_unjudged(
    overtaken, api, open_api, monkeypatch
):
    replica, judged_of = open_api(), upsert.Judged.of

    def make_profile_meanwhile(*arguments):
        monkeypatch.undo()
        replica.profile("wheat", examples=WHEAT)
        if overtaken:
            replica.post(news.story("wheat", 1))
        return judged_of(*arguments)

    monkeypatch.setattr(upsert.Judged, "of", make_profile_meanwhile)
    api.post(news.story("wheat", 0))
    stats = api.stats("wheat")
    assert stats["seen"] == stats["delivered"] == 2 * overtaken
    assert api.call("POST", "/profiles/wheat/reasons", {"document": "wheat-0"})["delivered"] is not False


@on_sqlite
def test_an_unknown_parameter_is_refused_and_any_list_can_be_paged(api):
    problem = api.request("POST", "/documents", {"text": "private"}, steam="mine").json()
    assert (problem["status"], problem["field"], api.get("/stats")["documents"]) == (422, "steam", 0)
    api.with_key("ingest")
    first = api.get("/keys", limit=1, user="default")
    assert first["items"] + api.get("/keys", after=first["cursor"])["items"] == api.get("/keys")["items"]
