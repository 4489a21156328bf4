import pytest
import sqlalchemy as sa

from app.services import search
from app.storage import search_index, streams, tables
from tests import news
from tests.search.indexing import found, index_all
from tests.services import on_sqlite

WORD = "quexworth"


def state_of(api):
    with api.database.read() as connection:
        return streams.read(connection, 0)


def is_in_index(api):
    with api.database.read() as connection:
        held = connection.scalars(sa.select(tables.search_terms.c.terms)).all()
        if api.database.is_sqlite:
            held += connection.exec_driver_sql("SELECT block FROM search_index_data").scalars()
    # FTS5 leaves out the start that a term shares with the one before it.
    return WORD[3:] in str(held)


def test_what_is_acknowledged_is_found_and_what_is_deleted_is_not(api):
    api.profile("p")
    api.post(*({"id": id, "text": f"{WORD} report {id}"} for id in ("kept", "revised", "retired", "deleted")))
    api.label("p", {"retired": True})
    index_all(api)
    api.post(
        {"id": "new", "text": WORD},
        {"id": "revised", "text": "a zither"},
        {"id": "retired", "text": "zither"},
    )
    api.call("DELETE", "/documents/deleted")
    for _ in range(2):
        assert found(api, WORD) == ["new", "kept"]
        assert found(api, "zither") == found(api, f"NOT {WORD}") == ["retired", "revised"]
        index_all(api)


@pytest.mark.parametrize("path", ["/documents/secret", "/streams/ana/news", "/users/ana"])
def test_a_deletion_leaves_no_term_in_the_index(api, path):
    ana = api.with_key("user", user="ana")
    ana.stream("news")
    api.post(*news.stream(2))
    ana.post({"id": "secret", "text": WORD}, "another", stream="news")
    index_all(api)
    assert (found(api, WORD), found(ana, WORD, stream="news"), is_in_index(api)) == ([], ["secret"], True)
    assert api.with_key("user", user="bo").status("GET", "/documents", stream="ana/news") == 404
    if "documents" in path:
        ana.call("DELETE", path, stream="news")
        ana.run_job("reindex", stream="news")
    else:
        api.call("DELETE", path)
    assert not is_in_index(api)
    assert "wheat-0" in found(api, "wheat OR harvest OR grain")


@on_sqlite
def test_the_index_outlasts_any_number_of_purges(api):
    api.post({"id": "a", "text": WORD})
    index_all(api)
    with api.database.write() as connection:
        for number in range(10**6, 10**6 + 1400):
            connection.exec_driver_sql(
                "INSERT INTO search_index (rowid, terms) VALUES (?, ?)", (number, f"w{number} x")
            )
            connection.exec_driver_sql("INSERT INTO search_index (search_index, rank) VALUES ('merge', -500)")
            if connection.scalar(search_index._STRUCTURE_BYTES) > search_index._MAX_STRUCTURE_BYTES:
                break
    search_index.purge(api.database)
    with api.database.read() as connection:
        assert connection.scalar(search_index._STRUCTURE_BYTES) < 200
    assert found(api, WORD) == ["a"]


def test_odd_documents_and_queries_stay_text(api):
    long = "x" * 3000
    api.post(
        {"id": "huge", "text": " ".join(f"w{number}x" for number in range(150_000))},
        {
            "id": "odd",
            "text": f"O'Brien'); DROP TABLE documents; -- near {long}y",
            "metadata": {"a'\\b": 'c"d'},
        },
        {"id": "empty", "text": "🚀"},
    )
    index_all(api)
    deep = "near"
    for level in range(19):
        deep = f"({deep} OR zither{level} AND zither) drop"
    for query in (
        "\"O'Brien'); DROP TABLE\"",
        f"{long}y",
        "a'\\\\b:c\\\"d",
        deep,
        " OR ".join(["near"] * 1200),
    ):
        assert found(api, query) == ["odd"]
    assert (found(api, "w149999x"), found(api, f"{long}z")) == (["huge"], [])
    assert api.status("GET", "/documents", q="near\0") == 422
    problem = api.request("GET", "/documents", q="oil (gas").json()
    assert (problem["status"], problem["field"]) == (422, "q")
    assert problem["detail"] == "q: at character 5, '(gas': close this bracket."


@on_sqlite
def test_hits_mark_what_was_sought(api):
    api.post({"title": "🚀 U.S. price-war", "text": "Ver\u00adsicherung acquires 央行利率. Join us, oil."})
    (item,) = api.get("/documents", q='US "price war" price versicherung acqui* 利率 (join OR NOT oil)')[
        "items"
    ]
    marked = {
        name: [item[name][hit["start"] : hit["end"]] for hit in hits] for name, hits in item["hits"].items()
    }
    assert marked == {
        "title": ["U.S", "price-war"],
        "text": ["Ver\u00adsicherung", "acquires", "利率", "Join"],
    }


@on_sqlite
def test_a_page_that_has_read_too_much_ends_early_and_the_next_goes_on(api, monkeypatch):
    monkeypatch.setattr(search, "MAX_READ", 5)
    api.post({"id": "first", "text": WORD}, *news.stream(2))
    page = api.get("/documents", q=WORD)
    assert (page["items"], page["more"], found(api, WORD)) == ([], True, ["first"])


def test_every_list_is_narrowed_alike(api):
    api.profile("all", rules={"always": "*"})
    api.profile("labelled")
    documents = [
        {
            "id": f"d{day}",
            "text": f"{'odd' if day % 2 else 'even'} {day}",
            "published": f"2024-03-{day:02}T00:00:00Z",
        }
        | {"source": "wire" if day % 3 else "blog"}
        for day in range(1, 13)
    ]
    api.post(*documents)
    api.label("labelled", {document["id"]: True for document in documents})
    for narrowing, days in [
        ({"q": "odd"}, [1, 3, 5, 7, 9, 11]),
        ({"since": "2024-03-04", "until": "2024-03-09", "source": "wire"}, [4, 5, 7, 8]),
        ({"q": "even published:>2024-03-02", "until": "2024-03-11", "source": "wire"}, [4, 8, 10]),
    ]:
        expected = sorted(f"d{day}" for day in days)
        for path in (
            "/documents",
            "/matches",
            "/profiles/all/matches",
            "/profiles/all/queue",
            "/profiles/labelled/labels",
        ):
            assert sorted(found(api, path=path, limit=2, **narrowing)) == expected, path
        draft = {"rules": {"always": "*"}}
        for preview in (
            api.call("POST", "/preview", draft | narrowing),
            api.call("POST", "/preview", draft, **narrowing),
        ):
            assert sorted(item["document"]["id"] for item in preview["items"]) == expected


@on_sqlite
def test_a_group_of_copies_is_listed_by_the_copy_that_passes(api):
    api.profile("all", rules={"always": "*"})
    api.post(*({"id": source, "text": news.STORY, "source": source} for source in ("wire", "blog")))
    assert (api.matched("all", group=True), api.matched("all", group=True, source="blog")) == (
        ["wire"],
        ["blog"],
    )


@on_sqlite
def test_a_preview_pages_and_compares_with_the_saved_profile(api):
    api.post(
        *(
            {"id": f"d{n}", "text": f"{'oil' if n < 7 else ''} {'gas' if n > 1 else ''} {n}"}
            for n in range(10)
        )
    )
    api.profile("p", rules={"always": "oil"})
    draft, items = {"profile": "p", "rules": {"always": "gas", "never": ["9"]}, "limit": 3}, []
    page = {"more": True, "cursor": None}
    while page["more"]:
        page = api.call("POST", "/preview", draft | {"after": page["cursor"]})
        items += [(item["document"]["id"], item["saved"]) for item in page["items"]]
    assert items == [(f"d{n}", n < 7) for n in range(8, 1, -1)]
    assert (page["delivered"], page["saved"]) == (7, {"delivered": 7, "gained": 2, "lost": 2})
    for show, ids in ("gained", ["d8", "d7"]), ("lost", ["d1", "d0"]):
        assert [
            item["document"]["id"] for item in api.call("POST", "/preview", draft | {"show": show})["items"]
        ] == ids
