import random
from collections import defaultdict

import pytest

from tests import news
from tests.news import STORY

OTHER_STORY = (
    "The central bank held its lending rate, and warned that inflation in services is still too high."
)


@pytest.fixture
def rates(api):
    api.profile("rates", description="central bank cut lending rate inflation")
    return api


def folded(api, listing="matches"):
    items = api.get(f"/profiles/rates/{listing}", group=True)["items"]
    return [[item["document"]["id"], *item["copies"]] for item in items]


def test_near_copies_are_kept_and_can_be_folded(api, rates, open_api):
    api.post({"id": "original", "text": STORY}, {"id": "other", "text": OTHER_STORY})
    copies = [{"id": f"copy{n}", "text": f"OUTLET {n} - {STORY}"} for n in range(3)]
    assert [result["duplicate_of"] for result in open_api().post(*copies)] == ["original"] * 3
    assert api.matched("rates") == ["original", "other", "copy0", "copy1", "copy2"]
    assert api.matched("rates", group=True, order="newest") == ["other", "original"]
    first = api.get("/profiles/rates/matches", group=True, limit=1)
    assert first["items"][0]["copies"] == ["copy0", "copy1", "copy2"]
    assert api.matched("rates", group=True, after=first["cursor"]) == ["other"]
    assert sorted(map(len, folded(api, "queue"))) == [1, 4]
    api.label("rates", {"copy1": True})
    assert folded(api, "queue") == [["other"]]


def test_a_revision_into_another_story_leaves_its_group(api):
    api.post({"id": "a", "text": STORY}, {"id": "b", "text": f"{STORY} More."})
    edited, rewritten = api.post({"id": "b", "text": f"{STORY} Less."}, {"id": "b", "text": "A new story"})
    assert (edited["duplicate_of"], rewritten["duplicate_of"]) == ("a", None)
    assert api.post({"id": "a", "text": f"{STORY} Update."})[0]["duplicate_of"] is None


def test_an_edit_leaves_a_group_where_it_was_first_delivered(rates):
    rates.post({"id": "a", "text": STORY}, {"id": "other", "text": OTHER_STORY})
    rates.post({"id": "b", "text": f"{STORY} More."}, {"id": "a", "text": f"{STORY} Update."})
    assert folded(rates) == [["a", "b"], ["other"]]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_copies_stay_together_when_the_first_id_turns_to_another_story(rates, is_deleted):
    rates.post({"id": "a", "text": STORY}, *({"id": id, "text": f"{STORY} {id}"} for id in "bc"))
    if is_deleted:
        rates.call("DELETE", "/documents/a")
    rates.post({"id": "a", "text": OTHER_STORY})
    assert rates.post({"id": "d", "text": STORY})[0]["duplicate_of"] == "b"
    assert sorted(folded(rates)) == [["a"], ["b", "c", "d"]]


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_revisions_puts_two_stories_in_one_group(api, open_api, seed):
    stories = [" ".join(news.text(topic, n) for n in range(4)) for topic in list(news.TOPICS)[:3]]
    rng, replicas, largest = random.Random(seed), [api, open_api()], 0
    api.profile("all")
    for _ in range(30):
        batch = [
            {"id": rng.choice("abcdefg"), "text": f"{rng.choice(stories)} {rng.randrange(10)}"}
            for _ in range(rng.randint(1, 6))
        ]
        rng.choice(replicas).post(*batch)
        groups = defaultdict(list)
        for item in api.get("/profiles/all/queue")["items"]:
            groups[item["duplicate_of"] or item["document"]["id"]].append(item["document"]["text"][:-1])
        assert all(len(set(texts)) == 1 for texts in groups.values())
        largest = max(largest, *map(len, groups.values()))
    assert largest > 2
