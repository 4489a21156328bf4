"""Reading and deleting stored documents."""

from collections.abc import Collection

from sqlalchemy import Connection

from app.domain.documents import Document, DocumentView
from app.domain.errors import NotFound
from app.domain.profiles import Profile
from app.storage import documents, groups, matches
from app.storage.database import Database


def unknown(id: str) -> NotFound:
    return NotFound(f"There is no document {id[:200]!r}. POST it to /v1/documents first.", field="document")


def named(connection: Connection, id: str) -> Document:
    if document := documents.by_id(connection, [id]).get(id):
        return document
    raise unknown(id)


def get(database: Database, id: str) -> DocumentView:
    with database.read() as connection:
        return DocumentView.of(named(connection, id))


def delete(database: Database, id: str) -> None:
    with database.write() as connection:
        document = named(connection, id)
        # The id may be used again, for another story.
        groups.leave(connection, [document])
        documents.delete(connection, [document.number])


class Decisions:
    """What was decided about some documents when they arrived."""

    def __init__(self, connection: Connection, numbers: Collection[int]) -> None:
        self._packed = matches.of_documents(connection, numbers)

    def delivered(self, profile: Profile, document: int) -> bool | None:
        """None if the document came before the profile."""
        if document <= profile.born_after:
            return None
        return profile.number in matches.unpack(self._packed[document])["profile"]
