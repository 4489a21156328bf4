import sqlalchemy as sa

from app.connectors.files import uploads
from app.jobs import maintenance
from app.services import import_history, importing
from app.storage import import_tables
from tests.imports.files import ABSTRACT, labelled, month, outcome, paper, send, size, table, undo
from tests.services import on_sqlite

MOSS = "doi:10.5555/moss"


def rows_kept(api):
    names = "imports", "import_changes", "import_labels", "origins", "match_keys"
    with api.database.read() as connection:
        return {name for name in names if connection.execute(sa.select(getattr(import_tables, name))).first()}


@on_sqlite
def test_a_preview_gives_the_counts_of_the_import_and_stores_nothing(api):
    rows = paper(DOI="10.5555/moss", Keep="yes"), paper(Abstract=ABSTRACT), paper(Title="Owls", Keep="no")
    options = {"profile": "p", "make_profile": True, "column": ["relevant=Keep"], "source": "search"}
    preview = send(api, "a.csv", *rows, preview=True, **options)
    assert (size(api), api.get("/profiles")["items"], rows_kept(api)) == (0, [], set())
    assert preview["layout"]["columns"]["relevant"] == "Keep"
    assert (outcome(preview), preview["labels"], preview["labels_relevant"]) == (
        {"new": 2, "merged": 1},
        2,
        1,
    )
    assert send(api, "a.csv", *rows, **options) | {"id": None} == preview
    assert api.document(MOSS)["source"] == "search"


@on_sqlite
def test_an_upload_takes_the_options_of_the_command(api):
    content = "Story;Date;Topics\nCafé;02/04/2026;food\nTin;03/04/2026;metal\n".encode("cp850")
    options = {"format": "csv", "encoding": "cp850", "dates": "dmy", "column": ["title=Story"]}
    options |= {"name": "a.dat", "profile": "p", "make_profile": True}
    for wrong in {"topic": "fod"}, {"encoding": "hex"}, {"column": ["colour=x"]}, {"column": ["text"]}:
        refusal = api.request("POST", "/files", content, **options | wrong)
        assert (refusal.status_code, [refusal.json()["field"]]) == (422, list(wrong))
    api.call("POST", "/files", content, topic="food", **options)
    assert labelled(api) == {"Café": True, "Tin": False}
    assert (
        send(api, "b.csv", {"text": "Rye", "relevant": 1, "profile": "p"}, row_profiles=True)["labels"] == 1
    )


def test_an_undo_puts_back_documents_and_labels(api, monkeypatch):
    monkeypatch.setattr(uploads, "_BATCH_SIZE", 2)
    api.profile("p")
    send(api, "first.csv", paper(DOI="10.5555/moss"))
    api.post({"id": "wire-1", "title": "Rain falls"})
    api.call("POST", "/feedback", {"profile": "p", "document": MOSS, "relevant": False, "note": "mine"})
    api.label("p", {"wire-1": False})

    def state():
        labels = api.get("/profiles/p/labels", full=True)["items"]
        return {each["document"]: each | {"content": each["content"] | {"arrived_at": 0}} for each in labels}

    before = state()
    rows = paper(Abstract=ABSTRACT), paper(id="wire-1", Title="Owls"), *month("March"), paper(PMID="1001")
    result = send(api, "second.csv", *rows, profile="p", relevant=True)
    assert [each["files"] for each in api.get("/imports")["items"]] == [["second.csv"], ["first.csv"]]
    assert undo(api, result) == {"deleted": 4, "restored": 2, "labels": 6, "kept": 0, "kept_items": []}
    assert (state(), size(api)) == (before, 2)
    assert len(api.get("/origins", document=MOSS)["items"]) == 1
    assert api.request("POST", f"/imports/{result['id']}/undo").status_code == 404


@on_sqlite
def test_an_undo_keeps_later_work_and_says_so(api):
    ana = api.with_key("user", user="ana")
    api.profile("p")
    ana.profile("p")
    result = send(api, "march.csv", *month("March", 5), profile="p", relevant=True)
    send(api, "march.csv", *month("March", 5))
    ana.label("p", {"1": False})
    api.post({"id": "2", "title": "March paper 2", "text": "What March paper 2 found out."})
    later = send(api, "other.csv", month("March")[2])
    api.label("p", {"4": False})
    undone = undo(api, result)
    assert [tuple(kept.values()) for kept in undone["kept_items"]] == [
        ("4", "label_changed"),
        ("1", "labelled"),
        ("3", "imported_again"),
        ("4", "labelled"),
        ("2", "changed"),
    ]
    assert (size(api), labelled(api)) == (4, {"March paper 4": False})
    assert labelled(ana) == {"March paper 1": False}
    assert undo(api, later)["deleted"] == 1


@on_sqlite
def test_an_import_can_be_undone_after_the_one_that_replaced_its_text(api):
    api.profile("p")
    first = send(api, "a.csv", {"id": "wire-1", "title": "Rain falls"}, profile="p", relevant=True)
    undo(api, send(api, "b.csv", {"id": "wire-1", "title": "Owls nest"}))
    undo(api, first)
    assert (size(api), labelled(api)) == (0, {})


@on_sqlite
def test_imports_that_merged_can_be_undone_oldest_first(api):
    fuller = {"DOI": "10.5555/moss"}, {"Abstract": ABSTRACT}, {"PMID": "1001"}
    for result in [send(api, f"{place}.csv", paper(**fields)) for place, fields in enumerate(fuller)]:
        undo(api, result)
    assert (size(api), rows_kept(api)) == (0, set())


def test_an_import_is_its_users_and_goes_with_its_document_stream_or_user(api):
    ana, bo = (api.with_key("user", "ingest", user=name) for name in ("ana", "bo"))
    ana.call("PUT", "/streams/own", {"members": {"bo": "writer"}})
    own = {"stream": "own", "profile": "p", "make_profile": True, "relevant": True}
    result = send(ana, "a.csv", paper(DOI="10.5555/moss"), paper(Abstract=ABSTRACT), **own)
    assert bo.get("/imports", stream="ana/own")["items"] == []
    assert bo.request("POST", f"/imports/{result['id']}/undo").status_code == 404
    body = {"id": result["id"], "records": [{"text": "more"}]}
    assert bo.request("POST", "/imports", body, stream="ana/own").status_code == 404
    assert outcome(bo.call("POST", "/files", table(paper()), name="b.csv", preview=True)) == {"new": 1}
    ana.call("DELETE", f"/documents/{MOSS}", stream="own")
    assert rows_kept(api) == {"imports"}
    ana.call("DELETE", "/streams/own")
    assert rows_kept(api) == set()
    send(bo, "b.csv", paper())
    api.call("DELETE", "/users/bo")
    assert rows_kept(api) == {"match_keys"}


@on_sqlite
def test_what_an_undo_needs_is_bounded_and_expires(api, monkeypatch):
    monkeypatch.setattr(importing, "MAX_KEPT", 2)
    for name in "abc":
        send(api, f"{name}.csv", paper(DOI="10.5555/moss"))
    assert len(api.get("/imports")["items"]) == 2
    monkeypatch.setattr(import_history, "KEEP_DAYS", 0)
    maintenance.expire(api.database, api.settings)
    assert rows_kept(api) == {"origins", "match_keys"}
    origins = api.get("/origins", document=MOSS)["items"]
    assert [(each["file"], each["record"]) for each in origins] == [(f"{name}.csv", None) for name in "abc"]


def test_documents_and_what_imports_keep_of_them_each_have_the_owners_quota(open_api):
    api = open_api(user_megabytes=0.01)
    ana, bo = (api.with_key("user", user=name) for name in ("ana", "bo"))
    ana.stream("own", members={"bo": "writer"})

    def upload(name, id, word):
        row = {"id": id, "text": f"{word} " * 1000}
        return bo.request("POST", "/files", table(row), name=name, stream="ana/own")

    replies = [upload("a.csv", "wire-1", word) for word in ("wheat", "grain", "maize")]
    assert [reply.status_code for reply in replies] == [200, 200, 409]
    assert "Undo some" in replies[2].text
    assert ana.document("wire-1", stream="own")["text"].startswith("grain")
    assert "MB of documents" in upload("b.csv", "wire-2", "wheat").text
    undo(bo, replies[1].json())
    assert upload("a.csv", "wire-1", "maize").status_code == 200
