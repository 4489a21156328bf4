"""What each person has read and saved, and when they last visited each profile."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.profiles import Profile, ProfileRef
from app.domain.reading import Mark, Reader
from app.storage import streams
from app.storage.reading_tables import marks, readers
from app.storage.statements import among, sorted_numbers, upsert
from core.arrays import Ints

_SAVED = marks.c.saved_at.is_not(None)


def of_documents(connection: Connection, user: str, documents: Collection[int]) -> dict[int, Mark]:
    """A blank mark for each document that has none."""
    query = sa.select(marks).filter_by(user=user).where(among(marks.c.document, documents))
    found = {mark.document: mark for mark in map(Mark._make, connection.execute(query))}
    return {number: found.get(number) or Mark(user, number) for number in documents}


def save(connection: Connection, changed: Sequence[Mark]) -> None:
    upsert(connection, marks, [mark._asdict() for mark in changed])


def read_by(connection: Connection, user: str, stream: int) -> Ints:
    """The rising numbers of the documents that a user has read."""
    query = sa.select(marks.c.document).filter_by(user=user).where(marks.c.read_at.is_not(None))
    return sorted_numbers(connection, query.where(streams.holds(stream, marks.c.document)))


def unread_again(connection: Connection, user: str, stream: int, read_at: float) -> int:
    """Unmark what was marked as read at one time."""
    update = sa.update(marks).filter_by(user=user, read_at=read_at).values(read_at=None)
    return connection.execute(update.where(streams.holds(stream, marks.c.document))).rowcount


def saved_by(connection: Connection, user: str) -> list[Mark]:
    """The latest first."""
    query = sa.select(marks).filter_by(user=user).where(_SAVED)
    return [
        Mark(*row) for row in connection.execute(query.order_by(marks.c.saved_at.desc(), marks.c.document))
    ]


def marked(connection: Connection, documents: Collection[int], *, saved: bool = False) -> set[int]:
    """Those of some documents that anyone has marked, or saved."""
    query = sa.select(marks.c.document).where(among(marks.c.document, documents))
    return set(connection.scalars(query.where(_SAVED) if saved else query))


def forget_documents(connection: Connection, documents: Collection[int]) -> None:
    if documents:
        connection.execute(sa.delete(marks).where(among(marks.c.document, documents)))


def forget_user(connection: Connection, user: str) -> int:
    """Gives how many rows were theirs."""
    return sum(
        connection.execute(sa.delete(table).filter_by(user=user)).rowcount for table in (marks, readers)
    )


def readers_of(
    connection: Connection, profiles: Collection[Profile | ProfileRef], user: str
) -> dict[int, Reader]:
    """By profile. Someone who has never visited one has seen what came before it."""
    query = (
        sa.select(readers).filter_by(user=user).where(among(readers.c.profile, [p.number for p in profiles]))
    )
    found = {reader.profile: reader for reader in map(Reader._make, connection.execute(query))}
    return {p.number: found.get(p.number) or Reader(p.number, user, p.born_after) for p in profiles}


def save_readers(connection: Connection, changed: Sequence[Reader]) -> None:
    upsert(connection, readers, [reader._asdict() for reader in changed])
