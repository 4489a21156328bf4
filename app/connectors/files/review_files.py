"""A review's decisions as CSV or RIS, in the forms that ASReview and Zotero read."""

from collections.abc import Iterator
from itertools import batched
from typing import Any

from app.connectors.files.ris import ris_reference
from app.connectors.files.writers import csv_lines
from app.domain.articles import author_of
from app.domain.choices import PaperStatus
from app.domain.documents import DocumentView
from app.domain.keys import Caller
from app.domain.profiles import Profile
from app.domain.reviews import DecisionView, ReviewFormat
from app.services import access
from app.services.review_state import ReviewState
from app.storage import documents, reviews
from app.storage.database import Database

COLUMNS = [
    "id",
    "title",
    "abstract",
    "authors",
    "journal",
    "year",
    "doi",
    "pmid",
    "url",
    "included",
    "status",
    "exclusion_reason",
    "reviewer_decisions",
]
_ASREVIEW_NOTES = {True: "ASReview_relevant", False: "ASReview_irrelevant", None: "ASReview_not_seen"}


def _in_words(each: DecisionView) -> str:
    said = f"{each.by}{' (settled)' * each.settles}: {each.decision}"
    return ", ".join(filter(None, [said, each.reason, each.note]))


def _rows(
    database: Database, caller: Caller, profile: Profile, status: PaperStatus | None
) -> Iterator[dict[str, Any]]:
    with database.read() as connection:
        state, viewer = ReviewState(connection, profile), access.acting_user(connection, caller, profile)
        numbers = sorted(reviews.arrival_times(connection, profile.stream))
    for some in batched((number for number in numbers if status in (None, state.status(number))), 500):
        with database.read() as connection:
            stored = documents.by_number(connection, some)
        for number, document in stored.items():
            outcome = state.outcome(number)
            yield DocumentView.of(document).model_dump(mode="json") | {
                "relevant": outcome and outcome.relevant,
                "status": state.status(number),
                "exclusion_reason": state.reason(number) if outcome and not outcome.relevant else None,
                "reviewer_decisions": "; ".join(map(_in_words, state.decisions(number, viewer))),
            }


def _table_row(row: dict[str, Any]) -> dict[str, Any]:
    metadata = row["metadata"] or {}
    shared = {name: metadata.get(name) for name in ("year", "doi", "pmid")}
    own = {
        "abstract": row["text"],
        "authors": author_of(metadata),
        "journal": metadata.get("journal") or row["source"],
    }
    return row | shared | own | {"included": None if row["relevant"] is None else int(row["relevant"])}


def _reference(row: dict[str, Any]) -> bytes:
    """Zotero makes tags of keywords, and ASReview reads labels from notes."""
    notes = [_ASREVIEW_NOTES[row["relevant"]]]
    # These two openings mark a note as a reviewer's, so an import keeps it out of what the model reads.
    notes += [f"Exclusion reason: {row['exclusion_reason']}"] if row["exclusion_reason"] else []
    notes += [f"USER-NOTES: {row['reviewer_decisions']}"] if row["reviewer_decisions"] else []
    tags = [] if row["relevant"] is None else [f"Tamiz_{'relevant' if row['relevant'] else 'irrelevant'}"]
    return ris_reference(row, notes, tags).encode()


def decisions(
    database: Database, caller: Caller, profile: Profile, format: ReviewFormat, status: PaperStatus | None
) -> Iterator[bytes]:
    rows = _rows(database, caller, profile, status)
    return csv_lines(map(_table_row, rows), COLUMNS) if format == "csv" else map(_reference, rows)
