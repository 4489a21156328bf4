import pytest

from tests import news


def queued(api, **params):
    return [item["document"]["id"] for item in api.get("/profiles/rates/queue", **params)["items"]]


def test_the_queue_ranks_unlabelled_documents(taught):
    queue = taught.get("/profiles/rates/queue", limit=17)
    assert queue["considered"] == 117
    assert {item["document"]["id"] for item in queue["items"]} == {f"rates-{n}" for n in range(3, 20)}
    assert queued(taught, limit=3, after=queue["cursor"]) == queued(taught, limit=20)[17:]
    threshold = taught.stats("rates")["threshold"]
    everything = [item["score"] for item in taught.get("/profiles/rates/queue", limit=200)["items"]]
    neighbours = min(s for s in everything if s >= threshold), max(s for s in everything if s < threshold)
    assert taught.get("/profiles/rates/queue", order="uncertain")["items"][0]["score"] in neighbours


def test_the_queue_follows_new_documents_and_a_new_space(taught):
    queued(taught)
    taught.post(*news.stream(20, start=20))
    taught.settle()
    items = taught.get("/profiles/rates/queue", limit=300)["items"]
    expected = taught.scores("rates", *(item["document"]["text"] for item in items))
    assert (len(items), [item["score"] for item in items]) == (237, pytest.approx(expected, abs=1e-4))


def test_the_queue_filters_by_source_and_date(taught):
    taught.post(
        news.story("rates", 50, source="wire", published="2001-01-01"), news.story("film", 50, source="wire")
    )
    assert queued(taught, source="wire") == ["rates-50", "film-50"]
    assert queued(taught, source="wire", since="2002-01-01") == ["film-50"]


def test_a_new_profile_holds_back_what_its_rules_and_threshold_would(taught):
    taught.profile("rates", rules={"never": ["inflation"]})
    stories = {story["id"]: story for story in news.stream(20)[18:]}
    passing = {
        id for id, yes in zip(stories, taught.delivers("rates", *stories.values()), strict=True) if yes
    }
    held_back = set(queued(taught, order="held_back", limit=200))
    assert held_back & stories.keys() == stories.keys() - passing
    assert passing
    assert any(id.startswith("rates") for id in held_back)


def test_reasons_name_terms_and_examples(taught):
    taught.label("rates", {f"film-{number}": False for number in range(3)})
    mixed = {"text": f"{news.text('rates', 0)} Cinema premiere festival"}
    reasons = taught.call("POST", "/profiles/rates/reasons", {"document": mixed})
    assert reasons["score"] == pytest.approx(taught.scores("rates", mixed)[0], abs=1e-4)
    assert reasons["terms_for"][0]["term"] in news.text("rates", 0).split()
    assert "cinema" in [term["term"] for term in reasons["terms_against"]]
    assert (reasons["nearest"][0]["document"], reasons["delivered"]) == ("rates-0", None)
    taught.post(news.story("film", 50))
    assert taught.call("POST", "/profiles/rates/reasons", {"document": "film-50"})["delivered"] is False


def test_a_preview_shows_what_the_profile_would_deliver(api):
    stories = [s | {"published": f"2026-01-{1 + at // 12:02}"} for at, s in enumerate(news.stream(20))]
    api.post(*stories)
    api.settle()
    draft = {"description": "wheat harvest and grain crop", "rules": {"never": ["silo"]}}
    preview = api.call("POST", "/preview", draft | {"limit": 200})
    assert api.get("/profiles")["items"] == []
    api.profile("wheat", **draft)
    expected = [
        story["id"] for story, yes in zip(stories, api.delivers("wheat", *stories), strict=True) if yes
    ]
    assert [item["document"]["id"] for item in preview["items"]] == expected[::-1] != []
    assert preview["per_day"] == pytest.approx(len(expected) / 10, rel=0.15)


def test_precision_counts_only_deliveries_judged_afterwards(taught):
    assert taught.stats("rates")["precision"] is None
    taught.post(*news.stream(10, start=20))
    delivered = taught.matched("rates")
    taught.label("rates", {"film-20": True} | {id: at > 0 for at, id in enumerate(delivered[:4])})
    stats = taught.stats("rates")
    assert stats["precision"]["low"] < stats["precision"]["value"] == 0.75 < stats["precision"]["high"]
    assert (stats["seen"], stats["delivered"]) == (60, len(delivered))
    assert sum(day["delivered"] for day in stats["volume"]) == len(delivered)
    assert stats["top_terms"][0]["term"] in news.TOPICS["rates"].split()


def test_recall_rests_on_a_random_sample_of_what_was_held_back(taught):
    taught.post(*news.stream(50, start=20))
    delivered = taught.matched("rates")
    taught.label(
        "rates",
        dict.fromkeys(delivered[:10], True)
        | dict.fromkeys(queued(taught, order="held_back", limit=40), False),
    )
    assert taught.stats("rates")["recall"] is None
    assert "order=sample" in taught.stats("rates")["recall_note"]
    sample = queued(taught, order="sample", limit=100)
    assert not set(sample) & set(delivered)
    taught.label("rates", {id: id.startswith("wheat") for id in sample})
    recall = taught.stats("rates")["recall"]
    assert recall["low"] < recall["value"] < recall["high"] < 0.8
    assert recall["judged"] == 100


def test_the_list_picks_out_profiles_that_need_attention(taught):
    taught.profile("silent", description="volcano eruption lava")
    taught.profile("flooding", description="bank", goal={"per_day": 300})
    taught.profile("healthy", examples=[news.text("film", number) for number in range(3)])
    taught.post(*news.stream(80, start=20))
    taught.label("rates", {id: at < 40 for at, id in enumerate(taught.matched("rates"))})
    for condition, id in ("silent", "silent"), ("flooding", "flooding"), ("declining", "rates"):
        assert [item["id"] for item in taught.get("/profiles", condition=condition)["items"]] == [id]
    assert taught.stats("rates")["drift"]
    first = taught.get("/profiles", limit=3)
    assert [item["id"] for item in taught.get("/profiles", after=first["cursor"])["items"]] == ["healthy"]
