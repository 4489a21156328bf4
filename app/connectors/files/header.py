"""What a row's column names say: which column holds which field, and which export it comes from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from app.connectors.files.decisions import note_names
from app.connectors.files.fields import COLUMNS, PAPER_FIELDS
from app.connectors.files.rows import Columns, spelling
from app.connectors.files.withholding import names_review_data

PAPER_SIGNS = {
    *map(spelling, ["doi", "item doi", "pmid", "pubmed id", "abstract", "abstract note", "issn"]),
    *map(spelling, ["journal", "journal title", "source title", "publication title", "container title"]),
    *map(spelling, ["publication year", "published year", "short title", "title primary", "ti"]),
}
ABSTRACKR_REVIEWER = re.compile(r"general notes \((.+)\)")
SCREENING = re.compile(
    r"(reviewer|rater)[ _]?\d|screener|screened|asreview_|consensus$"
    r"|screening([ _]?(result|outcome|status)|$)",
    re.IGNORECASE,
)
REMARKS = re.compile(r"(?<!abstract )\b(notes?|comments?|remarks?)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Header:
    """The meaning of a set of column names, worked out once for all the rows that have them."""

    fields: dict[str, list[str]]
    """The columns that may hold each field, best first."""
    is_paper: bool
    has_notes: bool
    private: list[str]
    """Columns that are never metadata."""
    reviewers: list[str]
    """Abstrackr has a column of votes for each reviewer, under the reviewer's name."""


def _private(names: tuple[str, ...], *, is_paper: bool, is_screened: bool) -> set[str]:
    # By the usual names, since the user may have chosen other columns for these fields.
    private = {name for name in names if COLUMNS.field(name) in ("relevant", "profile")}
    if is_paper or is_screened:
        private.update(filter(names_review_data, names))
    if is_paper and (is_screened or "Covidence #" in names):
        private.update(name for name in names if REMARKS.search(name) or spelling(name) == "tags")
    return private


def read_header(names: tuple[str, ...], columns: Columns, chosen: Mapping[str, str]) -> Header:
    fields = dict(columns.arranged(names))
    spellings = set(map(spelling, names))
    is_screened = bool(chosen.get("relevant")) or any(
        COLUMNS.field(name) == "relevant" or SCREENING.match(name) for name in names
    )
    is_citation = {"title", "year"} <= spellings and "text" not in fields
    is_paper = (
        not spellings.isdisjoint(PAPER_SIGNS)
        or {"authors", "year"} <= spellings
        or (is_citation and (is_screened or "authors" in fields))
        or any(chosen.get(field) for field in ("doi", *PAPER_FIELDS))
    )
    if not is_paper:
        fields = {field: held for field, held in fields.items() if field not in PAPER_FIELDS}
    # In Web of Science's table of two-letter tags, `ID` holds keywords.
    if "TI" in names and "UT" in names and "id" not in chosen:
        fields.pop("id", None)
    # Elsewhere `Source` may name the database.
    if "centralid" in spellings and "source" in fields:
        fields.setdefault("journal", fields["source"])
    reviewers = [found[1] for found in map(ABSTRACKR_REVIEWER.fullmatch, names) if found]
    private = _private(names, is_paper=is_paper, is_screened=is_screened).union(reviewers)
    return Header(
        fields, is_paper, bool(note_names(names)), [name for name in names if name in private], reviewers
    )
