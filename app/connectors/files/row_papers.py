"""Give a paper the metadata that all papers share, from whichever cells hold it."""

from contextlib import suppress
from typing import Any

import orjson

from app.connectors.files.cells import Cells
from app.connectors.files.decisions import note_names
from app.connectors.files.papers import READERS, linked_doi, linked_pmid
from app.connectors.files.record import Record

# The service would refuse the whole paper for more than these.
MAX_METADATA_BYTES = 240_000
MAX_SOURCE_LENGTH = 500


def _shared(record: Record, cells: Cells) -> dict[str, Any]:
    """The shared keys, from their columns or else from the metadata, where they may be in any form."""
    shared = {}
    for key, read in READERS.items():
        given = record.metadata.pop(key, None)
        # An unreadable year was already reported as an unreadable date.
        is_noted = (
            key == "year" and not record.published and cells.used.get(key) == cells.used.get("published")
        )
        value = None if is_noted else cells.read(key, read)
        if value and key == "doi":
            record.id = record.id or f"doi:{value}"
        if not value and given is not None:
            value = cells.attempt(key, read, given)
        if value:
            shared[key] = value
    return shared


def _trim(record: Record, cells: Cells) -> None:
    """Some papers list thousands of authors and their addresses."""
    metadata = record.metadata
    if record.source and len(record.source) > MAX_SOURCE_LENGTH:
        record.source = None
        cells.leave_out(cells.used.get("source", "source"), "it is too long")
    # What JSON cannot hold is rejected when the document is sent.
    with suppress(orjson.JSONEncodeError):
        while len(orjson.dumps(metadata, default=str, option=orjson.OPT_INDENT_2)) > MAX_METADATA_BYTES:
            largest = max(metadata, key=lambda name: len(str(metadata[name])))
            del metadata[largest]
            cells.leave_out(largest, "it is too long")


def complete_paper(record: Record, cells: Cells) -> None:
    metadata = record.metadata
    metadata |= _shared(record, cells)
    if "year" not in metadata and record.published:
        metadata["year"] = record.published.year
    if "doi" not in metadata and record.url and (doi := linked_doi(record.url)):
        metadata["doi"] = doi
    if "pmid" not in metadata:
        # Zotero keeps a PMID in a note.
        places = [record.url, *(metadata[name] for name in note_names(tuple(metadata)))]
        if pmid := linked_pmid("\n".join(place for place in places if isinstance(place, str))):
            metadata["pmid"] = pmid
    record.has_local_id = record.has_local_id and record.id != metadata.get("pmid")
    # A paper without an id gets one from its source and URL, so there they stay as the file has them.
    if record.id:
        record.source = record.source or metadata.get("journal")
        record.url = record.url and record.url.split()[0]
    _trim(record, cells)
