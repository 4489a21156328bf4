"""What is unread, new and saved, for each reader."""

import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from app.jobs import maintenance
from tests import news
from tests.services import on_sqlite


@pytest.fixture
def ana(api):
    api.post(*news.stream(6))
    user = api.with_key("user", user="ana")
    user.profile("crops", description=news.TOPICS["wheat"])
    return user


def unread(user, **params):
    return {each["document"]["id"]: each["new"] for each in user.get("/inbox", limit=100, **params)["items"]}


def counts(user):
    return {each["profile"]: (each["unread"], each["new"]) for each in user.get("/inbox/counts")["items"]}


def mark(user, *ids, **marks):
    return user.call("POST", "/marks", {"documents": ids, "profile": "crops", **marks})


def test_the_inbox_puts_the_new_first_and_leaves_out_what_was_read(api, ana):
    assert unread(ana) == {f"wheat-{n}": False for n in range(6)}
    mark(ana, "wheat-0", "missing", read=True)
    ana.label("crops", {"wheat-1": True})
    api.post(*news.stream(2, start=6), news.story("wheat", 0, id="copy of a read one"))
    first = ana.get("/inbox", profile="crops", limit=2)
    assert {each["document"]["id"] for each in first["items"]} == {"wheat-6", "wheat-7"}
    assert (first["unread"], first["new"], first["more"], counts(ana)) == (6, 2, True, {"crops": (6, 2)})

    api.post(news.story("wheat", 8))
    ana.call("POST", "/inbox/visit", position=first["position"])
    assert counts(ana) == {"crops": (7, 1)}
    same = unread(ana, position=first["position"], last_visit=first["last_visit"])
    assert (len(same), sum(same.values())) == (6, 2)

    dismissed = ana.call("POST", "/inbox/dismiss", profile="crops", position=first["position"])
    assert (dismissed["documents"], unread(ana)) == (6, {"wheat-8": True})
    assert ana.stats("crops")["labels"] == {"relevant": 1, "irrelevant": 0}
    ana.call("DELETE", "/inbox/dismiss", read_at=dismissed["read_at"])
    assert counts(ana) == {"crops": (7, 1)}


def test_the_inbox_of_all_profiles_keeps_their_rules_and_leaves_out_reviews(ana):
    ana.profile("nothing", description=news.TOPICS["wheat"], rules={"must": ["zeppelin"]})
    ana.profile("papers", description=news.TOPICS["wheat"], review={})
    assert {id: count > 0 for id, (count, _) in counts(ana).items()} == {"crops": True, "nothing": False}


@on_sqlite
def test_each_reader_has_their_own_state_and_a_story_comes_once(api, ana):
    ben = api.with_key("user", user="ben")
    ana.call("PATCH", "/profiles/crops", {"members": ["ben"]})
    ben.profile("grain", rules={"always": "wheat OR rocket", "never": ["crater"]})
    mark(ana, "wheat-0", read=True)
    found = ben.get("/inbox", limit=100)["items"]
    ids = [each["document"]["id"] for each in found]
    assert "wheat-0" in ids
    assert len(ids) == len(set(ids)) < sum(unread for unread, _ in counts(ben).values())
    assert {(each["user"], each["profile"]) for each in found} == {("ana", "crops"), ("ben", "grain")}
    queue = ben.get("/profiles/grain/queue", passes=True, limit=100)["items"]
    assert unread(ben, profile="grain").keys() == {each["document"]["id"] for each in queue}


@on_sqlite
def test_a_group_shows_its_newest_and_held_back_shares_nothing_with_the_inbox(api, ana):
    api.post(news.story("wheat", 9), {"id": "update", "text": news.text("wheat", 9) + " later"})
    (entry,) = (each for each in ana.get("/inbox")["items"] if each["new"])
    (match,) = ana.get("/profiles/crops/matches", group=True, show="newest")["items"]
    assert [(each["document"]["id"], each["copies"]) for each in (entry, match)] == [
        ("update", ["wheat-9"])
    ] * 2
    held = ana.get("/profiles/crops/queue", order="held_back", passes=False, limit=100)["items"]
    assert len(held) == 30
    assert unread(ana).keys().isdisjoint(each["document"]["id"] for each in held)


@on_sqlite
def test_opening_teaches_only_when_asked_and_never_overrules_a_vote(ana):
    assert mark(ana, "wheat-0", opened=True)["labelled"] == []
    ana.call("PUT", "/profiles/crops/reader", {"opening_teaches": True})
    ana.label("crops", {"wheat-1": False})
    assert mark(ana, "wheat-1", "wheat-2", opened=True)["labelled"] == ["wheat-2"]
    found = ana.get("/profiles/crops/labels")["items"]
    assert [(each["relevant"], each["weight"]) for each in found] == [(False, 1), (True, 0.25)]
    assert "wheat-0" not in unread(ana)


def test_what_is_saved_outlasts_retention_and_rewriting_but_not_deletion(api, ana):
    mark(ana, "wheat-0", "wheat-1", "wheat-2", saved=True)
    mark(ana, "wheat-3", "wheat-4", read=True)
    api.post(news.story("wheat", 50, id="wheat-1"), news.story("wheat", 51, id="wheat-3"))
    api.post({"id": "wheat-4", "text": news.text("wheat", 4) + " corrected"})
    assert unread(ana).keys() & {"wheat-3", "wheat-4"} == {"wheat-3"}
    api.call("DELETE", "/documents/wheat-2")
    api.call("PATCH", "/streams/default", {"retention_days": 1e-9})
    maintenance.expire(api.database, api.settings)
    maintenance.nightly(api.database, api.settings)
    assert api.get("/stats")["documents"] == 0
    saved = {each["document"]["id"]: each["document"]["text"] for each in ana.get("/saved")["items"]}
    assert saved == {f"wheat-{n}": news.text("wheat", n) for n in (0, 1)}
    assert ana.get("/articles/wheat-0")["saved"]
    assert api.with_key("user", user="ben").status("GET", "/articles/wheat-0") == 404
    mark(ana, "wheat-0", saved=False)
    assert len(ana.get("/saved")["items"]) == 1


@on_sqlite
def test_a_saved_story_is_hidden_once_its_stream_is_no_longer_shared(api, ana):
    api.stream("own", members={"ana": "reader"})
    api.post(news.story("film", 0), stream="own")
    ana.call("POST", "/marks", {"documents": ["film-0"], "saved": True, "stream": "default/own"})
    assert len(ana.get("/saved")["items"]) == 1
    api.stream("own")
    assert ana.get("/saved")["items"] == []


def test_voting_and_undoing_after_a_start_over_loses_no_vote(ana):
    given = news.verdicts("wheat", news.stream(2))
    ana.label("crops", given)
    ana.call("POST", "/profiles/crops/start-over")
    for verdict in False, True, None, None:
        ana.label("crops", {"wheat-0": verdict, "film-0": verdict})
    assert ana.call("DELETE", "/profiles/crops/start-over") == {"labels": len(given)}
    assert {
        each["document"]: each["relevant"] for each in ana.get("/profiles/crops/labels")["items"]
    } == given


@on_sqlite
def test_precision_is_drawn_in_the_order_of_the_votes(api, ana):
    api.post(*(news.story("wheat", n) for n in range(10, 30)))
    for n in reversed(range(10, 30)):
        ana.label("crops", {f"wheat-{n}": n < 26})
    assert [point["value"] for point in ana.stats("crops")["precision_over_time"]] == [0.6, 1]


@on_sqlite
def test_deliveries_are_counted_whole_by_local_day_and_never_in_the_future(api):
    api.profile("all", rules={"always": "story"})
    dates = ["2026-03-01T23:30:00Z"] * 1100 + [(datetime.now(UTC) + timedelta(days=200)).isoformat()]
    api.post(*({"text": f"story {n}", "published": date} for n, date in enumerate(dates)))
    first, last = api.get("/profiles/all/stats", timezone="Europe/Madrid")["volume"]
    assert first == {"day": "2026-03-02", "delivered": 1100}
    assert last["day"] <= (datetime.now(UTC) + timedelta(days=1)).date().isoformat()
    assert api.status("GET", "/profiles/all/stats", timezone="../etc") == 422


@on_sqlite
def test_a_profile_made_after_its_documents_has_figures_and_a_sample(ana):
    sample = ana.get("/profiles/crops/queue", order="sample", limit=10)["items"]
    ana.label("crops", {each["document"]["id"]: False for each in sample})
    earlier = ana.get("/profiles/crops/stats", earlier=True)["earlier"]
    assert (earlier["documents"], earlier["passing"], earlier["missed"]["judged"]) == (36, 6, 10)


@on_sqlite
def test_matches_and_votes_can_be_downloaded(api, ana):
    api.post(news.story("wheat", 9, title="=SUM(A1)"))
    ana.label("crops", {"film-0": False})

    def rows(**params):
        content = ana.request("GET", "/profiles/crops/export", **params).content.decode("utf-8-sig")
        return [(row["id"], row["title"], row["relevant"]) for row in csv.DictReader(io.StringIO(content))]

    assert (rows(), rows(list="labels")) == ([("wheat-9", "'=SUM(A1)", "")], [("film-0", "", "no")])
