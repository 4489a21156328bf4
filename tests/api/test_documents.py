import json

import numpy as np
import pytest

from app.runtime import vectorizer
from app.storage.matches import BLOCK
from tests import news
from tests.news import STORY


def test_a_document_comes_back_as_it_was_posted(api):
    posted = {
        "id": "https://example.org/a b?x=1#é\n",
        "title": "<script>alert(1)</script>",
        "text": "p < 0.05 and q > 2 \\u0000 🚀",
        "url": "https://example.org/a",
        "source": "wire",
        "published": "2026-03-04T05:06:07Z",
        "metadata": {"tags": ["a"], "big": 2**80},
    }
    reply = api.call("POST", "/documents", posted)
    assert (reply["id"], reply["status"], reply["matches"]) == (posted["id"], "new", [])
    assert posted.items() <= api.document(posted["id"]).items()


def test_a_repeat_is_stored_and_delivered_once_and_gets_its_first_matches(taught):
    story = news.story("rates", 50)
    first, twin = taught.post(story, story)
    taught.label("rates", {story["id"]: False})
    (again,) = taught.post(story)
    assert [reply["status"] for reply in (first, twin, again)] == ["new", "duplicate", "duplicate"]
    assert first["matches"] == twin["matches"] == again["matches"] != []
    assert taught.matched("rates") == [story["id"]]
    assert taught.get("/terms/bank")["frequency"] == sum(
        "bank" in s["text"] for s in [*news.stream(20), story]
    )


def test_content_gives_an_id(api):
    first, same, elsewhere = api.post(STORY, STORY, {"text": STORY, "source": "other"})
    assert (same["id"], same["status"]) == (first["id"], "duplicate")
    assert elsewhere["status"] == "new"


def test_a_revision_keeps_labels_and_alerts_only_profiles_not_yet_alerted(taught):
    taught.profile("wheat", examples=[news.text("wheat", number) for number in range(3)])
    taught.post(news.story("rates", 50))
    taught.label("rates", {"rates-50": True})
    cursor = taught.get("/profiles/wheat/matches")["cursor"]
    both = {
        "id": "rates-50",
        "text": f"{news.text('rates', 50)} {news.text('wheat', 0)} {news.text('wheat', 1)}",
    }
    revised, again = taught.post(both, both | {"title": "Corrected"})
    assert (revised["status"], [match["profile"] for match in revised["matches"]]) == ("revised", ["wheat"])
    assert (again["status"], again["matches"]) == ("revised", [])
    assert taught.matched("rates") == taught.matched("wheat", after=cursor) == ["rates-50"]
    assert taught.document("rates-50")["title"] == "Corrected"
    assert taught.stats("rates")["labels"]["relevant"] == 4
    assert taught.get("/stats")["documents"] == 121


def test_a_batch_that_repeats_ids_ends_as_if_each_document_had_come_alone(taught):
    taught.profile("wheat", examples=[news.text("wheat", number) for number in range(3)])
    steps = [
        ("a", "film"),
        ("b", "rates"),
        ("a", "film"),
        ("a", "wheat"),
        ("b", "film"),
        ("a", "rates"),
        ("b", "rates"),
    ]

    def documents(prefix):
        return [{"id": prefix + id, "text": news.text(topic, prefix + id)} for id, topic in steps]

    def told(results):
        return [(result["status"], [match["profile"] for match in result["matches"]]) for result in results]

    together = told(taught.post(*documents("x")))
    assert together == told(taught.post(document)[0] for document in documents("y"))
    assert together[2:] == [
        ("duplicate", []),
        ("revised", ["wheat"]),
        ("revised", []),
        ("revised", ["rates"]),
        ("revised", []),
    ]
    assert (taught.matched("rates"), taught.matched("wheat")) == (["xb", "xa", "yb", "ya"], ["xa", "ya"])
    assert taught.document("xa")["text"] == news.text("rates", "xa")


def test_deleting_a_document_takes_its_labels_and_matches(taught):
    before = taught.scores("rates", *news.PROBES)
    taught.post(news.story("rates", 50))
    taught.label("rates", {"rates-50": False})
    taught.call("DELETE", "/documents/rates-50")
    assert taught.request("GET", "/documents/rates-50").status_code == 404
    assert (taught.matched("rates"), taught.stats("rates")["delivered"]) == ([], 0)
    assert taught.scores("rates", *news.PROBES) == pytest.approx(before, abs=1e-3)


def test_html_gives_the_terms_of_its_text(api):
    api.profile("phones", description="AT&T rises")
    html, text = api.scores("phones", {"html": '<p class="lead">AT&amp;T ri<b>ses</b></p>'}, "AT&T rises")
    assert html == text > api.scores("phones", "lead class amp")[0]


@pytest.mark.parametrize("escape", ["\\u0000", "\\ud800", "\\udc00"])
def test_characters_that_no_database_takes(api, escape):
    items = [{"id": "1", "text": "before"}, {"id": "2", "text": "a@b", "metadata": {"@": "@"}}]
    items += [{"id": "a@b", "text": "x"}, {"id": "3", "text": "after"}]
    body = json.dumps({"documents": items}).replace("@", escape).encode()
    results = api.call("POST", "/documents/batch", body)["results"]
    assert [result.get("status") or result["error"]["field"] for result in results] == [
        "new",
        "new",
        "id",
        "new",
    ]
    stored = api.document("2")
    assert (stored["text"], stored["metadata"]) == ("a\ufffdb", {"\ufffd": "\ufffd"})


@pytest.mark.parametrize(
    "text", ["rates " * 100_000, "🚀🚀", "x" * 100_000], ids=["repeats", "emoji", "one word"]
)
def test_odd_texts_get_a_finite_score(taught, text):
    assert 0 <= taught.scores("rates", text)[0] <= 1
    assert taught.post(text)[0]["status"] == "new"


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


BAD_DOCUMENTS = [
    ({"text": "   "}, "body"),
    ({"txet": "typo"}, "txet"),
    ({"text": ["list"]}, "text"),
    ({"text": "x" * 4_000_001}, "text"),
    ({"id": "é" * 1001, "text": "x"}, "id"),
    ({"text": "x", "published": "yesterday"}, "published"),
    ({"text": "x", "published": "0001-01-01T00:00:00+14:00"}, "published"),
    ({"text": "x", "metadata": nested(33)}, "metadata"),
    ({"text": "x", "metadata": {"a": "x" * 300_000}}, "metadata"),
    ({"id": 1.5, "text": "x"}, "id"),
    ({"html": "<br>" * 50_001}, "html"),
    (7, "body"),
]


def test_a_bad_document_is_named_and_fails_no_batch(api):
    for document, field in BAD_DOCUMENTS:
        response = api.request("POST", "/documents", document)
        assert (response.status_code, response.json()["field"]) == (422, field)
        assert response.headers["content-type"] == "application/problem+json"
    first, *refused, last = api.post("first", *(document for document, _ in BAD_DOCUMENTS), "last")
    assert [result["error"]["field"] for result in refused] == [field for _, field in BAD_DOCUMENTS]
    assert first["status"] == last["status"] == "new"


def test_a_body_that_is_not_json_is_named(api):
    for body in b"", b"{", b"\xff\xfe{}", b"[" * 100_000:
        response = api.request("POST", "/documents", body)
        assert (response.status_code, response.json()["field"]) == (422, "body")
    assert api.call("POST", "/documents", b'\xef\xbb\xbf{"id": 7, "text": "x"}')["id"] == "7"


def test_matches_page_in_both_orders_across_blocks(api):
    api.profile("rates", description="interest rates")
    posted = [
        {"id": str(n), "text": "football derby" if n % 9 else "interest rates"} for n in range(2 * BLOCK + 50)
    ]
    for start in range(0, len(posted), 1500):
        api.post(*posted[start : start + 1500])
    api.call("DELETE", "/documents/9")
    expected = [str(n) for n in range(0, len(posted), 9) if n != 9]
    for order, step in ("newest", -1), ("oldest", 1):
        page, seen = {"cursor": "", "more": True}, []
        while page["more"]:
            page = api.get("/profiles/rates/matches", order=order, limit=70, after=page["cursor"])
            seen += [item["document"]["id"] for item in page["items"]]
        assert seen == expected[::step]
        assert api.matched("rates", order=order, after=page["cursor"]) == []
    api.post({"id": "late", "text": "interest rates"})
    assert api.matched("rates", after=page["cursor"]) == ["late"]
    assert api.stats("rates")["delivered"] == len(expected) + 1


def test_nearest_terms_share_a_topic(stocked):
    nearest = stocked.get("/terms/Harvests", limit=3)["nearest"]
    assert len(nearest) == 3
    assert nearest[0]["term"] in news.TOPICS["wheat"].split()


def test_html_that_is_never_closed_gives_only_its_words(api):
    pages = ["<ul><li>x" * 4000, "<p>" + "".join(f"<b a={n}>" for n in range(4000)) + "<p>x" * 4000]
    for result in api.post(*({"html": page} for page in pages)):
        text = api.document(result["id"])["text"]
        assert (text.split(), len(text) < 20_000) == (["x"] * 4000, True)


def test_a_lone_surrogate_after_a_backslash_is_no_pair(api):
    api.call("POST", "/documents", rb'{"id": "1", "text": "\\ud83d\ude00 \ud83d\ude00"}')
    assert api.document("1")["text"] == "\\ud83d\ufffd 😀"


def test_long_documents_are_read_in_smaller_batches(api, monkeypatch):
    monkeypatch.setattr(vectorizer, "BATCH_CHARACTERS", 2500)
    api.post(*({"id": str(n), "text": f"{n} " * 500} for n in range(6)))
    batches = [numbers for numbers, _ in vectorizer.live_contents(api.database, np.arange(1, 8))]
    assert batches == [[1, 2], [3, 4], [5, 6]]
