"""Documents, with their scores or labels, as JSON Lines, CSV or RIS. Each can be imported again."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import orjson

from app.connectors.files.ris import ris_reference
from app.connectors.files.rows import Format
from app.connectors.files.tables import FORMULA

FIELDS = ("id", "relevant", "score", "title", "text", "url", "source", "published", "metadata")

Rows = Iterable[Mapping[str, Any]]


def _json_lines(rows: Rows) -> Iterator[bytes]:
    for row in rows:
        filled = {name: row[name] for name in FIELDS if row.get(name) not in (None, "", {})}
        yield orjson.dumps(filled, option=orjson.OPT_APPEND_NEWLINE)


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return orjson.dumps(value).decode() if value else ""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def _csv_line(cells: Iterable[Any]) -> str:
    line = io.StringIO()
    # With every text in quotes, no spreadsheet starts a cell at a semicolon or a tab inside one.
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
    return line.getvalue()


def csv_lines(rows: Rows, columns: Sequence[str] = FIELDS) -> Iterator[bytes]:
    # Excel reads UTF-8 only after a byte-order mark.
    yield _csv_line(columns).encode("utf-8-sig")
    for row in rows:
        yield _csv_line(_cell(row.get(name)) for name in columns).encode()


def _ris(rows: Rows) -> Iterator[bytes]:
    return (ris_reference(row).encode() for row in rows)


WRITERS: dict[Format, Callable[[Rows], Iterator[bytes]]] = {
    Format.JSONL: _json_lines,
    Format.CSV: csv_lines,
    Format.RIS: _ris,
}


def write_rows(rows: Rows, format: Format) -> Iterator[bytes]:
    """The file, piece by piece. A row is a document as the API gives it, with `score` or `relevant`."""
    return WRITERS[format](rows)
