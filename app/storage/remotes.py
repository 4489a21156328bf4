"""What sources and webhooks share: each is another server, which one worker at a time contacts when due."""

import time
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, Table

from app.domain.remotes import LOCKED, Remote
from app.storage.cipher import cipher_of

CLOCK_MARGIN_SECONDS = 30
"""What was scheduled further in the future than this shows that the clock has been set back."""
_SECRET_COLUMNS = {"url", "secret"}


def _stamped(values: Mapping[str, Any]) -> dict[str, Any]:
    """Note when a due time is set. It may have been worked out just before the clock was set back."""
    if "due_at" not in values:
        return {**values}
    return {**values, "scheduled_at": max(time.time(), values.get("attempted_at") or 0)}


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
        values = _encrypted(connection, _stamped(vars(remote)))
        connection.execute(sa.insert(self._table), values | other_columns)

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
            update = sa.update(self._table).filter_by(id=id)
            connection.execute(update.values(_encrypted(connection, _stamped(values))))

    def make_due(self, connection: Connection, id: str, **values: Any) -> None:
        """Ask for an attempt at once. The result of one that is under way will be dropped."""
        self.change(connection, id, **{"due_at": time.time(), "leased_until": 0, "paused": False} | values)

    def delete(self, connection: Connection, **equal: Any) -> None:
        connection.execute(sa.delete(self._table).filter_by(**equal))

    def _is_due(self, now: float, lease_seconds: float) -> sa.ColumnElement[bool]:
        column = self._table.c
        is_free = (column.leased_until <= now) | (column.scheduled_at <= now - lease_seconds)
        return (column.due_at <= now) & is_free & ~column.paused

    def _is_from_future(self, now: float) -> sa.ColumnElement[bool]:
        return self._table.c.scheduled_at > now + CLOCK_MARGIN_SECONDS

    def any_due(self, connection: Connection, lease_seconds: float) -> bool:
        """Whether `lease` has anything to do."""
        now = time.time()
        wanted = self._is_due(now, lease_seconds) | self._is_from_future(now)
        return connection.scalar(sa.select(self._table.c.id).where(wanted).limit(1)) is not None

    def _reschedule(self, connection: Connection, now: float) -> None:
        """Make due what was scheduled before the clock was set back.

        A lease starts again from now and keeps its value, since its holder may still be sending.
        """
        due_at = self._table.c.due_at
        update = sa.update(self._table).where(self._is_from_future(now))
        connection.execute(update.values(scheduled_at=now, due_at=sa.case((due_at > now, now), else_=due_at)))

    def lease(self, connection: Connection, limit: int, seconds: float) -> list[Row]:
        """Those that work come first, so that many failing servers do not delay them."""
        now, column = time.time(), self._table.c
        self._reschedule(connection, now)
        due = sa.select(column.id).where(self._is_due(now, seconds))
        chosen = column.id.in_(
            connection.scalars(due.order_by(column.failures > 0, column.due_at).limit(limit)).all()
        )
        connection.execute(
            sa.update(self._table).where(chosen).values(leased_until=now + seconds, scheduled_at=now)
        )
        return self.where(connection, chosen)

    def release(self, connection: Connection, leased: Row, **values: Any) -> None:
        """Record an attempt, unless its lease has passed to another."""
        update = sa.update(self._table).filter_by(id=leased.id, leased_until=leased.leased_until)
        connection.execute(update.values(leased_until=0, **_encrypted(connection, _stamped(values))))
