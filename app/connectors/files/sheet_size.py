"""Refuse a workbook whose stray cell would take gigabytes to read.

calamine fills the whole rectangle up to a sheet's last cell, at 32 bytes a cell, before it can be asked for
the size. The size that a sheet declares is no guide: it counts cells that are merely formatted.
"""

import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial, reduce
from typing import IO, NamedTuple
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from app.connectors.files.rows import UnreadableError
from app.domain.plurals import counted

MAX_EMPTY_CELLS = 2_000_000
MAX_EMPTY_CELLS_PER_FILLED = 30
FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,10})["'][^<>]*(?<!/)>\s*<(?!/)""")
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class _Size(NamedTuple):
    rows: int = 0
    columns: int = 0
    filled: int = 0


def _xlsx_size(sheet: IO[bytes]) -> _Size:
    size, rest = _Size(), b""
    for block in iter(partial(sheet.read, 1 << 20), b""):
        if cells := FILLED_CELL.findall(rest + block):
            letters, rows = zip(*cells, strict=True)
            last = max(set(letters), key=lambda column: (len(column), column))
            columns = reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, last, 0)
            size = _Size(
                max(size.rows, *map(int, rows)), max(size.columns, columns), size.filled + len(cells)
            )
        # A cell may begin in one block and end in the next.
        rest = block[-200:]
    return size


def _ods_sizes(content: IO[bytes]) -> Iterator[_Size]:
    size, rows = _Size(), 0
    for _, element in ElementTree.iterparse(content):
        if element.tag == f"{TABLE}table-row":
            rows += int(element.get(f"{TABLE}number-rows-repeated", 1))
            columns = 0
            for cell in element:
                columns += int(cell.get(f"{TABLE}number-columns-repeated", 1))
                if len(cell) or any(name.endswith("}value-type") for name in cell.attrib):
                    size = _Size(rows, max(size.columns, columns), size.filled + 1)
            element.clear()
        elif element.tag == f"{TABLE}table":
            yield size
            size, rows = _Size(), 0


def _sizes(content: bytes) -> Iterator[_Size]:
    # An .xls file is no archive and has at most 65,536 rows. calamine says what is wrong with a damaged one.
    damaged = (BadZipFile, zlib.error, ElementTree.ParseError, ValueError, RuntimeError)
    with suppress(*damaged), ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            with archive.open(name) as member:
                if name == "content.xml":
                    yield from _ods_sizes(member)
                elif re.search(r"worksheets/[^/]+\.xml$", name, re.IGNORECASE):
                    yield _xlsx_size(member)


def check_sheet_sizes(content: bytes) -> None:
    for rows, columns, filled in _sizes(content):
        if rows * columns - filled > max(MAX_EMPTY_CELLS, MAX_EMPTY_CELLS_PER_FILLED * filled):
            raise UnreadableError(
                f"a sheet reaches row {rows:,} and column {columns:,}, "
                f"but only {counted(filled, 'cell is', 'cells are')} filled; "
                "delete the stray cells far from the table (Ctrl+End goes there), or save the table as CSV"
            )
