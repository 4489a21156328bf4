import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.connectors.files.records import read_stream
from app.connectors.files.rows import Format
from app.connectors.files.writers import write_rows

DOCUMENT = {
    "id": "https://example.org/a?b=1",
    "title": "=cmd() in “Café”",
    "text": ' -5%; "quoted"\nsecond line ',
    "url": "https://example.org/a",
    "source": "wire",
    "published": "2026-03-14T08:30:00+00:00",
    "metadata": {"desk": "economy", "pages": [1, 2]},
}


def written(rows, format):
    return b"".join(write_rows(rows, format))


def again(rows, format):
    return list(read_stream(io.BytesIO(written(rows, format)), f"export.{format}"))


@pytest.mark.parametrize("format", [Format.JSONL, Format.CSV])
@pytest.mark.parametrize("relevant", [True, False, None])
def test_an_export_imports_back_the_same(format, relevant):
    (record,) = again([DOCUMENT | {"relevant": relevant, "score": 0.75}], format)
    assert (record.document(), record.relevant) == (DOCUMENT, relevant)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.text("'=+-@ \t\n\",;aé", min_size=1, max_size=8).filter(str.strip))
def test_any_text_survives_csv(text):
    (record,) = again([{"id": "1", "text": text}], Format.CSV)
    assert record.text == text


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_a_spreadsheet_does_not_run_text(text):
    lines = written([{"id": text, "title": text}], Format.CSV).decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(lines))
    assert row["id"] == row["title"] == f"'{text}"


def test_a_reference_imports_back_the_same():
    source = (
        "TY  - CONF\nTI  - Tea\nAB  - It helps.\nAU  - Group A\nAU  - Group B\nT2  - Sleep\nPY  - 2025\n"
        "DO  - 10.1000/ABC\nUR  - https://example.org/a;b\nN1  - Read twice\nM2  - rare tag\nER  - \n"
    )
    (paper,) = read_stream(io.BytesIO(source.encode()), "papers.ris")
    (record,) = again([paper.document() | {"relevant": False, "score": 0.2}], Format.RIS)
    assert (record.document(), record.relevant) == (paper.document(), False)


def test_text_cannot_forge_ris_tags():
    (record,) = again([DOCUMENT | {"text": "a\nER  - \nTY  - JOUR\rTI  - forged"}], Format.RIS)
    assert (record.id, record.title, record.published.day) == (DOCUMENT["id"], DOCUMENT["title"], 14)
    assert "forged" in record.text


def test_a_paper_from_a_table_keeps_its_keys_and_date_in_ris():
    table = b"Title,Authors,Journal,Date,PMID\nTea,Roe J; Poe A,Sleep,2025-03-04,2001\n"
    (paper,) = read_stream(io.BytesIO(table), "papers.csv")
    document = paper.document() | {"id": "7"}
    (record,) = again([document], Format.RIS)
    assert (record.document(), record.has_local_id) == (document, False)
