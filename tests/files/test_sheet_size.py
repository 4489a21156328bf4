import gzip
import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tests.files.reading import only, read
from tests.services import on_sqlite


def zipped(members):
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def xlsx_with(row):
    with ZipFile(Path(__file__).with_name("review.xlsx")) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return zipped(
        {name: xml.replace(b"</sheetData>", row + b"</sheetData>") for name, xml in members.items()}
    )


def ods_with(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    table = (
        "".join(f"<table:table-row>{ods_cell(text)}</table:table-row>" for text in ("title", "Bees")) + rows
    )
    body = f'<office:spreadsheet><table:table table:name="A">{table}</table:table></office:spreadsheet>'
    content = f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def ods_cell(text):
    return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'


@pytest.mark.parametrize(
    ("column", "row", "reach"),
    [(b"Z", b"1048576", "1,048,576 and column 26"), (b"XFD", b"900", "900 and column 16,384")],
)
def test_a_stray_far_cell_is_refused_before_the_sheet_is_loaded(column, row, reach):
    stray = b'<row r="%s"><c s="0" r="%s%s"><v>1</v></c></row>' % (row, column, row)
    assert f"reaches row {reach}" in only(xlsx_with(stray), "a.xlsx").reason


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    assert len(read(xlsx_with(b'<row r="1048576"><c r="Z1048576" s="0"/></row>'), "a.xlsx")) == 3


def test_an_open_document_sheet_is_measured_too():
    gap = '<table:table-cell table:number-columns-repeated="25"/>'
    empty = f'<table:table-row table:number-rows-repeated="1000000">{gap}</table:table-row>'
    assert only(ods_with(empty), "a.ods").title == "Bees"
    stray = f"{empty}<table:table-row>{gap}{ods_cell('x')}</table:table-row>"
    assert "row 1,000,003 and column 26" in only(ods_with(stray), "a.ods").reason


def xlsx_with_a_shared_text(length, cells):
    rows = b"".join(b'<row r="%d"><c r="A%d" t="s"><v>0</v></c></row>' % (n, n) for n in range(9, 9 + cells))
    with ZipFile(io.BytesIO(xlsx_with(rows))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return zipped(members | {"xl/sharedStrings.xml": f"<sst><si><t>{'a' * length}</t></si></sst>"})


def ods_with_a_repeated_text(length, rows=1, columns=1):
    cell = ods_cell("a" * length).replace(" ", f' table:number-columns-repeated="{columns}" ', 1)
    return ods_with(f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>')


@on_sqlite
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xlsx", xlsx_with_a_shared_text(200_000, cells=2000)),
        ("a.csv", ods_with_a_repeated_text(200_000, columns=2000)),
        ("a.ods.gz", gzip.compress(ods_with_a_repeated_text(200_000, rows=2000))),
    ],
    ids=["shared text", "repeated cell", "repeated row"],
)
def test_an_upload_whose_cells_repeat_a_long_text_is_refused(api, name, content):
    reply = api.request("POST", "/files", content, name=name)
    assert (reply.status_code, "repeated cells" in reply.json()["detail"]) == (413, True)


@on_sqlite
def test_an_upload_that_is_too_large_unzipped_is_refused(api):
    content = io.BytesIO(ods_with(""))
    with ZipFile(content, "a") as archive:
        archive.writestr("styles.xml", "")
        archive.getinfo("styles.xml").file_size = 2**30
    assert "unzipped" in api.request("POST", "/files", content.getvalue(), name="a.ods").json()["detail"]
