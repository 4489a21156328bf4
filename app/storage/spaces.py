"""Published spaces and the checkpoints of their context vectors.

These can run to hundreds of megabytes, so each array has a row and a transaction of its own:
other writers get their turn, and nobody reads a space before it is published.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy import Connection

from app.domain.errors import Unavailable
from app.domain.streams import number_at
from app.storage import models, streams
from app.storage.database import Database
from app.storage.packing import pack, unpack
from app.storage.tables import space_arrays
from core.space import Space

Part = Literal["space", "checkpoint", "finished"]
"""`finished` holds the context vectors only where they differ from the running sums of the checkpoint."""


NamedArrays = Iterable[tuple[str, NDArray[Any]]]


def _rows(stream: int, space: int, part: Part, arrays: NamedArrays) -> Iterator[dict[str, Any]]:
    key = number_at(stream, space)
    return (
        {"space": key, "part": part, "name": name, "array": pack({name: array})} for name, array in arrays
    )


def save(database: Database, stream: int, space: int, part: Part, arrays: NamedArrays) -> None:
    for row in _rows(stream, space, part, arrays):
        with database.write(stream) as connection:
            # Raises if the stream has gone, as nothing would delete the row.
            streams.read(connection, stream)
            connection.execute(sa.insert(space_arrays), row)


def insert(connection: Connection, stream: int, space: int, part: Part, arrays: NamedArrays) -> None:
    """Save a small space within a transaction."""
    for row in _rows(stream, space, part, arrays):
        connection.execute(sa.insert(space_arrays), row)


class Stored(Mapping[str, NDArray[Any]]):
    """One part's arrays, each fetched when it is asked for."""

    def __init__(self, database: Database, stream: int, space: int, part: Part) -> None:
        self._database = database
        self._own = (space_arrays.c.space == number_at(stream, space)) & (space_arrays.c.part == part)
        with database.read() as connection:
            self._names = connection.scalars(sa.select(space_arrays.c.name).where(self._own)).all()

    def __getitem__(self, name: str) -> NDArray[Any]:
        with self._database.read() as connection:
            packed = connection.scalar(
                sa.select(space_arrays.c.array).where(self._own, space_arrays.c.name == name)
            )
        if packed is None:
            raise Unavailable("A new space was published while this one was being read. Try again.")
        return unpack(packed)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def publish(
    connection: Connection, stream: int, number: int, space: Space, encoder: str | None, **state: Any
) -> None:
    """Have a space serve, unless a later one does. The encoder may have been turned off meanwhile."""
    now = streams.read(connection, stream)
    if number > now.space:
        state |= {"space": number, "per_day": space.per_day, "space_built_at": space.clock}
        streams.change(
            connection, stream, space_encoder=None if now.encoder_ready_at is None else encoder, **state
        )


def _delete(connection: Connection, stream: int, *conditions: sa.ColumnElement[bool]) -> None:
    connection.execute(
        sa.delete(space_arrays).where(streams.holds(stream, space_arrays.c.space), *conditions)
    )


def delete_after(connection: Connection, stream: int, space: int) -> None:
    """Delete what failed attempts have left."""
    _delete(connection, stream, space_arrays.c.space > number_at(stream, space))


def delete_before(connection: Connection, stream: int, space: int, *, keep: int) -> None:
    """Delete older spaces with their models, but for one that requests may still be reading."""
    key = space_arrays.c.space
    _delete(connection, stream, key < number_at(stream, space), key != number_at(stream, keep))
    models.delete_before(connection, stream, space)
