import gzip
import io
import json
import os
import tracemalloc
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from app.connectors.files.decoding import BLOCK_BYTES
from app.connectors.files.formats import STANDARD_INPUT
from app.connectors.files.records import Record, read_records, read_stream
from app.connectors.files.rows import Format, Layout, ReadOptions, Rejection
from app.connectors.files.values import read_names
from tests.files.reading import noted, only, read

CLEAN = (
    'id,title,text,relevant\n1,Café prices rise,"Beans cost more, “a lot”",yes\n2,Año seco,"Two\nlines",no\n'
)
EXPECTED = [
    ("1", "Café prices rise", "Beans cost more, “a lot”", True),
    ("2", "Año seco", "Two\nlines", False),
]
OBJECTS = [dict(zip(["id", "title", "text", "relevant"], values, strict=True)) for values in EXPECTED]
JSON_LINES = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in OBJECTS)
SEMICOLONS = CLEAN.replace(",", ";").replace("more;", "more,")
TABS = SEMICOLONS.replace(";", "\t")


SAVED_AS = {
    "clean.csv": CLEAN,
    "semicolons.csv": SEMICOLONS,
    "separator line.csv": "sep=;\n" + SEMICOLONS,
    "tabs.tsv": TABS,
    "excel unicode.txt": TABS.encode("utf-16"),
    "utf-16 without a mark.csv": CLEAN.encode("utf-16-le"),
    "byte-order mark.csv": CLEAN.encode("utf-8-sig"),
    "WINDOWS.CSV": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "other names.csv": CLEAN.replace("id,title,text,relevant", "ID, Headline ,ABSTRACT,Label_Included"),
    "title above.csv": "Press review\nTitle,Our export\n\n" + CLEAN,
    "empty rows.csv": CLEAN.replace("\n2", "\n\n,,,\n  \n2") + ",,,\n",
    "ones and zeros.csv": CLEAN.replace("yes", "1").replace(",no", ",0"),
    "joined.csv": CLEAN.replace("\n2", "\n\ufeffid,title,text,relevant\n2"),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": JSON_LINES,
    "lines.json": JSON_LINES,
    "powershell.jsonl": JSON_LINES.encode("utf-16"),
    "array.json": json.dumps(OBJECTS, indent=2).encode("utf-8-sig"),
    "array.jsonl": json.dumps(OBJECTS),
    "comment.json": "// March\n" + json.dumps(OBJECTS),
    "batch.json": json.dumps({"count": 2, "documents": OBJECTS}),
    "jq.json": "\n".join(json.dumps(each, indent=2) for each in OBJECTS),
    "nameless batch": json.dumps({"count": 2, "documents": OBJECTS}),
    "nameless indented batch": json.dumps({"title": "March", "items": OBJECTS}, indent=2),
    "text named.xls": TABS,
    "fenced.csv": "```csv\n" + CLEAN + "```\n",
    "nameless table": CLEAN,
    "nameless lines": gzip.compress(JSON_LINES.encode()),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(name):
    assert [(r.id, r.title, r.text, r.relevant) for r in read(SAVED_AS[name], name)] == EXPECTED


LATE_ACCENT = "text\n" + ("plain words " * 10 + "\n") * (BLOCK_BYTES // 50) + "Le café est fermé à Noël\n"


def test_a_file_that_begins_in_ascii_is_utf_8():
    assert read(LATE_ACCENT)[-1].text == "Le café est fermé à Noël"


@pytest.mark.parametrize(
    ("last", "encoding"),
    [
        ("Le café est fermé à Noël", "cp1252"),
        ("£5", "cp1252"),
        ("Сегодня в городе идёт дождь. " * 200, "cp1251"),
    ],
    ids=["accents", "one sign", "cyrillic"],
)
def test_the_encoding_is_detected_however_late_the_first_accent(last, encoding):
    records, (note,) = noted(("text\n" + ("plain words " * 100 + "\n") * 250 + last).encode(encoding))
    assert (len(records), records[-1].text) == (251, last)
    assert f"read as {encoding}" in note


@pytest.mark.parametrize("name", ["clean.csv", "lines.jsonl", "jq.json"])
def test_the_rows_before_a_stray_byte_are_read(name):
    record, stop = read(SAVED_AS[name].encode().replace(b"seco", b"sec\xf3"), name, encoding="utf-8")
    assert (record.id, "0xf3" in stop.reason) == ("1", True)


def test_piped_json_after_a_stray_line_is_not_taken_for_text():
    piped = "[INFO] started\n" + JSON_LINES
    assert [type(each) for each in read(piped, STANDARD_INPUT)] == [Record, Rejection, Rejection]
    assert [type(each) for each in read(piped, STANDARD_INPUT, format=Format.LINES)] == [Record] * 3


def test_a_text_file_that_is_read_as_a_table_is_announced():
    notes = []
    read(CLEAN, "table.txt", note=notes.append)
    read("Only prose", "letter.txt", note=notes.append)
    assert [note.partition(";")[0] for note in notes] == ["table.txt: read as a table"]


def test_a_disregarded_profile_column_is_not_shared_as_metadata():
    record = only("text,Profile,desk\nwords,private,news\n", columns={"profile": ""})
    assert (record.profile, record.metadata) == (None, {"desk": "news"})


def test_a_guessed_encoding_is_announced_to_the_user_and_not_logged(caplog):
    notes = []
    read(CLEAN, note=notes.append)
    read(CLEAN.encode("cp1252"), note=notes.append)
    assert [note.partition(";")[0] for note in notes] == ["file.csv: read as cp1252"]
    assert caplog.text == ""


def test_one_column_is_not_cut_at_commas():
    assert only("text\nRates, at last; fall\n").text == "Rates, at last; fall"


def test_other_columns_are_kept_as_metadata():
    record = only("Title;Authors, short;Abstract;Summary\nT;A, B;long;short\n")
    assert (record.text, record.metadata) == ("long", {"Authors, short": "A, B", "Summary": "short"})


def test_the_user_may_say_which_column_is_which():
    content = "id,Titular,Cuerpo\n7,Lluvia,Llueve\n"
    assert "--column text=NAME" in only(content).reason
    record = only(content, columns={"title": "titular", "text": "Cuerpo", "id": ""})
    assert record.document() == {"title": "Lluvia", "text": "Llueve", "metadata": {"id": "7"}}


def test_bad_rows_are_rejected_by_line_and_the_rest_is_read():
    content = (
        'Export\nid,text,relevant\n1,"two\nlines",yes\n2,,no\n3,a,b,c\n4,d,perhaps\n5,"e" f,no\n6,last,\n'
    )
    results = read(content)
    assert [r.id for r in results if isinstance(r, Record)] == ["1", "4", "6"]
    reasons = {r.location.line: r.reason for r in results if isinstance(r, Rejection)}
    causes = {5: "no title", 6: "4 cells under 3", 8: "quote"}
    assert reasons.keys() == causes.keys()
    assert all(cause in reasons[line] for line, cause in causes.items())


def test_an_open_quote_does_not_swallow_rows_unnoticed():
    assert "skipped to the end of line 4" in only('id,text\n1,"open\n2,b\n3,c\n').reason


ORDER = '{"items": [{"title": "Bolt"}], "text": "Order"}\n'


@pytest.mark.parametrize("name", [STANDARD_INPUT, "orders.jsonl", "orders.json", "orders.txt"])
def test_an_array_inside_a_json_line_is_metadata(name):
    first, second = read(ORDER + '{"text": "Invoice"}\n', name)
    assert (first.text, first.metadata, second.text) == ("Order", {"items": [{"title": "Bolt"}]}, "Invoice")


def test_a_lone_piped_document_is_not_taken_for_its_array():
    assert only(ORDER, STANDARD_INPUT).text == "Order"


def test_lines_without_a_known_text_are_not_taken_for_their_arrays():
    rejected = read(ORDER.replace("text", "story") * 2, STANDARD_INPUT)
    assert [each.reason for each in rejected] == ["no title, text or html; it has items, story"] * 2


@pytest.mark.parametrize("first", ["[1]", "{", '{"items": [{"text": "a"}]}'])
def test_a_named_format_overrules_guessing(first):
    assert isinstance(only(first, format=Format.JSONL), Rejection)
    assert read(first + '\n{"text": "b"}', format=Format.JSONL)[1].text == "b"


def test_a_bad_json_line_costs_only_itself():
    first, broken, listed, last = read('{"text":"a"}\n{"text":\n\n[1]\n{"text":"b"}', "file.jsonl")
    assert (first.text, broken.location.line, listed.location.line, last.text) == ("a", 2, 4, "b")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.json", json.dumps(OBJECTS)[:-20], "item 2: not JSON"),
        ("cut.jsonl.gz", gzip.compress(JSON_LINES.encode())[:-12], "damaged"),
        ("cut.ris", "TY  - JOUR\nTI  - Sleep", "line 1: the file ends"),
        ("other.ris", "@article{sleep}", "not RIS"),
        ("fake.xlsx", CLEAN, "not a workbook"),
        ("program", b"\x7fELF\2\1\1\0\0\0", "not text"),
        ("blank.txt", " \n", "empty"),
        ("paper.pdf", "%PDF-1.4", ".pdf files are not read"),
    ],
)
def test_a_broken_file_ends_with_the_cause(name, content, cause):
    assert cause in str(read(content, name)[-1])


def test_a_list_as_python_prints_it_may_hold_an_apostrophe():
    assert read_names("""['a', "women's health", 'b']""") == ["a", "women's health", "b"]
    assert read_names("""["women's health", 'b']""") == ["women's health", "b"]


def test_a_label_column_holds_answers_or_topics():
    (answer, topic, number), (note,) = noted("text,label\na,Yes\nb,sport\nc,2\n")
    assert (answer.relevant, answer.topics, topic.relevant, topic.topics) == (True, [], None, ["sport"])
    assert (number.relevant, number.topics, "--column topics=label" in note) == (None, [], True)


@pytest.mark.parametrize("cell", ["grain; wheat", '"[""grain"", ""wheat""]"', "\"['grain', 'wheat']\""])
def test_a_cell_lists_topics(cell):
    assert only(f"text,labels\na,{cell}\n").topics == ["grain", "wheat"]


@pytest.mark.parametrize("column", ["Category", "topics", "labels", "label"])
def test_topics_stay_with_the_document(column):
    assert only(f"text,{column}\na,sport\n").document() == {"text": "a", "metadata": {column: "sport"}}


def test_a_workbook_is_read_from_its_visible_sheets():
    first, second, third = read_records(Path(__file__).with_name("review.xlsx"))
    assert first.document() == {
        "id": "1",
        "title": "Café prices rise",
        "published": "2026-03-14T00:00:00+00:00",
    }
    assert (first.relevant, second.relevant, second.published.hour) == (True, False, 8)
    assert (third.relevant, str(third.location).endswith("sheet News, row 8")) == (None, True)


def test_ris_as_databases_write_it():
    first, second = read(
        "\ufeffTY  - JOUR\r\nID  - 1\r\nT1  - Coffee and\r\nsleep\r\nAB  - Aim.\r\nAB  - Result.\r\n"
        "DO  - https://doi.org/10.1000/ABC\r\nPY  - 2026\r\nDA  - MAR 15\r\nUR  - https://example.org/a;b\r\n"
        "N1  - ASReview_relevant\r\nER  -\r\n\r\n2.\r\nTY - CONF\r\nTI - Tea\r\n"
        "PY - 2025///Spring\r\nER - \r\n",
        "savedrecs.txt",
    )
    assert (first.id, first.title, first.text) == ("doi:10.1000/abc", "Coffee and sleep", "Aim. Result.")
    assert (first.url, first.relevant) == ("https://example.org/a;b", True)
    assert first.published == datetime(2026, 3, 15, tzinfo=UTC)
    assert (second.id, second.title, second.published.year, second.location.line) == (None, "Tea", 2025, 15)


def test_a_doi_is_the_id_only_when_it_is_one():
    assert [r.id for r in read("Title,DOI\na,10.1000/ABC\nb,n/a\n")] == ["doi:10.1000/abc", None]


def test_a_folder_of_texts_pages_and_tables(tmp_path):
    folder = tmp_path / "march"
    (folder / "web").mkdir(parents=True)
    (folder / ".DS_Store").write_bytes(b"\0")
    (folder / "a.txt.gz").write_bytes(gzip.compress(b"p < 0.05\n"))
    (folder / "b.csv").write_text("id,text\n7,row\n")
    (folder / "c.png").write_bytes(b"\x89PNG")
    (folder / "web" / "d.html").write_text("<p>Rain</p>")
    text, row, image, page = read_records(folder)
    assert text.document() == {"id": "march/a.txt", "text": "p < 0.05"}
    assert page.document() == {"id": "march/web/d.html", "html": "<p>Rain</p>"}
    assert (row.id, type(image)) == ("7", Rejection)


@pytest.mark.parametrize(
    "sent", [b'{"text": "rain"}\n', b"id,text\n1,rain\n", b"rain\n", b'[{"text": "rain"},\n']
)
def test_a_pipe_gives_each_document_before_it_closes(sent):
    out, into = os.pipe()
    with os.fdopen(out, "rb") as stream, os.fdopen(into, "wb", buffering=0) as writer:
        writer.write(sent)
        assert next(read_stream(stream, STANDARD_INPUT)).text == "rain"


def test_a_pipe_may_begin_with_a_blank_line_by_itself():
    writes = iter([b"\n", b'{"text": "rain"}\n'])
    pipe = SimpleNamespace(read=lambda _: next(writes, b""))
    assert next(read_stream(pipe, STANDARD_INPUT)).text == "rain"


@pytest.mark.parametrize(
    ("name", "head", "row", "tail"),
    [
        ("big.csv", "id,text\n", "1,TEXT\n", ""),
        ("big.jsonl", "", '{"text":"TEXT"}\n', ""),
        ("big.json", "[", '{"text":"TEXT"},', '{"text":"last"}]'),
        ("big.ris", "", "TY  - JOUR\nTI  - TEXT\nER  - \n", ""),
    ],
)
def test_memory_does_not_grow_with_the_file(name, head, row, tail):
    content = (head + row.replace("TEXT", "word " * 2000) * 1000 + tail).encode()
    tracemalloc.start()
    count = sum(isinstance(record, Record) for record in read_stream(io.BytesIO(content), name))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count >= 1000
    assert peak < len(content) / 4


@pytest.mark.parametrize("cut_after", [1, 2])
def test_a_first_accent_that_the_blocks_end_cuts_is_still_utf_8(cut_after):
    content = b"text\n".ljust(BLOCK_BYTES - cut_after, b"a") + "€\n".encode()
    (record,) = read_stream(io.BytesIO(content), "prices.csv")
    assert record.text.endswith("a€")


def test_a_field_of_the_wrong_kind_costs_only_itself():
    (record,), (note,) = noted('{"title": {"rendered": "Rain"}, "text": "It fell."}', "posts.jsonl")
    assert (record.document(), "'title' was left out" in note) == ({"text": "It fell."}, True)


def test_a_row_of_totals_is_no_document():
    company, totals = read("title,text,relevant\nTotal,Profits rose,1\nTotal,,1\n")
    assert (company.title, "row of totals" in totals.reason) == ("Total", True)


def test_tab_separated_text_may_begin_with_a_quote_or_be_quoted():
    rows = ['"Moss" on roofs\ta\tb', 'c\t"Open\td', 'e\t"f\tg"\t', 'h\ti\t"two\nlines"', '"j\n""k"" l"\tm\tn']
    records = read("title\ttext\tsource\n" + "\n".join(rows), "file.tsv")
    assert [(r.title, r.text, r.source) for r in records] == [
        ('"Moss" on roofs', "a", "b"),
        ("c", '"Open', "d"),
        ("e", "f\tg", None),
        ("h", "i", "two\nlines"),
        ('j\n"k" l', "m", "n"),
    ]


def test_a_workbook_is_found_under_the_name_of_a_csv_file():
    assert read(Path(__file__).with_name("review.xlsx").read_bytes())[0].title == "Café prices rise"


@pytest.mark.parametrize(
    ("id", "is_local"),
    [("7", True), ("#889", True), ("S12", True), ("row-3", True), ("wire-7", False), ("102199191", False)],
)
def test_an_id_may_be_only_the_files_numbering(id, is_local):
    record = only(f"id,text\n{id},a\n")
    assert (record.id, record.has_local_id) == (id, is_local)


def test_the_caller_learns_the_format_and_the_columns():
    reading = ReadOptions(columns={"text": "Story"})
    list(read_stream(io.BytesIO(b"Headline,Story,Include?,Reviewer\na,b,y,Ann\n"), "a.txt", reading))
    list(read_stream(io.BytesIO(b"PMID- 1\nTI  - Tea\n"), "b.ris", reading))
    list(read_stream(io.BytesIO(b'Kop;"Verhaal, heel"\na;b\n'), "c.csv", reading))
    assert reading.layouts == {
        "a.txt": Layout(
            Format.CSV,
            {"title": "Headline", "text": "Story", "relevant": "Include?"},
            ["Reviewer"],
            header=["Headline", "Story", "Include?", "Reviewer"],
        ),
        "c.csv": Layout(Format.CSV, header=["Kop", "Verhaal, heel"]),
        "b.ris": Layout(Format.MEDLINE),
    }
