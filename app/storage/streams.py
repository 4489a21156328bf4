"""Streams and their members."""

import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.errors import NotFound
from app.domain.streams import MemberRole, Stream, number_at
from app.storage import search_index, tables
from app.storage.database import Database
from app.storage.matches import BLOCK
from app.storage.prepared import Prepared
from app.storage.statements import among, insert_many
from app.storage.tables import installation, stream_members, streams

_ERASED_PER_TRANSACTION = 2000

_EXISTING = (
    sa.select(streams, installation.c.indexing, installation.c.encoder_mode, installation.c.encoder_model)
    .join_from(streams, installation, sa.true())
    .where(streams.c.id.is_not(None))
)
_ONE = Prepared(_EXISTING.where(streams.c.number == sa.bindparam("number")))
_SOME = Prepared(_EXISTING.where(among(streams.c.number, "numbers")))
_NAMED = Prepared(
    _EXISTING.where(streams.c.owner == sa.bindparam("owner"), streams.c.id == sa.bindparam("id"))
)
_LAST_ARRIVALS = Prepared(
    sa.select(streams.c.number, streams.c.last_arrival).where(streams.c.id.is_not(None))
)
_UPDATE = Prepared(sa.update(streams).where(streams.c.number == sa.bindparam("stream")))
_ROLE = Prepared(
    sa.select(stream_members.c.role).where(
        stream_members.c.stream == sa.bindparam("stream"), stream_members.c.user == sa.bindparam("user")
    )
)
_SIZE = Prepared(sa.select(sa.func.sum(streams.c.size)).where(streams.c.owner == sa.bindparam("owner")))


def holds(stream: int, number: sa.ColumnElement[int]) -> sa.ColumnElement[bool]:
    """Whether a number that is made like an arrival's is in a stream's range."""
    return number.between(number_at(stream), number_at(stream + 1) - 1)


def read(connection: Connection, number: int) -> Stream:
    if rows := _ONE(connection, number=number):
        return Stream(*rows[0])
    raise NotFound("The stream has just been deleted.", field="stream")


def by_number(connection: Connection, numbers: Collection[int]) -> dict[int, Stream]:
    return {stream.number: stream for stream in map(Stream._make, _SOME(connection, numbers=numbers))}


def named(connection: Connection, owner: str, id: str) -> Stream | None:
    return next(map(Stream._make, _NAMED(connection, owner=owner, id=id)), None)


def _where(connection: Connection, *conditions: sa.ColumnElement[bool]) -> list[Stream]:
    return [
        Stream(*row) for row in connection.execute(_EXISTING.where(*conditions).order_by(streams.c.number))
    ]


def every(connection: Connection) -> list[Stream]:
    return _where(connection)


def owned_by(connection: Connection, user: str) -> list[Stream]:
    return _where(connection, streams.c.owner == user)


def readable_by(connection: Connection, user: str) -> list[Stream]:
    shared = sa.select(stream_members.c.stream).where(stream_members.c.user == user)
    return _where(
        connection, streams.c.owner.is_(None) | (streams.c.owner == user) | streams.c.number.in_(shared)
    )


def last_arrivals(connection: Connection) -> dict[int, int]:
    return dict(_LAST_ARRIVALS(connection))


def size_owned_by(connection: Connection, user: str) -> int:
    return int(_SIZE(connection, owner=user)[0][0] or 0)


def any_uses(connection: Connection, encoder: str) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(streams.c.space_encoder == encoder))))


def add(connection: Connection, owner: str, id: str) -> int:
    insert = sa.insert(streams).values(owner=owner, id=id, created_at=time.time()).returning(streams.c.number)
    number: int = connection.execute(insert).scalar_one()
    change(connection, number, last_arrival=number_at(number), space_arrival=number_at(number))
    return number


def change(connection: Connection, stream: int, /, **values: Any) -> None:
    _UPDATE(connection, stream=stream, **values)


def change_all(connection: Connection, **values: Any) -> None:
    connection.execute(sa.update(streams), values)


@cache
def _advance(counter: str) -> Prepared:
    column, update = streams.c[counter], sa.update(streams).where(streams.c.number == sa.bindparam("stream"))
    return Prepared(update.values({column: column + sa.bindparam("by")}).returning(column))


def advance(connection: Connection, stream: int, counter: str, by: int = 1) -> int:
    """Add to a counter, and give its new value."""
    return next((int(value) for (value,) in _advance(counter)(connection, stream=stream, by=by)), 0)


def role_of(connection: Connection, stream: int, user: str) -> MemberRole | None:
    return next((role for (role,) in _ROLE(connection, stream=stream, user=user)), None)


def members(connection: Connection, numbers: Collection[int]) -> dict[int, dict[str, MemberRole]]:
    found: dict[int, dict[str, MemberRole]] = defaultdict(dict)
    query = sa.select(stream_members).where(among(stream_members.c.stream, numbers))
    for stream, user, role in sorted(connection.execute(query)):
        found[stream][user] = role
    return found


def set_members(connection: Connection, stream: int, roles: Mapping[str, MemberRole]) -> None:
    connection.execute(sa.delete(stream_members).filter_by(stream=stream))
    insert_many(connection, stream_members, [(stream, *member) for member in roles.items()])


def detach(connection: Connection, stream: int) -> None:
    """Hide a stream from every query, and delete the rows that name it. `erase` deletes its documents."""
    for table in stream_members, tables.keys, tables.webhooks, tables.sources, tables.jobs, tables.profiles:
        connection.execute(sa.delete(table).filter_by(stream=stream))
    change(connection, stream, owner=None, id=None, space_encoder=None)


def detached(connection: Connection) -> list[int]:
    return list(connection.scalars(sa.select(streams.c.number).where(streams.c.id.is_(None))))


def erase(database: Database, stream: int) -> None:
    """In short transactions, since on SQLite every other writer waits for each."""
    blocks = tables.match_blocks.c.block.between(
        number_at(stream) // BLOCK, number_at(stream + 1) // BLOCK - 1
    )
    for column in tables.documents.c.number, tables.arrivals.c.number:
        some = sa.select(column).where(holds(stream, column)).limit(_ERASED_PER_TRANSACTION)
        deleted = _ERASED_PER_TRANSACTION
        while deleted == _ERASED_PER_TRANSACTION:
            with database.write(stream) as connection:
                deleted = connection.execute(sa.delete(column.table).where(column.in_(some))).rowcount
    search_index.purge(database)
    with database.write(stream) as connection:
        connection.execute(sa.delete(tables.match_blocks).where(blocks))
        connection.execute(sa.delete(tables.space_arrays).where(holds(stream, tables.space_arrays.c.space)))
        connection.execute(sa.delete(streams).filter_by(number=stream))
