from datetime import UTC, datetime, timedelta

import pytest

from tests import news
from tests.news import PROBES
from tests.services import on_sqlite


def test_put_replaces_settings_and_keeps_labels(taught):
    taught.profile("rates", description="bank", goal={"recall": 0.9})
    patched = taught.call("PATCH", "/profiles/rates", {"examples": ["bonds"], "goal": None})
    assert (patched["description"], patched["examples"], patched["goal"]) == ("bank", ["bonds"], "balanced")
    assert taught.call("PUT", "/profiles/rates", patched) == patched == taught.get("/profiles/rates")
    assert taught.call("PUT", "/profiles/rates", b"")["description"] is None
    assert len(taught.get("/profiles/rates/labels")["items"]) == 3


def test_a_profile_made_again_starts_empty(taught):
    taught.post(news.story("rates", 50))
    taught.call("DELETE", "/profiles/rates")
    assert taught.post(news.story("rates", 50))[0]["matches"] == []
    taught.profile("rates")
    assert (taught.matched("rates"), taught.stats("rates")["labels"]["relevant"]) == ([], 0)


@on_sqlite
def test_bad_settings_name_their_field(api):
    for settings, field in [
        ({"model": "magic"}, "model"),
        ({"goal": {"precision": 2}}, "goal.precision"),
        ({"goal": {"precision": 0.5, "recall": 0.5}}, "goal"),
        ({"rules": {"must": ["!!"]}}, "rules.must.0"),
        ({"schedule": {"kind": "rbf"}}, "schedule"),
        ({"descripton": "typo"}, "descripton"),
    ]:
        response = api.request("PUT", "/profiles/x", settings)
        assert (response.status_code, response.json()["field"]) == (422, field)
    assert api.get("/profiles")["items"] == []


def test_with_nothing_to_go_on_a_profile_delivers_nothing_and_says_why(stocked):
    stocked.profile("blank", description="the and of")
    stocked.label("blank", {"film-0": False})
    assert not any(stocked.delivers("blank", *PROBES))
    stats = stocked.stats("blank")
    assert not stats["ready"]
    assert "description" in stats["note"]


@on_sqlite
def test_examples_work_on_an_empty_stream(api):
    examples = [news.text("rates", number) for number in range(3)]
    api.profile("rates", examples=examples)
    assert api.delivers("rates", f"{examples[0]} today", "The striker scored twice in the derby") == [
        True,
        False,
    ]


@on_sqlite
def test_one_common_word_does_not_match_a_description(api):
    api.profile("rates", description="news about central banks and interest rates")
    assert api.delivers("rates", "Central banks raise interest rates", "Good news for the football club") == [
        True,
        False,
    ]


def test_chinese_needs_no_setting(api):
    api.post({"id": "cut", "text": "央行宣布下调利率"})
    api.profile("rates")
    api.label("rates", {"cut": True})
    close, far = api.scores("rates", "央行下调利率了", "球队赢得比赛")
    assert close > far


@on_sqlite
def test_a_no_lowers_the_score_even_of_what_was_certain(taught):
    taught.post({"id": "short", "title": "Bank cuts"})
    for id in "rates-0", "short":
        document = {name: taught.document(id)[name] for name in ("title", "text")}
        (before,) = taught.scores("rates", document)
        taught.label("rates", {id: False})
        assert taught.scores("rates", document)[0] < before


@on_sqlite
def test_many_negatives_do_not_silence_a_profile(taught):
    others = [story for story in news.stream(60, start=20) if not story["id"].startswith("rates")]
    taught.post(*others)
    taught.label("rates", news.verdicts("rates", others))
    assert taught.delivers("rates", f"{news.text('rates', 0)} today") == [True]


def test_feedback_names_what_is_unknown_and_the_last_word_wins(taught):
    for profile, document, field in ("nobody", "rates-0", "profile"), ("rates", "nothing", "document"):
        response = taught.request(
            "POST", "/feedback", {"profile": profile, "document": document, "relevant": True}
        )
        assert (response.status_code, response.json()["field"]) == (404, field)
        assert {"profile": profile, "document": document}[field] in response.json()["detail"]
    word = {"profile": "rates", "document": "film-0"}
    batch = [
        word | {"relevant": True},
        word,
        word | {"relevant": True, "document": "?"},
        word | {"relevant": False},
    ]
    results = taught.call("POST", "/feedback/batch", {"feedback": batch})["results"]
    assert [result["error"]["status"] if "error" in result else result["relevant"] for result in results] == [
        False,
        422,
        404,
        False,
    ]
    assert taught.stats("rates")["labels"] == {"relevant": 3, "irrelevant": 1}


@pytest.mark.parametrize(
    ("rules", "passing"),
    [
        ({"must": ["Federal Reserve"]}, ["fed"]),
        ({"never": ["federal-reserve"]}, ["plain", "chinese"]),
        ({"never": ["reserv", "利率"]}, ["plain", "fed"]),
        ({"allow_sources": ["WIRE"]}, ["plain"]),
        ({"block_sources": ["wire"]}, ["fed", "chinese"]),
    ],
)
@on_sqlite
def test_a_rule_beats_the_model(taught, rules, passing):
    text = news.text("rates", 0)
    posted = [
        {"id": "plain", "text": text, "source": "wire"},
        {"id": "fed", "text": f"{text}, says the federal  reserve.", "source": "blog"},
        {"id": "chinese", "text": f"{text} 下调利率了"},
    ]
    taught.profile("rates", rules=rules)
    assert [result["id"] for result in taught.post(*posted) if result["matches"]] == passing
    assert taught.delivers("rates", *posted) == [document["id"] in passing for document in posted]
    queued = {item["document"]["id"] for item in taught.get("/profiles/rates/queue", limit=200)["items"]}
    assert queued & {"plain", "fed", "chinese"} == set(passing)
    held = next(document["id"] for document in posted if document["id"] not in passing)
    assert taught.call("POST", "/profiles/rates/reasons", {"document": held})["rule"].startswith(*rules)


def test_starting_over_sets_labels_aside_until_it_is_undone(taught):
    before = taught.scores("rates", *PROBES)
    assert taught.call("POST", "/profiles/rates/start-over") == {"labels": 3}
    taught.label("rates", {f"wheat-{number}": True for number in range(3)})
    assert taught.delivers("rates", *PROBES[:2]) == [False, True]
    assert taught.stats("rates")["set_aside"] == 3
    taught.label("rates", {f"wheat-{number}": None for number in range(3)})
    assert taught.call("DELETE", "/profiles/rates/start-over") == {"labels": 3}
    assert taught.scores("rates", *PROBES) == pytest.approx(before, abs=1e-3)


def test_a_half_life_fades_old_labels(stocked):
    long_ago = (datetime.now(UTC) - timedelta(days=300)).isoformat()
    for name, half_life_days in ("steady", None), ("fading", 30):
        stocked.profile(name, half_life_days=half_life_days)
        old = [
            {"profile": name, "document": f"rates-{n}", "relevant": True, "given_at": long_ago}
            for n in range(5)
        ]
        stocked.call("POST", "/feedback/batch", {"feedback": old})
        stocked.label(name, {f"wheat-{number}": True for number in range(5)})
    assert stocked.delivers("steady", *PROBES[:2]) == [True, True]
    assert stocked.delivers("fading", *PROBES[:2]) == [False, True]


@on_sqlite
def test_a_goal_moves_the_threshold(taught):
    probes, delivered = [story["text"] for story in news.stream(20, start=50)], []
    for per_day in 5, 60:
        taught.profile("rates", goal={"per_day": per_day})
        delivered.append(sum(taught.delivers("rates", *probes)))
    assert delivered[0] < 20 < delivered[1]
