import json
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from unittest.mock import ANY

import pytest

from app.cli.read_ahead import MAX_BYTES, MAX_ITEMS, ReadAhead
from app.connectors.files.counts import Counts
from tests.imports.files import labelled, month, paper, table


def counts(**given):
    return asdict(Counts()) | {"id": ANY} | given


def test_counts_add_up_and_a_second_run_changes_nothing(tamiz, own_api):
    long_source = "s" * 600
    Path("news.csv").write_text(
        f"id;title;source;relevant\nadd-1;Rain;;yes\nadd-2;;;no\nadd-3;Sun;{long_source};\n"
        ";No id;;no\nadd-1;Rain;;\n"
    )
    first = tamiz("import", "news.csv", "--profile", "weather", exits=3)
    assert first.stdout == "Read 5: 2 new, 0 revised, 1 duplicate, 2 rejected. Labels: 2 given, 0 rejected.\n"
    assert "news.csv, line 3: no title" in first.stderr
    assert "news.csv, line 4: source" in first.stderr
    again = tamiz.json("import", "news.csv", "--profile", "weather", exits=3)
    assert again == counts(read=5, duplicate=3, rejected=2, labels=2, labels_relevant=1)
    assert own_api.stats("weather")["labels"] == {"relevant": 1, "irrelevant": 1}


def test_the_last_revision_wins_across_batches(tamiz, own_api):
    rows = [f"many-{number % MAX_ITEMS},note {number}\n" for number in range(MAX_ITEMS + 5)]
    result = tamiz.json("import", "-", input="id,text\n" + "".join(rows))
    assert result == counts(read=MAX_ITEMS + 5, new=MAX_ITEMS, revised=5)
    assert own_api.document("many-0")["text"] == f"note {MAX_ITEMS}"


def test_labels_that_teach_nobody_are_pointed_out(tamiz):
    assert "1 label was not used" in tamiz("import", "-", input="text,relevant\nunused label,1\n").stderr


@pytest.mark.parametrize(
    "command", [["import", "judged.csv", "--profile", "p"], ["feedback", "p", "--file", "judged.csv"]]
)
def test_labels_for_another_profile_are_counted_and_used_only_on_request(tamiz, own_api, command):
    Path("judged.csv").write_text("id,text,relevant,profile\nwho-1,a,1,p\nwho-2,b,1,\nwho-3,c,0,other\n")
    own_api.profile("p")
    own_api.post(*({"id": f"who-{number}", "text": "stored"} for number in (1, 2, 3)))
    result = tamiz(*command, "--json")
    assert own_api.stats("p")["labels"] == {"relevant": 2, "irrelevant": 0}
    assert json.loads(result.stdout)["labels_unused"] == 1
    assert "--column profile=" in result.stderr
    tamiz(*command, "--column", "profile=")
    assert own_api.stats("p")["labels"] == {"relevant": 2, "irrelevant": 1}


def test_a_label_from_an_option_ignores_the_profile_column(tamiz, own_api):
    tamiz("import", "-", "--profile", "p", "--relevant", input="text,profile\nby option,other\n")
    assert own_api.stats("p")["labels"] == {"relevant": 1, "irrelevant": 0}


def test_a_workbook_gives_the_same_documents_by_command_and_by_inbox(tamiz, api, own_api, monkeypatch):
    rows = [["id", "title", "seen"], ["cell-1", "Dated", datetime(2026, 3, 14, 8, 30)]]
    monkeypatch.setattr("app.connectors.files.tables.sheets", lambda _: [("News", iter(rows))])
    tamiz("import", "-", "--format", "xlsx", input="cells")
    api.call("POST", "/files", b"cells", name="news.xlsx")
    assert (
        api.document("cell-1")["metadata"]
        == own_api.document("cell-1")["metadata"]
        == {"seen": "2026-03-14T08:30:00"}
    )


def test_two_months_are_previewed_imported_judged_and_undone(tamiz, own_api):
    tamiz("streams", "set", "own")
    for name in "March", "April":
        Path(f"{name}.csv").write_bytes(table(*(row | {"Included": "yes"} for row in month(name, 2))))
    options = "--profile", "p", "--stream", "own"
    assert "  relevant   Included" in tamiz("import", "March.csv", *options, "--preview").stdout
    assert tamiz.lines("profiles", "list") == []
    march = tamiz.json("import", "March.csv", *options)
    assert "another title" in tamiz("feedback", "p", "--file", "April.csv", exits=3).stderr
    assert "--trust-ids" in tamiz("import", "April.csv", "--stream", "own").stderr
    tamiz("feedback", "p", "--file", "April.csv")
    assert len(labelled(own_api)) == 4
    assert "March.csv" in tamiz("imports", "list", "--stream", "own").stdout
    assert "2 deleted" in tamiz("imports", "undo", march["id"], "--yes").stdout
    assert set(labelled(own_api)) == {"April paper 1", "April paper 2"}
    assert "tamiz imports list" in tamiz("imports", "undo", march["id"], exits=4).stderr


def test_labels_find_papers_that_merged_under_another_id(tamiz, own_api):
    Path("first.csv").write_bytes(table(paper()))
    Path("second.csv").write_bytes(table(paper(id="W123456789", DOI="10.5555/found")))
    tamiz("import", "first.csv", "--profile", "p")
    merged = tamiz.json("import", "second.csv")
    assert "first.csv" in tamiz("imports", "merges", merged["id"]).stdout
    for judged, relevant in ("id,relevant\nW123456789,y\n", True), ("doi,relevant\n10.5555/found,n\n", False):
        tamiz("feedback", "p", "--file", "-", input=judged)
        assert list(labelled(own_api).values()) == [relevant]


def test_a_named_profile_that_gets_no_decision_is_pointed_out(tamiz, own_api):
    table = "title,abstract,Ann\nOwls in barns,They nested.,include\n"
    assert "likely columns are 'Ann'" in tamiz("import", "-", "--profile", "p", input=table).stderr
    assert "decision" not in tamiz("import", "-", "--profile", "p", "--relevant", input=table).stderr
    notes = own_api.call("POST", "/files", table.encode(), name="a.csv", profile="p")["notes"]
    assert "likely columns are 'Ann'" in notes[-1]


def test_a_topic_becomes_labels(tamiz, own_api):
    tamiz(
        "import",
        "-",
        "--profile",
        "p",
        "--topic",
        "Grain",
        input="text,topics\nrye,grain;food\noil,crude\ntin,\n",
    )
    assert own_api.stats("p")["labels"] == {"relevant": 1, "irrelevant": 2}


def test_a_misspelt_topic_labels_nothing(tamiz):
    Path("corpus.csv").write_text("text,topics\nrye,grain\n")
    assert "'grian'" in tamiz("import", "corpus.csv", "--profile", "p", "--topic", "grian", exits=2).stderr
    assert tamiz.lines("profiles", "list") == []


def test_a_folder_of_relevant_pages(tamiz, own_api):
    Path("kept").mkdir()
    Path("kept/a.html").write_text("<p>AT&amp;T rises</p>")
    tamiz("import", "kept", "--profile", "p", "--relevant", "--source", "archive")
    stored = own_api.document("kept/a.html")
    assert (stored["text"].strip(), stored["source"]) == ("AT&T rises", "archive")
    assert own_api.stats("p")["labels"] == {"relevant": 1, "irrelevant": 0}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--column", "colour=x"], "not a field"),
        (["--column", "text"], "two parts"),
        (["--encoding", "klingon"], "unknown"),
        (["--encoding", "hex"], "unknown"),
        (["--relevant"], "--profile"),
    ],
)
def test_a_wrong_option_is_explained(tamiz, options, cause):
    assert cause in tamiz("import", "-", *options, exits=2, input="").stderr


def test_batches_keep_order_and_stay_within_bounds():
    by_count = list(ReadAhead(range(2500), lambda _: 1))
    assert [item for batch in by_count for item in batch] == list(range(2500))
    assert max(map(len, by_count)) <= MAX_ITEMS
    assert max(map(len, ReadAhead(range(9), lambda _: MAX_BYTES // 2))) <= 2


def test_a_failure_while_reading_ahead_is_not_taken_for_the_end():
    with pytest.raises(ZeroDivisionError):
        list(ReadAhead((1 // number for number in (1, 0)), lambda _: 1))
