"""Documents as items of one profile's lists."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from app.domain.documents import Document, DocumentView
from app.domain.labels import Label
from app.domain.matches import Entry
from app.storage import labels


class Listed(NamedTuple):
    document: Document
    score: float
    copies: list[str]


def group_of(document: Document) -> str:
    return document.duplicate_of or document.id


def described(connection: Connection, listed: Sequence[tuple[int, Listed]]) -> list[Entry]:
    """Each item comes with the number of its profile."""
    given = labels.of_pairs(
        connection, {profile for profile, _ in listed}, {item.document.number for _, item in listed}
    )

    def entry(item: Listed, its_labels: Collection[Label]) -> Entry:
        return Entry(
            document=DocumentView.of(item.document),
            score=item.score,
            duplicate_of=item.document.duplicate_of,
            copies=item.copies,
            label=next((label.relevant for label in its_labels if label.teaches), None),
            labels={label.user: label.relevant for label in its_labels if not label.set_aside},
        )

    return [entry(item, given[profile, item.document.number].values()) for profile, item in listed]
