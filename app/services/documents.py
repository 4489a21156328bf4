"""Reading and deleting stored documents."""

from collections.abc import Collection

from sqlalchemy import Connection

from app.api.schemas.insight import Stats
from app.domain.documents import DocumentView
from app.domain.errors import NotFound
from app.encoder.cache import encoders
from app.runtime.stream import Engine
from app.services import encoder_use
from app.services.auth import Caller
from app.storage import documents, groups, installation, matches, profiles
from app.storage.documents import Document
from app.storage.profiles import Profile


def unknown(id: str) -> NotFound:
    return NotFound(f"There is no document {id[:200]!r}. POST it to /v1/documents first.", field="document")


def named(connection: Connection, id: str) -> Document:
    if document := documents.by_id(connection, [id]).get(id):
        return document
    raise unknown(id)


def get(engine: Engine, id: str) -> DocumentView:
    with engine.database.read() as connection:
        return DocumentView.of(named(connection, id))


def delete(engine: Engine, id: str) -> None:
    with engine.database.write() as connection:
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


def stats(engine: Engine, caller: Caller) -> Stats:
    with engine.database.read() as connection:
        state = installation.read(connection)
        own = (
            profiles.count(connection, None if caller.is_admin else caller.key.user)
            if caller.may("user")
            else 0
        )
        encoder = encoder_use.describe(connection, encoders.if_ready(state.space_encoder) is not None)
    return Stats(
        documents=state.documents,
        profiles=own,
        space=state.space,
        indexed_arrivals=state.space_arrival,
        arrivals=state.last_arrival,
        encoder=encoder,
    )
