import io

import pytest

from app.connectors.files.formats import stream_rows
from app.connectors.files.records import LABEL_COLUMNS, label_in
from app.connectors.files.rows import ReadOptions
from tests.files.reading import noted, only, read


def in_ris(note):
    return f"TY  - JOUR\nTI  - Bees\nDO  - 10.5555/a\nN1  - {note}\nER  - \n", "a.ris"


def in_csv(note):
    return 'Title,DOI,Notes\nBees,10.5555/a,"' + note.replace('"', '""') + '"\n', "a.csv"


@pytest.mark.parametrize(
    ("column", "yes", "no"),
    [
        ("asreview_label", "1", "0.0"),
        ("Included", "I", "E"),
        ("Include (Y/N)", "Y", "n"),
        ("Include? (1=yes, 0=no)", "1.00", "0"),
        ("Final decision", "Include: good trial", "Exclude - wrong population"),
        ("Decision", "INCLUDE on title", "Excluded (animals)"),
        ("label", "included", "Exclude - wrong population"),
    ],
)
def test_a_column_of_decisions(column, yes, no):
    papers = read(f"Title;Abstract;{column}\na;a;{yes}\nb;b;{no}\nc;c;\nd;d;Maybe - ask Ann\n")
    assert [(r.relevant, r.metadata) for r in papers] == [(True, {}), (False, {}), (None, {}), (None, {})]


@pytest.mark.parametrize("value", ["Unclear", "Include/Exclude", "Exclude - or not?", "no idea", "-1"])
def test_an_unclear_decision_costs_only_the_label(value):
    (paper,), (note,) = noted(f"Title,Abstract,Decision\na,a,{value}\n")
    assert (paper.relevant, paper.metadata, f"{value!r} is not a label" in note) == (None, {}, True)


NOTES = [
    ("<p>ASReview_relevant</p>", True, None),
    ("Read twice; ASReview_irrelevant", False, "Read twice"),
    ("ASReview_not_seen", None, None),
    ("<div><p>Read twice</p><p>Tamiz_relevant</p></div>; <p>Tamiz_score 0.900</p>", True, "Read twice"),
    ("Tamiz_irrelevant; ASReview_relevant", False, None),
    ('Cited by 4 | RAYYAN-INCLUSION: {"Ann"=>"Included", "Bo"=>"Included"}', True, "Cited by 4"),
    ('RAYYAN-INCLUSION: {"Ann"=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: wrong species', False, None),
    ('<p>RAYYAN-INCLUSION: {"Ann"=&gt;"Included"}</p>', True, None),
    ('RAYYAN-INCLUSION: {"Ann"=>"Maybe"} | USER-NOTES: {"Ann"=>["Included elsewhere"]}', None, None),
    ('RAYYAN-INCLUSION: {"Ann"=>"Included", "Bo"=>"Excluded"}', None, None),
    ("Exclusion reason: Wrong outcomes; Ann Roe (2026-03-01 10:00:00)(Select): too short", False, None),
]


@pytest.mark.parametrize("file", [in_ris, in_csv])
@pytest.mark.parametrize(("note", "relevant", "rest"), NOTES)
def test_a_decision_is_taken_out_of_a_note(file, note, relevant, rest):
    paper = only(*file(note))
    kept = {"notes": [rest]} if file is in_ris else {"Notes": rest}
    assert (paper.relevant, paper.metadata) == (relevant, {"doi": "10.5555/a"} | (kept if rest else {}))


@pytest.mark.parametrize("file", [in_ris, in_csv])
def test_labels_alone_are_read_from_notes_too(file):
    content, name = file("<p>Tamiz_id a&amp;b</p><p>Tamiz_irrelevant</p>")
    (row,) = stream_rows(io.BytesIO(content.encode()), name, LABEL_COLUMNS, ReadOptions())
    assert label_in(row, LABEL_COLUMNS) == {"document": "a&b", "relevant": False, "profile": None}
    assert only(content, name).id == "a&b"


def test_reviewers_who_disagree_are_noted():
    _, (note,) = noted(*in_csv('RAYYAN-INCLUSION: {"Ann"=>"Included", "Bo"=>"Excluded"}'))
    assert "the reviewers disagree" in note


def test_abstrackr_has_a_column_for_each_reviewer():
    papers = read(
        "(internal) id,abstract,title,consensus,Ann,labeled_at,Bo,general notes (Ann),general notes (Bo)\n"
        "11,a,a,o,1,2026-03-01,,good,\n12,b,b,-1,1,2026-03-01,-1,,\n13,c,c,o,0,2026-03-01,,,\n"
        "citations that are not yet labeled by anyone\n14,d,d\n"
    )
    assert [paper.relevant for paper in papers] == [True, False, None, None]
    assert {name for paper in papers for name in paper.metadata} == {"(internal) id"}


@pytest.mark.parametrize(
    ("stage", "relevant"), [("included", True), ("excluded", False), ("irrelevant", False), ("screen", None)]
)
def test_covidence_names_its_file_for_the_decision(stage, relevant):
    paper = only(
        "Title,DOI,Covidence #,Notes,Tags\na,,#1,Ann is unsure,key\n", f"review_12_{stage}_csv_2026.csv"
    )
    assert (paper.relevant, paper.metadata) == (relevant, {"Covidence #": "#1"})


SCREENED = (
    "Title,Abstract,Volume,Open Access,Ann,Bo,Screened by,Reason for exclusion,Manual Tags,asreview_time\n"
    "a,a,1,yes,Include,1,Ann,,bees; Include,2026-03-01\n"
    "b,b,1,no,Exclude - wrong population,0,Bo,wrong population,bees,2026-03-01\n"
)


@pytest.mark.parametrize("columns", [{}, {"relevant": "Ann"}, {"relevant": "Bo"}])
def test_decisions_and_reviewers_are_never_metadata(columns):
    papers, (note,) = noted(SCREENED, columns=columns)
    assert [paper.metadata for paper in papers] == [
        {"Volume": "1", "Open Access": access, "Manual Tags": "bees"} for access in ("yes", "no")
    ]
    assert [paper.relevant for paper in papers] == ([True, False] if columns else [None, None])
    assert "not kept as metadata" in note
    assert "'Screened by'" in note


@pytest.mark.parametrize("columns", [{}, {"relevant": ""}])
def test_a_second_or_disregarded_decision_is_no_metadata_of_news(columns):
    record = only("text,relevant,included,Reviewer,Bo,desk\na,1,0,Ann,exclude,city\n", columns=columns)
    assert record.metadata == {"desk": "city"}


def test_a_table_that_nobody_screened_keeps_columns_with_such_names():
    assert only("text,reviewer,eligibility\na,Ann,yes\n").metadata == {
        "reviewer": "Ann",
        "eligibility": "yes",
    }


def test_the_likely_columns_are_named_when_no_decision_is_found():
    _, notes = noted(
        SCREENED.replace("Manual Tags", "Keywords").replace("; Include", ""), expects_decisions=True
    )
    assert notes[-1] == (
        "file.csv: no decision was found. The likely columns are 'Ann', 'Bo'; "
        'name one, as in --column "relevant=Ann"'
    )


def test_a_file_without_any_decision_says_so_only_when_one_is_expected():
    assert noted("text\na\n")[1] == noted("text,relevant\na,\nb,1\n", expects_decisions=True)[1] == []
    (note,) = noted("text\na\n", expects_decisions=True)[1]
    assert note.startswith("No decision was found")


def test_a_tag_of_a_reference_may_be_named_as_the_decision():
    reference = "TY  - JOUR\nTI  - Bees\nC1  - Exclude\nER  - \n"
    assert "relevant=custom1" in noted(reference, "a.ris", expects_decisions=True)[1][-1]
    assert only(reference, "a.ris", columns={"relevant": "custom1"}).relevant is False


def test_strict_labels_reject_a_row_but_never_a_paper():
    assert "'Unclear' is not a label" in only("text,relevant\na,Unclear\n", strict_labels=True).reason
    assert only("abstract,relevant\na,Unclear\n", strict_labels=True).text == "a"
