"""RIS, the format of reference managers and literature databases, in both directions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import rispy

from app.connectors.files.decisions import ID_NOTE, SCORE_NOTE
from app.connectors.files.references import FIELD_NAMES, reference_row
from app.connectors.files.rows import Location, Rejection, Row, UnreadableError

START = re.compile(r"^TY\s{1,2}-", re.MULTILINE)
# A tag as it looks after a trip through a web page or a word processor.
TAG = re.compile(r"([A-Z][A-Z0-9])\s{1,2}[-–—](?:\s|$)")
WRITABLE = set(rispy.TAG_KEY_MAPPING.values()) - {"end_of_reference", "unknown_tag"}
RARE_TAG = re.compile(rf"(?!{'|'.join(rispy.TAG_KEY_MAPPING)})[A-Z][A-Z0-9]")
LISTS = {rispy.TAG_KEY_MAPPING[tag] for tag in rispy.LIST_TYPE_TAGS}


def ris_row(location: Location, lines: list[str]) -> Row | Rejection:
    """One reference, from its `TY` line up to its `ER` line."""
    # Left to itself, rispy cuts URLs at semicolons and drops an abstract's second `AB` paragraph.
    parser = rispy.RisParser(delimiter_tags_mapping={}, list_tags=list(rispy.TAG_KEY_MAPPING))
    (entry,) = parser.parse_lines(iter([*lines, "ER  -"]))
    entry |= entry.pop("unknown_tag", {})
    if None in entry:
        return Rejection(
            location, f"expected a tag such as 'TI  - ' on the next line, found {lines[1][:40]!r}"
        )
    return reference_row(
        location, {name: value if name in LISTS else _one_line(value) for name, value in entry.items()}
    )


def ris_rows(lines: Iterator[str], name: str) -> Iterator[Row | Rejection]:
    """One row a reference. rispy parses whole files only, so it is given one reference at a time."""
    reference: list[str] = []
    location = Location(name)
    unread = False
    for number, line in enumerate(lines, 1):
        if tag := TAG.match(line):
            line = f"{tag[1]}  - {line[tag.end() :]}"
        starts, ends = line.startswith("TY  -"), line.startswith("ER  -")
        if reference and (starts or ends):
            yield ris_row(location, reference)
            reference = []
        elif ends:
            yield Rejection(Location(name, number), "this reference does not begin with a 'TY  - ' line")
        if starts:
            location = Location(name, number)
        if line.strip() and (starts or reference):
            reference.append(line)
        unread = unread or bool(line.strip())
    if reference:
        yield Rejection(location, "the file ends before this reference's 'ER  - ' line; it may be cut short")
    elif unread and location.line is None:
        raise UnreadableError("not RIS: no line begins with 'TY  - '")


def _one_line(value: Any) -> str:
    return " ".join(map(_one_line, value)) if isinstance(value, list) else " ".join(str(value).splitlines())


def ris_reference(row: Mapping[str, Any], last_notes: Sequence[str] = (), tags: Sequence[str] = ()) -> str:
    """An exported document as one reference, with the metadata that RIS has tags for."""
    metadata = row.get("metadata") or {}
    entry: dict[str, Any] = {}
    for name in filter(WRITABLE.__contains__, metadata):
        value = metadata[name]
        values = value if isinstance(value, list) else [value]
        entry[name] = [_one_line(each) for each in values] if name in LISTS else _one_line(value)
    entry["unknown_tag"] = {tag: [_one_line(metadata[tag])] for tag in metadata if RARE_TAG.fullmatch(tag)}
    if metadata.get("pmid"):
        entry["unknown_tag"]["PM"] = [_one_line(metadata["pmid"])]
    if published := row.get("published"):
        entry.setdefault("year", published[:4])
        # The first instant of a year stands for a paper of which only the year is known.
        if published[4:19] != "-01-01T00:00:00" or published[:4] != entry["year"]:
            entry["date"] = published[:10].replace("-", "/")
    fields = {**row, "source": row.get("source") or metadata.get("journal")}
    entry |= {names[0]: _one_line(fields[field]) for field, names in FIELD_NAMES.items() if fields.get(field)}
    if row.get("url"):
        entry.setdefault("urls", []).insert(0, _one_line(row["url"]))
    notes = entry.setdefault("notes", [])
    # Programs number references afresh in each export, so the id goes in a note, which they keep.
    notes.append(ID_NOTE + _one_line(row["id"]))
    if row.get("relevant") is not None:
        notes.append("Tamiz_relevant" if row["relevant"] else "Tamiz_irrelevant")
    if row.get("score") is not None:
        notes.append(f"{SCORE_NOTE}{row['score']:.3f}")
    notes += map(_one_line, last_notes)
    entry.setdefault("keywords", []).extend(tags)
    # rispy heads each reference with its number, which is no part of the format.
    return str(rispy.dumps([entry], delimiter_tags_mapping={})).partition("\n")[2] + "\n"
