import json
from datetime import UTC, datetime

import pytest

from app.connectors.files.formats import STANDARD_INPUT
from app.connectors.files.papers import read_authors, read_doi, read_pmid
from app.connectors.files.rows import Format
from tests.files.reading import noted, only, read

TITLE, ABSTRACT = "Bees on green roofs", "Sedum drew 40% more bees & wasps."
SHARED = {
    "doi": "10.5555/bee.1",
    "pmid": "3001",
    "year": 2024,
    "authors": ["Núñez, Ana", "Poe, Al"],
    "journal": "Urban Ecology",
}
REFERENCES = {
    ".ris": (
        "TY  - JOUR\nT1  - Bees on green roofs\nA1  - Núñez, Ana\nA1  - Poe, Al\nJF  - Urban Ecology\n"
        f"Y1  - 2024/03/04/\nN2  - {ABSTRACT}\nDO  - 10.5555/BEE.1\nDB  - Scopus\nC2  - 3001\nER  - \n\n"
        "TY  - JOUR\nTI  - Moths\nER  - \n"
    ),
    ".nbib": (
        "\nPMID- 3001\nOWN - NLM\nDP  - 2024 Mar 4\nTI  - Bees on \n      green roofs\nLID - S1-2 [pii]\n"
        f"LID - 10.5555/BEE.1 [doi]\nAB  - {ABSTRACT}\nFAU - Núñez, Ana\nAU  - Núñez A\nAD  - An institute,\n"
        "      a town.\nFAU - Poe, Al\nAU  - Poe A\nTA  - Urb Ecol\nJT  - Urban Ecology\n\n"
        "PMID- 3002\nTI  - Moths\n"
    ),
    ".ciw": (
        "FN An export\nVR 1.0\nPT J\nAU Núñez, A\n   Poe, A\nAF Núñez, Ana\n   Poe, Al\nTI Bees on\n"
        f"   green roofs\nSO Urban Ecology\nID BEES; ROOFS\nAB {ABSTRACT}\nCR Doe B, DOI 10.5555/other\n"
        "PD MAR 4\nPY 2024\nDI 10.5555/BEE.1\nPM 3001\nDA 2026-01-01\nER\n\nPT J\nTI Moths\nER\n\nEF"
    ),
    ".enw": (
        "%0 Journal Article\n%A Núñez, Ana\n%A Poe, Al\n%T Bees on\ngreen roofs\n%J Urban Ecology\n%D 2024\n"
        f"%8 Mar 4\n%X {ABSTRACT}\n%R 10.5555/BEE.1\n%M 3001\n%W NLM\n\n%0 Book\n%T Moths\n"
    ),
    ".txt": (
        "RT Journal Article\nA1 Núñez, Ana\nA1 Poe, Al\nT1 Bees on green roofs\nJF Urban Ecology\nYR 2024\n"
        f"FD 03/04\nAB {ABSTRACT}\nDO 10.5555/BEE.1\nPMID 3001\n\nRT Book, Whole\nT1 Moths\n"
    ),
    ".bib": (
        '% My library\n@string{ue = "Urban " # "Ecology"}\n'
        "@Article{same,\n Title = {{Bees} on\n green roofs},\n"
        " author = {N{\\'u}{\\~n}ez, Ana and Poe, Al and others},\n journal = ue, date = {2024-03-04},\n"
        f" abstract = {{{ABSTRACT}}}, doi = {{10.5555/BEE.1}}, pmid = 3001, note = {{a}}, note = {{b}}\n}}\n"
        '@book{same, title = "Moths"}\n'
    ),
}


@pytest.mark.parametrize("name", ["papers{}", "misnamed.ris", "export.txt", STANDARD_INPUT])
@pytest.mark.parametrize("suffix", REFERENCES)
def test_every_reference_format_gives_the_same_paper_whatever_its_name(suffix, name):
    content = REFERENCES[suffix].replace("\n", "\r\n").encode("utf-8-sig")
    (bees, moths), notes = noted(content, name.format(suffix))
    assert (bees.id, bees.title, bees.text, moths.title) == ("doi:10.5555/bee.1", TITLE, ABSTRACT, "Moths")
    assert (bees.source, bees.published) == ("Urban Ecology", datetime(2024, 3, 4, tzinfo=UTC))
    assert {key: bees.metadata[key] for key in SHARED} == SHARED
    assert (bees.is_paper, moths.is_paper, bees.has_local_id, notes) == (True, True, False, [])


@pytest.mark.parametrize(
    "header",
    [
        "Title,Abstract,Authors,Publication Year,Journal/Book,DOI,PMID",
        'Title Primary,Abstract,"Authors, Primary",Pub Year,Periodical Full,DOI,PMID',
        "Title,Abstract,Author(s),Published Year,Journal,DOI,PubMed ID",
        "Article Title,Abstract Note,Author Names,Year,Source title,DOI,Medline PMID",
        "TI,AB,AU,PY,SO,DI,PM",
    ],
)
def test_every_table_gives_the_same_keys(header):
    cells = '"Núñez, Ana; Poe, Al",2024.0,Urban Ecology,https://doi.org/10.5555/BEE.1,PUBMED 3001'
    paper = only(f"{header}\n{TITLE},{ABSTRACT},{cells}\n")
    assert (paper.title, paper.text, paper.source, paper.metadata) == (
        TITLE,
        ABSTRACT,
        "Urban Ecology",
        SHARED,
    )
    assert (paper.is_paper, paper.published.year) == (True, 2024)


def test_json_gives_the_same_keys():
    authors = [{"family": "Núñez", "given": "Ana"}, {"family": "Poe", "given": "Al"}]
    csl = {"DOI": "10.5555/BEE.1", "author": authors, "issued": {"date-parts": [[2024, 3]]}, "PMID": 3001}
    nested = {"metadata": SHARED | {"doi": "doi:10.5555/BEE.1", "year": "2024", "pmid": 3001}}
    objects = [{"title": TITLE, "container-title": "Urban Ecology"} | csl, {"title": TITLE} | nested]
    assert [(r.is_paper, r.metadata) for r in read(json.dumps(objects), "a.json")] == [(True, SHARED)] * 2


def test_news_is_no_paper_and_keeps_its_columns():
    record = only("title,text,author,publication,date,year\nRain,It fell.,Ann,Post,2024-03-04,2024\n")
    assert (record.is_paper, record.metadata) == (
        False,
        {"author": "Ann", "publication": "Post", "year": "2024"},
    )


def test_web_of_sciences_keywords_are_no_id():
    assert only("PT\tTI\tID\tDI\tUT\nJ\tBees\tROOFS\t10.5555/a\tWOS:1\t\n", "a.txt").id == "doi:10.5555/a"


def test_an_article_that_quotes_bibtex_is_prose():
    assert only("Cite it so:\n\n@article{a, title={Bees}}\n", "readme.md").text.startswith("Cite it")


def test_references_named_like_a_table_are_found():
    assert len(read(REFERENCES[".enw"], "export.csv")) == 2


def test_medline_records_need_no_pmid():
    records = read(
        "OWN - ERIC\nTI  - Bees\nDP  - 2020 Mar-Apr\n\nOWN - ERIC\nTI  - Moths\nDP  - 2019 Winter\n"
    )
    assert [(r.title, r.published.year, r.published.month) for r in records] == [
        ("Bees", 2020, 3),
        ("Moths", 2019, 1),
    ]


def test_latex_becomes_text():
    title = r"$\alpha$-waves \textit{rose} \& fell, p {\textless} 0.05, at ~$5 or $10 in \texttt{R}"
    assert only(f"@article{{a, title={{{title}}}}}", "a.bib").title == (
        "α-waves rose & fell, p < 0.05, at ~$5 or $10 in R"
    )


def test_a_broken_entry_costs_only_itself(caplog):
    broken, whole = read("@article{a, title={Bees\n@article{b, title={Moths}}\n", "a.bib")
    assert (broken.location.line, "not BibTeX" in broken.reason, whole.title, caplog.text) == (
        1,
        True,
        "Moths",
        "",
    )


@pytest.mark.parametrize(
    ("content", "format", "cause"),
    [
        ("PT J\nTI Bees", Format.WOS, "cut short"),
        ("Only prose", Format.MEDLINE, "not MEDLINE"),
        ("Only prose", Format.BIBTEX, "not BibTeX"),
    ],
)
def test_a_broken_export_says_why(content, format, cause):
    assert cause in only(content, format=format).reason


@pytest.mark.parametrize(
    ("written", "doi"),
    [
        ("10.5555/A     LK  - https://example.org/?id=doi:10.5555%2Fb", "10.5555/a"),
        ("http://dx.doi.org/10.5555%2FA", "10.5555/a"),
        ("DOI: 10.5555/a.", "10.5555/a"),
        ("10.5555/a;10.5555/b", "10.5555/a"),
        (
            "10.5555/(SICI)1-2(1998)17:8<857::AID-X7>3.0.CO;2-E",
            "10.5555/(sici)1-2(1998)17:8<857::aid-x7>3.0.co;2-e",
        ),
        ("N/A", None),
    ],
)
def test_a_doi_is_made_bare(written, doi):
    assert read_doi(written) == doi


@pytest.mark.parametrize(
    ("tags", "id", "doi"),
    [
        ("DO  - 10.5555/a\nDO  - 10.5555/b", "doi:10.5555/a", "10.5555/a"),
        ("L3  - 10.5555/A", None, "10.5555/a"),
        ("L1  - https://example.org/a.pdf\nL1  - https://doi.org/10.5555/a", None, "10.5555/a"),
        ("L1  - https://example.org/pdf/10.5555/a.pdf", None, None),
    ],
)
def test_the_first_doi_of_a_reference(tags, id, doi):
    paper = only(f"TY  - JOUR\nTI  - Bees\nID  - 1\n{tags}\nER  - \n", "a.ris")
    assert (paper.id, paper.metadata.get("doi"), paper.has_local_id) == (id, doi, False)


def test_different_papers_with_one_doi_stay_apart():
    papers = read(
        "Title,DOI\nPoster 1: Bees,10.5555/s\nPoster 2: Moths,10.5555/s\nPOSTER 1 - bees.,10.5555/s\n"
    )
    assert [paper.id for paper in papers] == ["doi:10.5555/s", None, "doi:10.5555/s"]
    assert papers[1].metadata == {"doi": "10.5555/s"}


def test_a_paper_without_an_id_keeps_what_its_id_is_made_from():
    paper = only("Title,Journal/Book,PMID,URL\nBees,Urban Ecology,3001,https://a.example https://b.example\n")
    assert (paper.id, paper.source, paper.url) == (None, None, "https://a.example https://b.example")


@pytest.mark.parametrize(
    "written",
    [31234567.0, "31 234 567", "31,234,567", "PMID: 31234567", "https://pubmed.ncbi.nlm.nih.gov/31234567"],
)
def test_a_pmid_is_its_digits(written):
    assert read_pmid(written) == "31234567"


def test_a_short_pmid_is_no_row_number():
    assert [r.has_local_id for r in read("ID,Title,PMID\n3001,Bees,3001\n2,Moths,3002\n")] == [False, True]


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Roe, J. and Poe, A.", ["Roe, J.", "Poe, A."]),
        ("Roe, J.\n and Poe, A.\n", ["Roe, J.", "Poe, A."]),
        ("Roe J., de Poe A.B.", ["Roe J.", "de Poe A.B."]),
        ("Roe, J., Poe, A., & Doe, B.", ["Roe, J.", "Poe, A.", "Doe, B."]),
        ("Jo Roe|Al Poe", ["Jo Roe", "Al Poe"]),
        ("['Roe, J', 'Poe, A']", ["Roe, J", "Poe, A"]),
        ("van Roe, Jo", ["van Roe, Jo"]),
        ("Food and Drug Agency", ["Food and Drug Agency"]),
    ],
)
def test_authors_become_a_list(written, names):
    assert read_authors(written) == names


@pytest.mark.parametrize(("column", "value"), [("Year", "in press"), ("Year", "n.d."), ("DOI", "pending")])
def test_an_unreadable_field_costs_the_field_and_not_the_paper(column, value):
    (paper,), (note,) = noted(f"Title,Abstract,{column}\nBees,They came.,{value}\n")
    assert paper.document() == {"title": "Bees", "text": "They came."}
    assert note.startswith(f"file.csv, line 2: {column!r} was left out: {value!r}")


def test_a_year_and_its_month_and_day_make_a_date():
    papers = read("title,abstract,year,month,day\na,a,2024,3,4\nb,b,2024,Mar,\nc,c,2019a,,\n")
    assert [r.published.isoformat()[:10] for r in papers] == ["2024-03-04", "2024-03-01", "2019-01-01"]


def test_metadata_that_the_service_would_refuse_costs_only_its_largest_part():
    (paper,), (note,) = noted(f"Title,DOI,Affiliations\nBees,10.5555/a,{'An institute; ' * 20_000}\n")
    assert (paper.metadata, "'Affiliations' was left out" in note) == ({"doi": "10.5555/a"}, True)
