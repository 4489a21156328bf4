"""Published spaces and the checkpoints of their context vectors.

These run to hundreds of megabytes, so each array has a row and a transaction of its own:
other writers get their turn, and nobody reads a space before it is published.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy import Connection

from app.domain.errors import Unavailable
from app.storage import installation, models
from app.storage.database import Database
from app.storage.packing import pack, unpack
from app.storage.tables import space_arrays

Part = Literal["space", "checkpoint", "finished"]
"""`finished` holds the context vectors only where they differ from the running sums of the checkpoint."""


NamedArrays = Iterable[tuple[str, NDArray[Any]]]


def _rows(space: int, part: Part, arrays: NamedArrays) -> Iterator[dict[str, Any]]:
    return (
        {"space": space, "part": part, "name": name, "array": pack({name: array})} for name, array in arrays
    )


def save(database: Database, space: int, part: Part, arrays: NamedArrays) -> None:
    for row in _rows(space, part, arrays):
        with database.write() as connection:
            connection.execute(sa.insert(space_arrays), row)


def insert(connection: Connection, space: int, part: Part, arrays: NamedArrays) -> None:
    """Save a small space within a transaction."""
    for row in _rows(space, part, arrays):
        connection.execute(sa.insert(space_arrays), row)


class Stored(Mapping[str, NDArray[Any]]):
    """One part's arrays, each fetched when it is asked for."""

    def __init__(self, database: Database, space: int, part: Part) -> None:
        self._database = database
        self._own = (space_arrays.c.space == space) & (space_arrays.c.part == part)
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
    connection: Connection, space: int, last_arrival: int, per_day: float, encoder: str | None
) -> None:
    """Have a space serve, unless a later one does. The encoder may have been turned off meanwhile."""
    state = installation.read(connection)
    if space > state.space:
        in_use = None if state.encoder_ready_at is None else encoder
        installation.change(
            connection, space=space, space_arrival=last_arrival, per_day=per_day, space_encoder=in_use
        )


def delete_after(connection: Connection, space: int) -> None:
    """Delete what failed attempts have left."""
    connection.execute(sa.delete(space_arrays).where(space_arrays.c.space > space))


def delete_before(database: Database, space: int, *, keep: int) -> None:
    """Delete older spaces, but for one that requests may still be reading."""
    old = (space_arrays.c.space < space) & (space_arrays.c.space != keep)
    with database.write() as connection:
        connection.execute(sa.delete(space_arrays).where(old))
    with database.write() as connection:
        models.delete_before(connection, space)
