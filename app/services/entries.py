"""Documents as items of one profile's lists."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from app.domain.documents import Document, DocumentView
from app.domain.labels import Label
from app.domain.matches import Entry
from app.domain.values import moment_or_none
from app.storage import labels, marks


class Listed(NamedTuple):
    document: Document
    score: float
    copies: list[str]


def group_of(document: Document) -> str:
    return document.duplicate_of or document.id


def newest(copies: Iterable[Document]) -> Document:
    """A date in the future is a mistake, and makes no copy the newest."""
    return max(copies, key=lambda each: (min(each.dated, each.arrived_at), each.number))


def described(
    connection: Connection, listed: Sequence[tuple[int, Listed]], reader: str | None = None
) -> list[Entry]:
    """Each item comes with the number of its profile."""
    numbers = {item.document.number for _, item in listed}
    given = labels.of_pairs(connection, {profile for profile, _ in listed}, numbers)
    marked = marks.of_documents(connection, reader, numbers) if reader else {}

    def entry(item: Listed, its_labels: Collection[Label]) -> Entry:
        mark = marked.get(item.document.number)
        in_force = [each for each in its_labels if not each.set_aside and each.is_shown_to(reader)]
        return Entry(
            document=DocumentView.of(item.document),
            score=item.score,
            duplicate_of=item.document.duplicate_of,
            copies=item.copies,
            label=next((label.relevant for label in its_labels if label.teaches), None),
            labels={label.user: label.relevant for label in in_force},
            weights={label.user: label.weight for label in in_force if label.weight < 1},
            read_at=mark and moment_or_none(mark.read_at),
            saved_at=mark and moment_or_none(mark.saved_at),
        )

    return [entry(item, given[profile, item.document.number].values()) for profile, item in listed]
