"""Documents, with their labels if they have any, from a file, a folder or a stream.

Bad input never raises. A field that cannot be read is left out with a note. A row that cannot be read is
yielded as a `Rejection` in its place, and reading goes on where it can.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import IO

from app.connectors.files.fields import COLUMNS, LABEL_COLUMNS
from app.connectors.files.formats import path_rows, stream_rows
from app.connectors.files.record import Record
from app.connectors.files.record_reader import RecordReader
from app.connectors.files.row_labels import label_in, reference_in
from app.connectors.files.rows import Columns, ReadOptions, Rejection, Row

__all__ = [
    "COLUMNS",
    "LABEL_COLUMNS",
    "Record",
    "label_in",
    "read_records",
    "read_stream",
    "records_in",
    "reference_in",
]


def records_in(
    rows: Iterable[Row | Rejection], columns: Columns, reading: ReadOptions
) -> Iterator[Record | Rejection]:
    is_explained, has_records = not reading.expects_decisions, False
    for file, its_rows in groupby(rows, attrgetter("location.file")):
        reader = RecordReader(file, columns, reading)
        for record in reader.records(its_rows):
            has_records = has_records or isinstance(record, Record)
            yield record
        is_explained = is_explained or bool(reader.report.decisions or reader.report.layout.likely_decisions)
    if has_records and not is_explained and reading.note:
        reading.note(
            "No decision was found, so the profile learns nothing. Add a column named relevant, "
            "or label all the documents with --relevant or --irrelevant"
        )


def read_records(path: Path, reading: ReadOptions | None = None) -> Iterator[Record | Rejection]:
    """The documents of a file or a folder."""
    reading = reading or ReadOptions()
    columns = COLUMNS.chosen(reading.columns)
    return records_in(path_rows(path, columns, reading), columns, reading)


def read_stream(
    stream: IO[bytes], name: str, reading: ReadOptions | None = None
) -> Iterator[Record | Rejection]:
    """The documents of an upload. `name` hints at the format."""
    reading = reading or ReadOptions()
    columns = COLUMNS.chosen(reading.columns)
    return records_in(stream_rows(stream, name, columns, reading), columns, reading)
