"""Keys, of which only a hash is kept."""

from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.keys import Key
from app.storage.prepared import Prepared
from app.storage.statements import among, upsert
from app.storage.tables import keys

_BY_DIGEST = Prepared(sa.select(keys).where(among(keys.c.digest, "digests")))


def save(connection: Connection, key: Key) -> None:
    upsert(connection, keys, [key._asdict()])


def by_digest(connection: Connection, digests: Collection[str]) -> dict[str, Key]:
    return {key.digest: key for key in map(Key._make, _BY_DIGEST(connection, digests=digests))}


def every(connection: Connection) -> list[Key]:
    return [Key(*row) for row in connection.execute(sa.select(keys).order_by(keys.c.created_at, keys.c.id))]


def delete(connection: Connection, ids: Collection[str]) -> None:
    connection.execute(sa.delete(keys).where(among(keys.c.id, ids)))


def of_user(connection: Connection, user: str) -> list[Key]:
    return [Key(*row) for row in connection.execute(sa.select(keys).filter_by(user=user))]


def is_admin(connection: Connection, user: str) -> bool:
    return any("admin" in key.roles for key in of_user(connection, user))
