"""Documents, with their labels if they have any, from a file, a folder or a stream.

Bad input never raises: it is yielded as a `Rejection` in its place, and reading goes on where it can.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from app.connectors.files.formats import path_rows, stream_rows
from app.connectors.files.rows import Columns, Location, Reading, Rejection, Row, UnreadableError, map_rows
from app.connectors.files.values import (
    read_answer,
    read_date,
    read_date_in,
    read_json,
    read_name,
    read_names,
    read_text,
)

COLUMNS = Columns(
    {
        "text": [
            "text",
            "abstract",
            "body",
            "content",
            "full text",
            "abstract note",
            "summary",
            "description",
        ],
        "title": ["title", "headline", "article title", "document title", "primary title", "subject"],
        "html": ["html", "content html", "body html"],
        "id": ["id", "document id", "doc id", "guid"],
        "doi": ["doi"],
        "url": ["url", "link"],
        "source": ["source title", "source", "journal", "publication title", "outlet", "feed"],
        "published": [
            *["published", "published at", "date published", "publication date", "pub date", "date"],
            *["year", "publication year"],
        ],
        "metadata": ["metadata"],
        "relevant": ["relevant", "included", "label included", "include", "decision"],
        "label": ["label"],
        "topics": ["labels", "topics", "topic", "categories", "category"],
        "profile": ["profile"],
        "score": ["score"],
    },
    essential=["text", "title", "html"],
)
LABEL_COLUMNS = Columns(
    {
        "id": [*COLUMNS.names["id"], "document"],
        "doi": COLUMNS.names["doi"],
        "relevant": [*COLUMNS.names["relevant"], "label"],
        "profile": COLUMNS.names["profile"],
    },
    essential=["relevant"],
)
DOI_PREFIX = re.compile(r"^(https?://(dx\.)?doi\.org/|doi:\s*)", re.IGNORECASE)


@dataclass(slots=True, kw_only=True)
class Record:
    location: Location
    id: str | None = None
    title: str = ""
    text: str = ""
    html: str = ""
    url: str | None = None
    source: str | None = None
    published: datetime | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    relevant: bool | None = None
    profile: str | None = None
    """The profile that `relevant` is about, if the file says."""
    topics: list[str] = field(default_factory=list)

    def document(self) -> dict[str, Any]:
        """The document as `POST /v1/documents` takes it."""
        published = self.published.isoformat() if self.published else None
        fields = {"id": self.id, "title": self.title, "text": self.text, "html": self.html, "url": self.url}
        fields |= {"source": self.source, "published": published}
        return {name: value for name, value in {**fields, "metadata": self.metadata}.items() if value}


def _doi(fields: dict[str, Any]) -> str:
    return DOI_PREFIX.sub("", read_name(fields["doi"]))


def _id(fields: dict[str, Any]) -> str | None:
    if "id" in fields:
        return read_name(fields["id"])
    # Tables fill an absent DOI with words such as "n/a", which must not make many papers one.
    return f"doi:{doi.lower()}" if "doi" in fields and (doi := _doi(fields)).startswith("10.") else None


def label_in(row: Row, columns: Columns) -> dict[str, Any] | None:
    """The document and any profile that a row names, and whether it is relevant, unless it was not judged."""
    fields, _ = columns.split(row.values)
    relevant = read_answer(fields.get("relevant", ""))
    if relevant is None:
        return None
    if id := _id(fields):
        return {"document": id, "relevant": relevant, "profile": read_name(fields.get("profile", "")) or None}
    raise UnreadableError("no id or DOI says which document this label is about")


def _read_label(record: Record, value: Any, as_written: dict[str, Any]) -> None:
    """A column called `label` holds yes or no in some files, and a topic in others."""
    try:
        answer = read_answer(value)
    except UnreadableError as error:
        if re.fullmatch(r"-?[\d.]+", read_name(value)):
            raise UnreadableError(
                f"{error}; if the numbers are topics, give --column topics=label"
            ) from error
        record.topics += read_names(value)
        record.metadata |= as_written
    else:
        record.relevant = answer if record.relevant is None else record.relevant


def _published(value: Any, dates: dict[str, Any], reading: Reading) -> datetime:
    """Web of Science names the month in one column and the year in another."""
    years = [year for year in map(str, dates.values()) if re.fullmatch(r"\d{4}", year)]
    if years and isinstance(value, str) and any(map(str.isalpha, value)):
        return read_date_in(years[0], value)
    return read_date(value, reading.dates)


def _record(row: Row, columns: Columns, reading: Reading) -> Record:
    fields, metadata = columns.split(row.values)
    # Metadata is for every user to read, and a profile's name is not.
    metadata = {name: value for name, value in metadata.items() if COLUMNS.field(name) != "profile"}
    if not fields.keys() & columns.essential:
        found = ", ".join(name for name, value in row.values.items() if value) or "nothing"
        raise UnreadableError(f"no title, text or html; it has {found[:200]}")
    record = Record(location=row.location, id=_id(fields), metadata=metadata)
    for name, value in fields.items():
        match name:
            case "title" | "text" | "html":
                setattr(record, name, read_text(value))
            case "source" if isinstance(value, dict):
                record.source = read_name(value.get("name") or value.get("title") or value)
            case "url" | "source" | "profile":
                setattr(record, name, read_name(value))
            case "published":
                record.published = _published(value, columns.holding("published", row.values), reading)
            case "relevant":
                record.relevant = read_answer(value)
            case "topics":
                record.topics = read_names(value)
                metadata |= columns.holding(name, row.values)
            case "metadata":
                value = read_json(value)
                metadata.update(value if isinstance(value, dict) else {"metadata": value})
    if "doi" in fields:
        metadata["doi"] = _doi(fields)
    if "label" in fields:
        _read_label(record, fields["label"], columns.holding("label", row.values))
    return record


def records_in(
    rows: Iterable[Row | Rejection], columns: Columns, reading: Reading
) -> Iterator[Record | Rejection]:
    return map_rows(lambda row: _record(row, columns, reading), rows)


def read_records(path: Path, reading: Reading | None = None) -> Iterator[Record | Rejection]:
    """The documents of a file or a folder."""
    reading = reading or Reading()
    columns = COLUMNS.chosen(reading.columns)
    return records_in(path_rows(path, columns, reading), columns, reading)


def read_stream(stream: IO[bytes], name: str, reading: Reading | None = None) -> Iterator[Record | Rejection]:
    """The documents of an upload. `name` hints at the format."""
    reading = reading or Reading()
    columns = COLUMNS.chosen(reading.columns)
    return records_in(stream_rows(stream, name, columns, reading), columns, reading)
