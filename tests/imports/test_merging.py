import pytest

from app.services import importing
from tests.imports.files import ABSTRACT, TITLE, labelled, month, outcome, paper, send, size
from tests.services import on_sqlite


def test_a_paper_gains_fields_keeps_its_label_and_lists_its_records(api):
    api.profile("p")
    send(api, "pubmed.csv", paper(DOI="10.5555/moss", PMID="1001", Included="yes"), profile="p")
    later = send(api, "scopus.csv", paper(Abstract=ABSTRACT))
    assert outcome(later) == {"merged": 1}
    assert outcome(send(api, "pubmed.csv", paper(DOI="10.5555/moss", PMID="1001"))) == {"duplicate": 1}
    (label,) = api.get("/profiles/p/labels", full=True)["items"]
    assert (label["content"]["text"], label["content"]["metadata"]["pmid"]) == (ABSTRACT, "1001")
    first, second = api.get(f"/imports/{later['id']}/merges")["items"]
    assert (first["file"], second["file"], second["place"]) == ("pubmed.csv", "scopus.csv", "line 2")
    assert second["record"]["metadata"] == {"year": 2024}
    assert api.get("/origins", document="doi:10.5555/moss")["items"] == [first, second]
    assert api.with_key("user", user="ana").get("/origins", document="doi:10.5555/moss")["items"] == []


def test_a_paper_that_was_posted_is_found_too(api):
    api.post({"id": "posted", "title": TITLE, "text": ABSTRACT, "metadata": {"DOI": "10.5555/MOSS"}})
    assert outcome(send(api, "a.csv", paper(DOI="10.5555/moss", PMID="1001"))) == {"merged": 1}
    assert api.document("posted")["text"] == ABSTRACT


@on_sqlite
def test_papers_that_share_a_doi_stay_apart_in_any_order(api):
    api.profile("p")
    knees, ears = (paper(Title=title, DOI="10.5555/suppl") for title in ("Knee braces", "Hearing loss"))
    send(api, "a.csv", knees | {"Included": "yes"}, profile="p")
    result = send(api, "b.csv", ears | {"Included": "no"}, knees, profile="p")
    assert outcome(result) == {"new": 1, "duplicate": 1}
    assert labelled(api) == {"Knee braces": True, "Hearing loss": False}


@on_sqlite
@pytest.mark.parametrize("dois_come_later", [False, True])
def test_a_label_hides_no_companion_paper(api, dois_come_later):
    api.profile("p", description="moss")
    parts = [paper(Title=f"{TITLE}. Part {part}", Abstract=ABSTRACT * 2) for part in ("I", "II")]
    if dois_come_later:
        send(api, "bare.csv", *parts)
    send(api, "two.csv", parts[1] | {"DOI": "10.5555/2"})
    send(api, "one.csv", parts[0] | {"DOI": "10.5555/1", "Included": "no"}, profile="p")
    (left,) = api.get("/profiles/p/queue", group=True)["items"]
    assert left["document"]["title"].endswith("Part II")


@on_sqlite
@pytest.mark.parametrize("text_column", ["Abstract", "Text"])
def test_row_numbers_replace_nothing_and_add_nothing_twice(api, text_column):
    march, april = (
        [
            {text_column if name == "Abstract" else name: value for name, value in row.items()}
            for row in month(name)
        ]
        for name in ("March", "April")
    )
    api.profile("p")
    send(api, "export.csv", *march, profile="p", relevant=True)
    second = send(api, "export.csv", *april)
    assert (outcome(second), second["renumbered"]) == ({"new": 4}, 4)
    assert labelled(api) == {row["Title"]: True for row in march}
    for rows in march, april:
        shifted = [row | {"ID": 5 - row["ID"]} for row in rows]
        assert outcome(send(api, "sorted.csv", *shifted)) == {"duplicate": 4}
        rows[0][text_column] += " And more."
        rows[1]["Title"] = rows[1]["Title"].replace("paper", "papre")
        assert outcome(send(api, "export.csv", *rows)) == {"revised": 2, "duplicate": 2}
    assert (size(api), len(labelled(api))) == (8, 4)


@on_sqlite
def test_sheets_may_number_their_rows_alike(api, monkeypatch):
    def sheets(_):
        return [(name, iter([["ID", "Text"], [1, f"News of {name}"]])) for name in ("March", "April")]

    monkeypatch.setattr("app.connectors.files.tables.sheets", sheets)
    for expected in {"new": 2}, {"duplicate": 2}:
        assert outcome(api.call("POST", "/files", b"cells", name="year.xlsx")) == expected


@on_sqlite
def test_what_an_earlier_release_stored_under_row_numbers_is_found(api):
    api.post(*({"id": row["ID"], "title": row["Title"], "text": row["Abstract"]} for row in month("March")))
    assert outcome(send(api, "april.csv", *month("April"))) == {"new": 4}
    assert outcome(send(api, "march.csv", *month("March"))) == {"duplicate": 4}


@on_sqlite
def test_real_ids_revise(api):
    send(api, "a.csv", {"id": "wire-1", "text": "Rain"}, {"id": 7, "text": "Snow"})
    result = send(api, "b.csv", {"id": "wire-1", "text": "Sun"}, {"id": 7, "text": "Hail"}, trust_ids=True)
    assert outcome(result) == {"revised": 2}
    for abstract, stored in (ABSTRACT, ABSTRACT), ("", ABSTRACT), ("It was retracted.",) * 2:
        send(api, "c.csv", paper(id="W123456789", Abstract=abstract))
        assert api.document("W123456789")["text"] == stored


def test_a_paper_that_arrives_while_a_batch_is_judged_is_merged_with(api, monkeypatch):
    ingest = importing.Ingestor.ingest

    def after_another(*arguments):
        monkeypatch.undo()
        send(api, "other.csv", paper(DOI="10.5555/moss", Abstract=ABSTRACT))
        return ingest(*arguments)

    monkeypatch.setattr(importing.Ingestor, "ingest", after_another)
    assert outcome(send(api, "a.csv", paper(DOI="10.5555/moss", PMID="1001"))) == {"merged": 1}
    assert api.document("doi:10.5555/moss")["text"] == ABSTRACT
