"""What sources and webhooks share: each is another server, which one worker at a time contacts when due."""

import time
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Table

from app.domain.remotes import LOCKED, Remote
from app.storage.cipher import cipher_of

_SECRET_COLUMNS = {"url", "secret"}


def _encrypted(connection: Connection, values: Mapping[str, Any]) -> dict[str, Any]:
    """A URL is a secret too, since it may hold a password or a token."""
    cipher = cipher_of(connection)
    return {
        name: cipher.encrypt(value) if name in _SECRET_COLUMNS and value else value
        for name, value in values.items()
    }


def _decrypted(connection: Connection, row: dict[str, Any]) -> dict[str, Any]:
    plain = {name: cipher_of(connection).decrypt(row[name]) for name in _SECRET_COLUMNS if row[name]}
    if None in plain.values():
        return row | dict.fromkeys(plain, "") | {"error": LOCKED, "failures": max(row["failures"], 1)}
    return row | plain | ({"error": None} if row["error"] == LOCKED else {})


class Remotes[Row: Remote]:
    def __init__(self, table: Table, row: type[Row]) -> None:
        self._table, self._row = table, row
        self._columns = [table.c[column.name] for column in fields(row)]

    def add(self, connection: Connection, remote: Row, **other_columns: Any) -> None:
        connection.execute(sa.insert(self._table), _encrypted(connection, vars(remote)) | other_columns)

    def where(self, connection: Connection, *conditions: sa.ColumnElement[bool], **equal: Any) -> list[Row]:
        """Oldest first."""
        query = sa.select(*self._columns).where(*conditions).filter_by(**_encrypted(connection, equal))
        rows = connection.execute(query.order_by(self._table.c.created_at, self._table.c.id))
        return [self._row(**_decrypted(connection, row)) for row in map(dict, rows.mappings())]

    def next_due(self, connection: Connection) -> float | None:
        """When the next attempt may start, if any is to come."""
        column = self._table.c
        start = sa.case((column.leased_until > column.due_at, column.leased_until), else_=column.due_at)
        due_at: float | None = connection.scalar(sa.select(sa.func.min(start)).where(~column.paused))
        return due_at

    def change(self, connection: Connection, id: str, **values: Any) -> None:
        if values:
            connection.execute(sa.update(self._table).filter_by(id=id).values(_encrypted(connection, values)))

    def make_due(self, connection: Connection, id: str, **values: Any) -> None:
        """Ask for an attempt at once. The result of one that is under way will be dropped."""
        self.change(connection, id, **{"due_at": time.time(), "leased_until": 0, "paused": False} | values)

    def delete(self, connection: Connection, **equal: Any) -> None:
        connection.execute(sa.delete(self._table).filter_by(**equal))

    def due(self, connection: Connection, limit: int) -> list[str]:
        """Those that work come first, so that a crowd of dead servers does not hold them up."""
        now, column = time.time(), self._table.c
        query = sa.select(column.id).where(column.due_at <= now, column.leased_until <= now, ~column.paused)
        return list(connection.scalars(query.order_by(column.failures > 0, column.due_at).limit(limit)))

    def lease(self, connection: Connection, limit: int, seconds: float) -> list[Row]:
        chosen = self._table.c.id.in_(self.due(connection, limit))
        connection.execute(sa.update(self._table).where(chosen).values(leased_until=time.time() + seconds))
        return self.where(connection, chosen)

    def release(self, connection: Connection, leased: Row, **values: Any) -> None:
        """Record an attempt, unless its lease has passed to another."""
        update = sa.update(self._table).filter_by(id=leased.id, leased_until=leased.leased_until)
        connection.execute(update.values(leased_until=0, **_encrypted(connection, values)))
