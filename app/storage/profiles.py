"""Profiles and their settings."""

import time
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.profiles import Profile
from app.storage import installation, matches
from app.storage.prepared import Prepared
from app.storage.statements import among
from app.storage.tables import profiles

_NAMED = Prepared(
    sa.select(profiles).where(profiles.c.user == sa.bindparam("user"), among(profiles.c.id, "ids"))
)
_BY_NUMBER = Prepared(sa.select(profiles).where(among(profiles.c.number, "numbers")))
_CHANGED = Prepared(sa.select(profiles).where(profiles.c.revision > sa.bindparam("revision")))
_UPDATE = Prepared(sa.update(profiles).where(among(profiles.c.number, "numbers")))


def add(connection: Connection, user: str, id: str, settings: dict[str, Any]) -> Profile:
    number, revision = (installation.advance(connection, counter) for counter in ("last_number", "revision"))
    now, last_arrival = time.time(), installation.read(connection).last_arrival
    profile = Profile(number, user, id, revision, now, now, last_arrival, None, None, 0, settings)
    connection.execute(sa.insert(profiles), profile._asdict())
    return profile


def change(connection: Connection, numbers: Collection[int], **values: Any) -> int:
    """Set some columns, and give the revision that tells every process that the models are out of date."""
    revision = installation.advance(connection, "revision")
    note(connection, numbers, revision=revision, changed_at=time.time(), **values)
    return revision


def note(connection: Connection, numbers: Collection[int], **values: Any) -> None:
    """Set columns on which no model depends."""
    _UPDATE(connection, numbers=numbers, **values)


def delete(connection: Connection, numbers: Collection[int]) -> None:
    """Delete profiles with all that is theirs."""
    connection.execute(sa.delete(profiles).where(among(profiles.c.number, numbers)))
    matches.forget_profiles(connection, numbers)
    installation.advance(connection, "profiles_deleted", len(numbers))


def named(connection: Connection, user: str, ids: Collection[str]) -> dict[str, Profile]:
    return {profile.id: profile for profile in map(Profile._make, _NAMED(connection, user=user, ids=ids))}


def by_number(connection: Connection, numbers: Collection[int]) -> dict[int, Profile]:
    return {
        profile.number: profile for profile in map(Profile._make, _BY_NUMBER(connection, numbers=numbers))
    }


def changed_since(connection: Connection, revision: int) -> list[Profile]:
    return [Profile(*row) for row in _CHANGED(connection, revision=revision)]


def _owned(user: str | None) -> sa.ColumnElement[bool]:
    return sa.true() if user is None else profiles.c.user == user


def page(connection: Connection, user: str | None, after: int, limit: int) -> list[Profile]:
    """One user's profiles, or everyone's, in the order that they were made."""
    query = sa.select(profiles).where(_owned(user), profiles.c.number > after).order_by(profiles.c.number)
    return [Profile(*row) for row in connection.execute(query.limit(limit))]


def any_has_daily_goal(connection: Connection) -> bool:
    has_goal = profiles.c.settings["goal"]["per_day"].as_float().is_not(None)
    return bool(connection.scalar(sa.select(sa.exists().where(has_goal))))


def numbers(connection: Connection, user: str | None = None) -> list[int]:
    return list(connection.scalars(sa.select(profiles.c.number).where(_owned(user))))


def count(connection: Connection, user: str | None = None) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(profiles).where(_owned(user))) or 0
