"""Promise 8: a label stays with the text that was judged, through revisions and retention."""

import pytest

from app.jobs import maintenance
from tests import news
from tests.news import PROBES

WHEAT, FILM = news.text("wheat", 0), news.text("film", 77)


@pytest.fixture
def labelled(api, ana):
    api.post(*news.stream(20))
    api.settle()
    ana.profile("wheat")
    ana.label("wheat", {"wheat-0": True})
    return ana


def texts(user):
    return [label["content"]["text"] for label in user.get("/profiles/wheat/labels", full=True)["items"]]


def test_another_text_under_the_id_does_not_inherit_the_label(api, labelled, open_api):
    before = labelled.scores("wheat", *PROBES)
    assert api.post({"id": "wheat-0", "text": FILM})[0]["status"] == "revised"
    assert open_api().with_key("user", user="ana").scores("wheat", *PROBES) == pytest.approx(before, abs=1e-3)
    assert (labelled.document("wheat-0")["text"], texts(labelled)) == (FILM, [WHEAT])
    assert "wheat-0" in [
        item["document"]["id"] for item in labelled.get("/profiles/wheat/queue", limit=200)["items"]
    ]
    labelled.label("wheat", {"wheat-0": False})
    assert texts(labelled) == [WHEAT, FILM]
    for left in [WHEAT], []:
        labelled.label("wheat", {"wheat-0": None})
        assert texts(labelled) == left


def test_a_correction_keeps_it_but_many_small_ones_cannot_swap_the_text(api, labelled):
    api.post({"id": "wheat-0", "title": "Corrected", "text": WHEAT})
    assert labelled.get("/profiles/wheat/labels", full=True)["items"][0]["content"]["title"] == "Corrected"
    old, new = WHEAT.split(), FILM.split()
    for swapped in range(2, len(old) + 1, 2):
        api.post({"id": "wheat-0", "text": " ".join(new[:swapped] + old[swapped:])})
    [judged] = texts(labelled)
    assert sum(word in old for word in judged.split()) >= 2 / 3 * len(old)
    assert "wheat-0" in [item["document"]["id"] for item in labelled.get("/profiles/wheat/queue")["items"]]


def test_the_label_returns_with_its_text(api, labelled):
    for text in FILM, WHEAT:
        api.post({"id": "wheat-0", "text": text})
    assert "wheat-0" not in [
        item["document"]["id"] for item in labelled.get("/profiles/wheat/queue")["items"]
    ]
    assert texts(labelled) == [WHEAT]


def test_what_retention_keeps_for_one_user_does_not_reach_another(api, labelled, bo):
    labelled.label("wheat", news.verdicts("wheat", news.stream(10)))
    bo.profile("rates", examples=[news.text("rates", number) for number in range(3)])
    api.post(*news.stream(20, start=20))
    before = bo.stats("rates")
    api.call("PATCH", "/streams/default", {"retention_days": 1e-9})
    maintenance.expire(api.database, api.settings)
    after = bo.stats("rates")
    assert (after["seen"], after["delivered"], after["conditions"]) == (120, before["delivered"], [])
    assert before["delivered"] > 10
    assert bo.get("/profiles/rates/queue")["items"] == []
    assert (bo.status("GET", "/documents/wheat-0"), labelled.document("wheat-0")["text"]) == (404, WHEAT)

    api.run_job("reindex")
    scores = bo.scores("rates", *PROBES)
    assert labelled.delivers("wheat", WHEAT, FILM) == [True, False]
    labelled.call("DELETE", "/profiles/wheat")
    api.run_job("reindex")
    assert bo.scores("rates", *PROBES) == pytest.approx(scores, abs=1e-3)
