"""A query means the same in a search, in a list, in a rule and in a preview."""

import random

from app.services import search
from core.query.parsing import parse
from core.query.percolator import Percolator
from core.query.values import Subject, date_span
from tests.search import reference
from tests.search.indexing import found, index_all


def test_many_queries_at_once_agree_with_the_reference():
    rng = random.Random(1)
    documents = [reference.random_document(rng, str(number)) for number in range(60)]
    queries = [reference.random_query(rng) for _ in range(500)]
    subjects = [
        Subject(d["title"], d["text"], d["source"], date_span(d["published"].lower())[0], d.get("metadata"))
        for d in documents
    ]
    matched = Percolator.of([parse(reference.written(query)) for query in queries]).match(subjects)
    assert 0.2 < matched.mean() < 0.6
    for query, column in zip(queries, matched.T.tolist(), strict=True):
        assert column == [reference.matches(query, each) for each in documents], reference.written(query)


def test_search_rules_and_the_reference_agree(api, monkeypatch):
    rng = random.Random(2)
    documents = [reference.random_document(rng, f"d{number}") for number in range(80)]
    queries = [reference.random_query(rng) for _ in range(40)]
    for number, query in enumerate(queries):
        api.profile(f"always{number}", rules={"always": reference.written(query)})
        api.profile(f"query{number}", rules={"always": "*", "query": reference.written(query)})
    api.profile("all", rules={"always": "*"})
    replies = api.post(*documents[:60])
    index_all(api)
    replies += api.post(*documents[60:])
    # Some searches sort their candidates, and some walk the dates.
    monkeypatch.setattr(search, "MAX_SORTED", 40)
    monkeypatch.setattr(search, "_FIRST_WALK", 7)
    newest_first = sorted(documents, key=lambda document: document["published"])[::-1]
    for number, query in enumerate(queries):
        text = reference.written(query)
        expected = [document["id"] for document in documents if reference.matches(query, document)]
        assert found(api, text, limit=25) == [d["id"] for d in newest_first if d["id"] in expected], text
        for profile in f"always{number}", f"query{number}":
            delivered = [r["id"] for r in replies if profile in (match["profile"] for match in r["matches"])]
            assert delivered == expected, text
        assert api.matched("all", q=text) == expected, text
        previewed = api.call("POST", "/preview", {"rules": {"always": text}, "limit": 200})["items"]
        assert [item["document"]["id"] for item in previewed] == expected[::-1], text
