"""A row's label and topics, from its columns or from what a review tool wrote."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

from app.connectors.files.cells import Cells
from app.connectors.files.decisions import (
    ToolNotes,
    abstrackr_decision,
    read_answer,
    read_decision,
    take_tool_notes,
)
from app.connectors.files.import_options import file_name
from app.connectors.files.papers import read_doi, read_pmid
from app.connectors.files.record import LOCAL_ID, Record
from app.connectors.files.rows import Columns, Row, UnreadableError
from app.connectors.files.values import read_name, read_names, read_text


def _read_label(record: Record, column: str, value: Any) -> None:
    """A column called `label` holds yes or no in some files, and a topic in others."""
    try:
        answer = read_answer(value)
    except UnreadableError as error:
        if re.fullmatch(r"-?[\d.]+", read_name(value)):
            raise UnreadableError(
                f"{error}; if the numbers are topics, give --column topics=label"
            ) from error
        record.topics += read_names(value)
        record.metadata[column] = value
    else:
        record.relevant = answer if record.relevant is None else record.relevant


def read_labels(record: Record, cells: Cells) -> None:
    """Set the record's label and topics from their columns. Topics stay in the metadata too."""
    used = cells.used
    if "relevant" in used:
        record.relevant = cells.read("relevant", read_decision)
    if "topics" in used and (topics := cells.read("topics", read_names)):
        record.topics = topics
        record.metadata[used["topics"]] = cells.get("topics")
    if "label" in used:
        cells.read("label", partial(_read_label, record, used["label"]))


def tool_decision(cells: Cells, notes: ToolNotes | None) -> bool | None:
    """The decision in Abstrackr's columns, or in a tool's note."""
    if reviewers := cells.header.reviewers:
        votes = [cells.values[name] for name in reviewers if name in cells.values]
        return cells.attempt("consensus", abstrackr_decision, cells.values.get("consensus"), votes)
    return cells.attempt("decision", notes.decision) if notes else None


def label_in(row: Row, columns: Columns) -> dict[str, Any] | None:
    """The document and any profile that a row names, and whether it is relevant, unless it was not judged."""
    fields, others = columns.split(row.values)
    nested = others.get("metadata")
    notes = take_tool_notes({"notes": fields.get("notes")} | (nested if isinstance(nested, dict) else {}))
    relevant = read_decision(fields["relevant"]) if "relevant" in fields else notes and notes.decision()
    if relevant is None:
        return None
    id = read_name(fields["id"]) if "id" in fields else notes and notes.id()
    if not id and (doi := read_doi(fields.get("doi", ""))):
        id = f"doi:{doi}"
    if id:
        return {"document": id, "relevant": relevant, "profile": read_name(fields.get("profile", "")) or None}
    raise UnreadableError("no id or DOI says which document this label is about")


def reference_in(row: Row, columns: Columns, id: str) -> dict[str, Any]:
    """All that a row says of which document it is about. An import may have given that another id."""
    fields, _ = columns.split(row.values)
    reference = {"id": id, "has_local_id": bool(LOCAL_ID.fullmatch(id)), "file": file_name(row.location.file)}
    for name, read in {"title": read_text, "text": read_text, "doi": read_doi, "pmid": read_pmid}.items():
        with suppress(UnreadableError):
            if name in fields and (value := read(fields[name])):
                reference[name] = value
    return reference
