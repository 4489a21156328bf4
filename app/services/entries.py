"""Documents as items of one profile's lists."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sqlalchemy import Connection

from app.batching import batched
from app.domain.documents import DocumentView, Entry
from app.storage import documents, labels
from app.storage.documents import Document


class Listed(NamedTuple):
    document: Document
    score: float
    copies: list[str]


def fetched(connection: Connection, scored: Iterable[tuple[int, float]], batch_size: int) -> Iterator[Listed]:
    """Those of some (number, score) pairs that are still stored, read as they are needed."""
    for batch in batched(scored, batch_size):
        stored = documents.by_number(connection, [number for number, _ in batch])
        yield from (Listed(stored[number], score, []) for number, score in batch if number in stored)


def group_of(document: Document) -> str:
    return document.duplicate_of or document.id


def described(connection: Connection, profile: int, listed: list[Listed]) -> list[Entry]:
    given = labels.of_pairs(connection, [profile], [item.document.number for item in listed])
    votes = {label.document: label.relevant for label in given.values() if not label.set_aside}
    return [
        Entry(
            document=DocumentView.of(document),
            score=score,
            duplicate_of=document.duplicate_of,
            copies=copies,
            label=votes.get(document.number),
        )
        for document, score, copies in listed
    ]
