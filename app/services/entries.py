"""Documents as items of one profile's lists."""

from typing import NamedTuple

from sqlalchemy import Connection

from app.domain.documents import Document, DocumentView
from app.domain.matches import Entry
from app.storage import labels


class Listed(NamedTuple):
    document: Document
    score: float
    copies: list[str]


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
