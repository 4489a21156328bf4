"""Promise 9: what is deleted is gone."""

import time

import numpy as np
import pytest
import sqlalchemy as sa

from app.jobs import maintenance
from app.services import deletion
from app.storage import packing, tables
from core.text.terms import read_terms
from tests import news
from tests.feed_server import LOOPBACK
from tests.imports.files import paper, send
from tests.services import on_sqlite

WORD = "quexworth"
PRIVATE = [
    {"id": f"{WORD}-{n}", "text": f"{WORD} hiv diagnosis clinic hospital {n}", "source": WORD}
    for n in range(3)
]


def traces(api, word):
    """The tables that hold a word, or the term that it gives, as text or among packed arrays."""
    (term,), found = read_terms([("", word)]).counts.terms, set()
    with api.database.read() as connection:
        for table in tables.metadata.sorted_tables:
            for value in (value for row in connection.execute(sa.select(table)) for value in row):
                if table.name in ("models", "versions", "space_arrays") and isinstance(value, bytes):
                    arrays = packing.unpack(value).values()
                    held = any(
                        word.encode() in each.tobytes() or (each.dtype == np.uint32 and term in each)
                        for each in arrays
                    )
                else:
                    held = word in str(value).lower()
                found |= {table.name} if held else set()
    return found


def rows(api):
    with api.database.read() as connection:
        counts = {
            table.name: connection.scalar(sa.select(sa.func.count()).select_from(table))
            for table in tables.metadata.sorted_tables
        }
    return {name: count for name, count in counts.items() if count}


def test_a_deleted_document_is_gone_after_the_reindex_that_follows(api, ana, monkeypatch):
    api.post(*news.stream(8), *PRIVATE)
    ana.profile("health", model="pheromone")
    ana.label("health", news.verdicts("health", news.stream(6)) | {PRIVATE[0]["id"]: True})
    api.settle()
    api.post({"id": PRIVATE[0]["id"], "text": news.text("film", 99)})
    assert traces(api, WORD) >= {"documents", "space_arrays", "versions"}
    assert ana.get(f"/terms/{WORD}")["frequency"] == 3

    for document in PRIVATE:
        api.call("DELETE", f"/documents/{document['id']}")
    maintenance.expire(api.database, api.settings)
    assert api.get("/jobs", state="active")["items"] == []
    with monkeypatch.context() as later:
        later.setattr(time, "time", lambda now=time.time: now() + deletion.PURGE_SECONDS)
        maintenance.expire(api.database, api.settings)
    api.settle()
    assert ana.status("GET", f"/terms/{WORD}") == 404
    assert ana.stats("health")["serving"] == "pheromone"
    assert traces(api, WORD) == set()
    assert ana.get("/terms/wheat")["frequency"] > 0


def import_and_merge(api, **options):
    """Leave the word in a paper, its records, its earlier version, an earlier label and a file's name."""
    options |= {"profile": "papers", "make_profile": True}
    send(api, f"{WORD}.csv", paper(DOI="10.5555/moss", Abstract=WORD), **options)
    api.label("papers", {"doi:10.5555/moss": False}, note=WORD)
    send(api, "later.csv", paper(DOI="10.5555/moss", Abstract=f"{WORD} and more", Included="yes"), **options)


@pytest.mark.parametrize("way", ["request", "retention"])
def test_an_import_keeps_nothing_of_a_deleted_document(api, ana, way):
    ana.stream("news")
    import_and_merge(ana, stream="news")
    assert traces(api, WORD) >= {"imports", "import_changes", "import_labels", "origins"}
    if way == "request":
        ana.call("DELETE", "/documents/doi%3A10.5555%2Fmoss", stream="news")
    else:
        ana.label("papers", {"doi:10.5555/moss": None})
        ana.call("PATCH", "/streams/news", {"retention_days": 1e-9})
    maintenance.expire(api.database, api.settings)
    assert traces(api, WORD) <= {"space_arrays"}
    assert "match_keys" not in rows(api)


@pytest.mark.parametrize("path", ["/streams/ana/news", "/users/ana"])
def test_a_deleted_stream_or_user_leaves_no_row(open_api, model, path):
    api = open_api(allowed_networks=LOOPBACK, encoder="on", encoder_model=str(model))
    api.settle()
    ana, bo = (api.with_key("user", user=name) for name in ("ana", "bo"))
    before = rows(api)
    ana.stream("news", members={"bo": "writer"})
    assert ana.get("/stats", stream="news")["encoder"]["active"]
    api.with_key("user", stream="ana/news")
    bo.profile("wheat", stream="ana/news", description="wheat harvest", members=["ana"])
    bo.post(*news.stream(8), *PRIVATE, stream="ana/news")
    ana.label("wheat", {"wheat-0": True}, user="bo")
    import_and_merge(bo, stream="ana/news")
    bo.call("POST", "/profiles/wheat/feeds")
    bo.call("POST", "/sources", {"url": "http://127.0.0.1:9/"}, stream="ana/news")
    api.call("POST", "/webhooks", {"url": "http://127.0.0.1:9/"}, stream="ana/news")
    api.settle()
    assert rows(api).keys() > before.keys() | {"embeddings", "labels", "origins", "match_key_cursors"}
    api.call("DELETE", path)
    assert rows(api) == before | {"keys": before["keys"] - (path == "/users/ana")}


@on_sqlite
def test_a_deleted_users_labels_on_shared_profiles_go_too(api, ana):
    gone = api.with_key("user", user=WORD)
    ana.stream("news", members={WORD: "reader"})
    ana.post(*news.stream(2), stream="news")
    ana.profile("wheat", stream="news", members=[WORD, "bo"])
    gone.label("wheat", {"wheat-0": False}, user="ana")
    gone.call("POST", "/profiles/wheat/feeds", user="ana")
    api.label("wheat", {"wheat-0": True}, user="ana", by="bo")
    gone.call("DELETE", f"/users/{WORD}")
    assert traces(api, WORD) == set()
    assert ana.stats("wheat")["labels"] == {"relevant": 1, "irrelevant": 0}
