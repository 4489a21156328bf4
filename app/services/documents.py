"""Reading stored documents."""

from collections.abc import Callable, Collection

from sqlalchemy import Connection

from app.domain.articles import Article
from app.domain.cursors import Selection
from app.domain.documents import Document, DocumentView
from app.domain.errors import NotFound
from app.domain.keys import Caller
from app.domain.profiles import Profile
from app.services import access
from app.storage import documents, labels, marks, matches, profiles
from app.storage.database import Database


def unknown_document(id: str) -> NotFound:
    return NotFound(f"There is no document {id[:200]!r}. POST it to /v1/documents first.", field="document")


def named(
    connection: Connection, stream: int, id: str, readers: Callable[[], Collection[int]] = tuple
) -> Document:
    """The document under an id, or else the latest retired one that a profile of `readers` labelled."""
    found = documents.with_retired(connection, stream, [id])
    if found and not found[-1].retired:
        return found[-1]
    for document in reversed(found):
        if not labels.profiles_on(connection, document.number).isdisjoint(readers()):
            return document
    raise unknown_document(id)


def get(database: Database, caller: Caller, stream: int, id: str) -> DocumentView:
    with database.read() as connection:
        own = Selection(stream, None if caller.is_admin else caller.key.user)
        return DocumentView.of(named(connection, stream, id, lambda: profiles.numbers(connection, own)))


def article(
    database: Database, caller: Caller, user: str | None, name: str | None, profile_id: str | None, id: str
) -> Article:
    """Of the documents under one id, one that the reader has saved goes first."""
    stream, profile = access.stream_and_profile(database, caller, user, name, profile_id)
    with database.read() as connection:
        reader = access.acting_user(connection, caller, profile) if profile else caller.user(user)
        stored = documents.with_retired(connection, stream, [id])
        marked = marks.of_documents(connection, reader, [document.number for document in stored])
        if saved := [document for document in stored if marked[document.number].saved_at]:
            return Article.of(saved[-1]).model_copy(update={"saved": True})
        own = Selection(stream, profile=profile.number) if profile else Selection(stream, reader)
        return Article.of(named(connection, stream, id, lambda: profiles.numbers(connection, own)))


def to_keep(connection: Connection, numbers: Collection[int]) -> set[int]:
    """Those of some documents that are retired rather than deleted: the labelled and the saved."""
    return labels.labelled(connection, numbers) | marks.marked(connection, numbers, saved=True)


class Decisions:
    """What was decided about some documents when they arrived."""

    def __init__(self, connection: Connection, numbers: Collection[int]) -> None:
        self._packed = matches.of_documents(connection, numbers)

    def delivered(self, profile: Profile, document: int) -> bool | None:
        """None if the document came before the profile."""
        if document <= profile.born_after:
            return None
        return profile.number in matches.unpack(self._packed[document])["profile"]
