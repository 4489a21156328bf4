import csv
import io
from xml.etree import ElementTree

import pytest

from tests.reviews.papers import belongs, export, reference
from tests.services import on_sqlite

REVIEW = "/profiles/crops/review"


@pytest.fixture
def ana(api):
    user = api.with_key("user", user="ana")
    user.call("POST", "/reviews", {"id": "crops", "description": "wheat harvest"})
    return user


@pytest.fixture
def ben(api, ana):
    ana.call("PATCH", "/profiles/crops", {"members": ["ben"], "review": {"reviewers": 2}})
    return api.with_key("user", user="ben")


def add(user, content, name="search.ris", **params):
    return user.call("POST", "/files", content, name=name, stream="crops", **params)


def queue(user, limit=10):
    found = user.get("/profiles/crops/queue", limit=limit, user="ana")["items"]
    assert [each["score"] for each in found] == sorted((each["score"] for each in found), reverse=True)
    return [each["document"]["id"] for each in found]


def decide(user, document, decision, **fields):
    body = {"document": document, "decision": decision, **fields}
    return user.status("POST", f"{REVIEW}/decisions", body, user="ana")


def screen_until_safe(user):
    while not (review := user.get(REVIEW))["stop"]["safe"]:
        user.label("crops", {id: belongs(id) for id in queue(user)})
    return review


@on_sqlite
def test_screening_stops_early_and_new_records_reopen_the_question(ana):
    assert not ana.get(REVIEW)["stop"]["safe"]
    add(ana, export(40))
    review = screen_until_safe(ana)
    assert (review["included"], review["curve"][-1]) == (40, [review["screened"], 40])
    assert review["unscreened"] > 20
    assert f"stopped after {review['screened']} of 240 records" in review["stop"]["sentence"]
    assert not ana.get(REVIEW, confidence=0.9999)["stop"]["safe"]
    assert ana.stats("crops")["recall"] is None

    add(ana, export(40), name="the same again.ris")
    assert ana.get(REVIEW)["stop"]["safe"]
    add(ana, export(2, start=40, topics=["wheat"]), name="next month.ris")
    assert ana.get(REVIEW)["stop"].items() >= {"safe": False, "draws": 0}.items()
    ana.label("crops", dict.fromkeys(queue(ana, 2), True))
    assert ana.get(REVIEW).items() >= {"included": 42, "duplicates": 240}.items()
    assert ana.get(REVIEW)["stop"]["safe"]


@on_sqlite
def test_imported_and_picked_decisions_are_no_draws(ana):
    add(ana, export(30))
    first, second, *_ = queue(ana, 1000)
    add(ana, export(30, topics=["film", "space", "rates", "health"]), profile="crops", relevant=False)
    decide(ana, first, "include", picked=True)
    decide(ana, second, "include")
    review = ana.get(REVIEW)
    assert (review["screened"], review["stop"]["draws"], review["stop"]["safe"]) == (122, 1, False)


def test_reviewers_are_blind_until_both_have_decided_and_the_owner_settles(ana, ben):
    add(ana, export(2))
    papers = queue(ana, 4)
    for paper, decision in zip(papers, ["include", "exclude", "include", "exclude"], strict=True):
        decide(ana, paper, decision, reason="Secret reason", note="secret note")
    assert queue(ben, 4) == papers
    for path in (
        "labels",
        "queue",
        "matches",
        "review",
        "review/papers",
        "review/export",
        "export",
        "review/report",
    ):
        seen = ben.request("GET", f"/profiles/crops/{path}", user="ana").text
        assert not any(sign in seen for sign in ("ecret", '"ana":', '"by":"ana"', "ana: ")), path
    assert ben.get("/profiles/crops/stats", user="ana")["labels"] == {"relevant": 0, "irrelevant": 0}

    for paper, decision in zip(papers, ["include", "exclude", "exclude", "exclude"], strict=True):
        decide(ben, paper, decision, reason="Wrong crop")
    (conflict,) = ben.get(f"{REVIEW}/papers", status="conflict", user="ana")["items"]
    assert {each["by"]: each["decision"] for each in conflict["decisions"]} == {
        "ana": "include",
        "ben": "exclude",
    }
    assert decide(ben, papers[2], "exclude", settles=True) == 403
    assert decide(ana, papers[0], "exclude", settles=True) == 409
    assert decide(ana, papers[2], "exclude", settles=True, reason="No field trial") == 204
    review = ana.get(REVIEW)
    assert review.items() >= {"screened": 4, "included": 1, "excluded": 3, "conflicts": 0}.items()
    assert review["agreement"] == [{"reviewers": ["ana", "ben"], "papers": 4, "agreed": 3, "kappa": 0.5}]
    reasons = {each["name"]: each["count"] for each in ana.get(f"{REVIEW}/report")["reasons"]}
    assert reasons == {"Secret reason": 2, "No field trial": 1}
    for _ in range(2):
        decide(ana, papers[2], None, settles=True)
    assert ana.get(REVIEW)["conflicts"] == 1


@on_sqlite
def test_a_maybe_leaves_the_queue_and_forbids_stopping(ana):
    add(ana, export(1))
    last, *others = queue(ana)
    decide(ana, last, "maybe", note="ask")
    ana.label("crops", dict.fromkeys(others, True))
    assert (queue(ana), ana.get(REVIEW, recall=0.5)["stop"]["safe"]) == ([], False)
    decide(ana, last, "exclude")
    assert ana.get(REVIEW)["stop"]["sentence"] == "All 6 records were screened, of which 5 were included."


def test_the_report_counts_each_record_once_and_a_merge_can_be_undone(ana):
    short, other = (
        reference("wheat", 0, abstract="Short."),
        reference("wheat", 0, abstract="A longer abstract."),
    )
    for _ in range(2):
        add(ana, (short + reference("film", 0) * 2).encode(), name="<a>.ris")
    add(ana, other.encode(), name="b.ris")
    ana.post("Posted without a file", stream="crops")
    decide(ana, "doi:10.5555/wheat.0", "include")
    report = ana.get(f"{REVIEW}/report")
    assert report.items() >= {"identified": 5, "duplicates": 2, "screened": 1, "not_screened": 2}.items()
    assert [(each["name"], each["count"]) for each in report["files"]] == [
        ("<a>.ris", 3),
        ("b.ris", 1),
        (None, 1),
    ]
    drawn = " ".join(ElementTree.fromstring(ana.request("GET", f"{REVIEW}/diagram").content).itertext())
    assert "<a>.ris (n\u00a0=\u00a03)" in drawn

    (merge,) = (m for m in ana.get(f"{REVIEW}/duplicates")["items"] if belongs(m["document"]["id"]))
    wanted = {"document": merge["document"]["id"], "record": merge["records"][1]["id"]}
    parted = ana.call("POST", f"{REVIEW}/duplicates/split", wanted)
    assert (parted["text"], ana.document(wanted["document"], stream="crops")["text"]) == (
        "A longer abstract.",
        "Short.",
    )
    assert add(ana, other.encode(), name="b.ris")["duplicate"] == 1
    assert ana.get(REVIEW).items() >= {"documents": 4, "duplicates": 1, "included": 1}.items()
    assert ana.document(wanted["document"], stream="crops")["text"] == "Short."
    assert parted["id"] in queue(ana)


@on_sqlite
@pytest.mark.parametrize("format", ["csv", "ris"])
def test_the_decisions_can_be_read_back(ana, format):
    add(ana, export(1))
    decide(ana, "doi:10.5555/wheat.0", "include")
    decide(ana, "doi:10.5555/film.0", "exclude", reason="=Wrong subject", note="private remark")
    content = ana.request("GET", f"{REVIEW}/export", format=format).content
    if format == "csv":
        rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
        assert {(row["included"], row["exclusion_reason"]) for row in rows} == {
            ("1", ""),
            ("0", "'=Wrong subject"),
            ("", ""),
        }
    ana.call("POST", "/reviews", {"id": "copy"})
    ana.call("POST", "/files", content, name=f"decisions.{format}", stream="copy", profile="copy")
    assert ana.get("/profiles/copy/review").items() >= {"documents": 6, "included": 1, "excluded": 1}.items()
    stored = ana.request("GET", "/documents", stream="copy").text
    assert not any(word in stored for word in ("Wrong subject", "remark", "clude", "relevant"))


@on_sqlite
def test_starting_never_takes_over_what_exists(ana):
    ana.stream("taken")
    assert [ana.status("POST", "/reviews", {"id": id}) for id in ("crops", "taken", "default")] == [
        409,
        409,
        422,
    ]
