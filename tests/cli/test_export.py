import gzip
from pathlib import Path

import pytest

from app.connectors.files.records import read_records

TEXTS = {"ex-1": "Lynx cubs born\nin the “reserve”", "ex-2": "=SUM(A1) for tax", "ex-3": "Lynx tracks seen"}
DOCUMENTS = [
    {"id": id, "text": text, "source": "export", "published": "2026-03-14T08:30:00Z", "metadata": {"page": 1}}
    for id, text in TEXTS.items()
]


@pytest.fixture
def taught(own_api):
    own_api.profile("lynx", description="lynx", goal={"recall": 0.8}, half_life_days=30)
    own_api.post(*DOCUMENTS)
    own_api.label("lynx", {"ex-1": True, "ex-2": False})
    return own_api


def labels_of(api, profile):
    items = api.get(f"/profiles/{profile}/labels")["items"]
    return {item["document"]: (item["relevant"], item["given_at"][:23], item["set_aside"]) for item in items}


@pytest.mark.parametrize("name", ["labels.csv", "labels.jsonl.gz"])
def test_exported_labels_import_as_the_same_documents(tamiz, taught, name):
    tamiz("export", "labels", "lynx", "-o", name)
    counts = tamiz.json("import", name, "--profile", "copy")
    assert (counts["read"], counts["duplicate"]) == (2, 2)
    assert {id: label[0] for id, label in labels_of(taught, "copy").items()} == {"ex-1": True, "ex-2": False}


def test_a_name_in_capitals_is_gzipped_too(tamiz, taught):
    tamiz("export", "labels", "lynx", "-o", "LABELS.CSV.GZ")
    assert b"ex-1" in gzip.decompress(Path("LABELS.CSV.GZ").read_bytes())


def test_ris_carries_labels_back(tamiz, taught):
    tamiz("export", "labels", "lynx", "--relevant", "-o", "included.ris")
    taught.profile("copy")
    tamiz("feedback", "copy", "--file", "included.ris")
    assert {id: label[0] for id, label in labels_of(taught, "copy").items()} == {"ex-1": True}


def test_the_queue_leaves_out_what_is_labelled(tamiz, taught):
    tamiz("export", "queue", "lynx", "--source", "export", "--since", "2026-03-01", "-o", "next.csv")
    assert [record.id for record in read_records(Path("next.csv"))] == ["ex-3"]


def test_matches_are_exported_from_every_page(tamiz, own_api, monkeypatch):
    monkeypatch.setattr("app.cli.client.PAGE_SIZE", 2)
    own_api.profile("p", description="capybara herd crosses river")
    own_api.post(*({"id": f"page-{n}", "text": "capybara herd crosses river"} for n in range(5)))
    tamiz("export", "matches", "p", "-o", "all.jsonl", "--since", "2020-01-01")
    assert [record.id for record in read_records(Path("all.jsonl"))] == [
        f"page-{n}" for n in range(4, -1, -1)
    ]
    assert tamiz("export", "matches", "p", "--since", "2999-01-01").stdout == ""


def test_a_failed_export_keeps_the_earlier_file(tamiz):
    Path("old.csv").write_text("precious")
    tamiz("export", "matches", "absent", "-o", "old.csv", exits=4)
    assert [(file.name, file.read_text()) for file in Path().iterdir()] == [("old.csv", "precious")]


def test_a_profile_moves_whole_to_another_installation(tamiz, taught, shell, service):
    taught.call("POST", "/profiles/lynx/start-over")
    taught.label("lynx", {"ex-3": True})
    tamiz("export", "profile", "lynx", "-o", "lynx.jsonl.gz")
    elsewhere = shell(service.url, service.api.key)
    assert elsewhere.json("profiles", "import", "lynx.jsonl.gz")["new"] == 3
    assert labels_of(service.api, "lynx") == labels_of(taught, "lynx")
    moved = service.api.get("/profiles/lynx")
    assert (moved["description"], moved["goal"], moved["half_life_days"]) == ("lynx", {"recall": 0.8}, 30)
    assert service.api.document("ex-1") | {"arrived_at": 0} == taught.document("ex-1") | {"arrived_at": 0}
    assert "--as" in elsewhere("profiles", "import", "lynx.jsonl.gz", exits=2).stderr


def test_a_key_that_cannot_post_still_takes_over_the_labels(tamiz, taught, shell, shared_service):
    reader = shared_service.api.with_key("user", user="colleague")
    exported = tamiz("export", "profile", "lynx").stdout
    shell(shared_service.url, reader.key)("profiles", "import", "-", "--as", "cats", input=exported)
    assert labels_of(reader, "cats") == labels_of(taught, "lynx")


@pytest.mark.parametrize("id", ["clash", "https://example.org/a?b#c", ".."])
def test_a_moved_profile_leaves_stored_documents_as_they_are(tamiz, own_api, id):
    own_api.profile("p")
    own_api.post({"id": id, "text": f"Theirs, {id}"}, {"id": "same", "text": "Shared"})
    own_api.label("p", {id: True, "same": False})
    exported = tamiz("export", "profile", "p").stdout
    ours = {"id": id, "text": "Ours"}, {"id": "same", "text": "Shared", "metadata": {"ours": 1}}
    own_api.post(*ours)
    result = tamiz("profiles", "import", "-", "--as", "q", input=exported)
    assert "1 new, 0 revised, 1 duplicate" in result.stdout
    assert repr(id) in result.stderr
    assert [
        each["status"] for each in own_api.call("POST", "/documents/batch", {"documents": ours})["results"]
    ] == ["duplicate"] * 2
    labels = own_api.get("/profiles/q/labels", full=True)["items"]
    assert {each["content"]["text"]: each["relevant"] for each in labels} == {
        f"Theirs, {id}": True,
        "Shared": False,
    }


def test_a_key_that_cannot_post_gives_no_label_to_another_text(tamiz, taught, shell, shared_service):
    reader = shared_service.api.with_key("user", user="heiress")
    exported = tamiz("export", "profile", "lynx").stdout.replace("for tax", "for fun")
    result = shell(shared_service.url, reader.key)("profiles", "import", "-", input=exported, exits=3)
    assert "another text" in result.stderr
    assert list(labels_of(reader, "lynx")) == ["ex-1"]


def test_another_file_is_not_taken_for_a_profile(tamiz):
    assert "was not written by" in tamiz("profiles", "import", "-", input='{"text": "a"}\n', exits=2).stderr
