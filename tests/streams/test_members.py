"""Profiles that several people share."""

import pytest

from tests import news
from tests.news import PROBES
from tests.services import on_sqlite


@pytest.fixture
def team(api, ana):
    ana.stream("news")
    ana.post(*news.stream(6), stream="news")
    ana.profile("rates", stream="news", description="interest rates", members=["bo", "cy", "di"])
    return {"ana": ana} | {name: api.with_key("user", user=name) for name in ("bo", "cy", "di")}


def test_the_majority_teaches_a_tie_does_not_and_the_owner_settles_it(team, ana):
    ana.profile("alone", stream="news", description="interest rates")
    for name, relevant, weight, teaches in [
        ("bo", True, 1, True),
        ("cy", False, 1, None),
        ("di", False, 1, False),
        ("ana", True, 0.1, False),
        ("ana", True, 1, True),
        ("ana", None, 1, False),
        ("di", None, 1, None),
        ("cy", False, 0.5, True),
    ]:
        team[name].label("rates", {"film-0": relevant}, user="ana", weight=weight)
        ana.label("alone", {"film-0": teaches})
        assert ana.scores("rates", *PROBES) == pytest.approx(ana.scores("alone", *PROBES), abs=1e-3), name
    ana.call("POST", "/profiles/rates/start-over")
    assert ana.stats("rates")["labels"] == {"relevant": 0, "irrelevant": 0}
    ana.call("DELETE", "/profiles/rates/start-over")
    assert ana.stats("rates")["labels"] == {"relevant": 1, "irrelevant": 0}


def test_each_label_says_who_gave_it_and_a_tie_waits_in_the_others_queues(api, team, ana):
    team["bo"].label("rates", {"rates-0": True, "rates-1": True}, user="ana", note="on topic")
    api.label("rates", {"rates-0": False}, user="ana", by="cy")
    page = team["di"].get("/profiles/rates/labels", user="ana", limit=1)
    found = [(each["by"], each["note"], each["teaches"]) for each in page["items"]]
    assert (found, page["more"]) == ([("bo", "on topic", False), ("cy", None, False)], True)

    def queue(name):
        items = team[name].get("/profiles/rates/queue", user="ana", limit=100)["items"]
        return {item["document"]["id"]: item["labels"] for item in items}

    assert queue("ana")["rates-0"] == {"bo": True, "cy": False}
    assert not {"rates-0", "rates-1"} & queue("bo").keys()
    forged = {"profile": "rates", "document": "film-0", "relevant": True, "by": "ana"}
    assert team["bo"].status("POST", "/feedback", forged, user="ana") == 403


@on_sqlite
def test_a_lighter_label_moves_the_scores_less(team, ana):
    scores = []
    for weight in 0.05, 1:
        ana.label("rates", {"film-0": True}, weight=weight)
        scores += ana.scores("rates", news.text("film", 0))
    assert scores[0] < scores[1]


def test_a_member_reads_and_labels_and_changes_nothing(api, team, ana):
    bo = team["bo"]
    assert bo.get("/profiles/rates", user="ana")["stream"] == "ana/news"
    assert [each["id"] for each in bo.get("/profiles", shared=True)["items"]] == ["rates"]
    assert bo.get("/profiles")["items"] == []
    for method, path, body in [
        ("PUT", "/profiles/rates", {}),
        ("PATCH", "/profiles/rates", {"members": []}),
        ("DELETE", "/profiles/rates", None),
        ("POST", "/profiles/rates/rename", {"id": "mine"}),
        ("POST", "/profiles/rates/start-over", None),
        ("POST", "/profiles/rates/rollback", None),
        ("POST", "/jobs", {"kind": "rbf", "profile": "rates"}),
        ("DELETE", "/users/ana", None),
    ]:
        assert bo.status(method, path, body, user="ana") == 403, path
    link = bo.call("POST", "/profiles/rates/feeds", user="ana")["url"]
    ana.call("PATCH", "/profiles/rates", {"members": ["cy"]})
    assert (bo.status("GET", "/profiles/rates/queue", user="ana"), api.http.get(link).status_code) == (
        403,
        404,
    )


@on_sqlite
def test_a_reader_cannot_pass_a_stream_on_through_a_profile(ana, bo):
    ana.stream("news", members={"bo": "reader"})
    assert bo.status("PUT", "/profiles/all", {"stream": "ana/news", "members": ["cy"]}) == 422
    assert bo.profile("all", stream="ana/news", members=["ana"])["members"] == ["ana"]


def test_a_renamed_profile_keeps_its_labels_and_links(api, team, ana):
    ana.label("rates", {"rates-0": True})
    link, scores = ana.call("POST", "/profiles/rates/feeds")["url"], ana.scores("rates", *PROBES)
    ana.profile("taken")
    assert ana.status("POST", "/profiles/rates/rename", {"id": "taken"}) == 409
    ana.call("POST", "/profiles/rates/rename", {"id": "banks"})
    assert (ana.status("GET", "/profiles/rates"), ana.scores("banks", *PROBES)) == (404, scores)
    assert ana.post(news.story("rates", 0, id="again"), stream="news")[0]["matches"][0]["profile"] == "banks"
    assert "banks · Tamiz" in api.http.get(link).text


@on_sqlite
@pytest.mark.parametrize(
    ("path", "change"),
    [("/profiles/rates", {"description": "bonds"}), ("/streams/news", {"retention_days": 9})],
)
def test_if_match_keeps_an_update_from_undoing_another(team, ana, path, change):
    def update(method, etag):
        return ana.http.request(
            method, f"/v1{path}", json=change, headers=ana.headers | {"If-Match": etag}
        ).status_code

    etag = ana.request("GET", path).headers["ETag"]
    ana.label("rates", {"rates-0": True})
    assert [update("PATCH", etag), update("PATCH", etag), update("PUT", etag)] == [200, 412, 412]
    assert update("PUT", ana.get(path)["etag"]) == 200
