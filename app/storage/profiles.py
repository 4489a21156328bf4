"""Profiles and their settings."""

import time
from bisect import bisect_left
from collections.abc import Collection, Mapping
from itertools import accumulate
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.cursors import Selection
from app.domain.errors import NotFound
from app.domain.profiles import Profile, ProfileRef
from app.storage import installation, matches, streams, text_sizes
from app.storage.prepared import Prepared
from app.storage.statements import among
from app.storage.tables import profile_members, profiles

_NAMED = Prepared(
    sa.select(profiles).where(profiles.c.user == sa.bindparam("user"), among(profiles.c.id, "ids"))
)
_BY_NUMBER = Prepared(sa.select(profiles).where(among(profiles.c.number, "numbers")))
_CHANGED = Prepared(
    sa.select(profiles).where(
        profiles.c.stream == sa.bindparam("stream"), profiles.c.revision > sa.bindparam("revision")
    )
)
_REFS = sa.select(*profiles.c[ProfileRef._fields]).where(~profiles.c.suspended)
_UPDATE = Prepared(sa.update(profiles).where(among(profiles.c.number, "numbers")))


def add(connection: Connection, stream: int, user: str, id: str, settings: dict[str, Any]) -> Profile:
    number, revision = installation.next_number(connection), streams.advance(connection, stream, "revision")
    now, last_arrival = time.time(), streams.read(connection, stream).last_arrival
    profile = Profile(
        number, stream, user, id, revision, now, now, last_arrival, None, None, 0, 0, False, settings
    )
    connection.execute(sa.insert(profiles), profile._asdict())
    return profile


def change(connection: Connection, stream: int, numbers: Collection[int], **values: Any) -> int:
    """Set some columns, and give the revision that tells every process that the models are out of date."""
    if not numbers:
        return 0
    revision = streams.advance(connection, stream, "revision")
    note(connection, numbers, revision=revision, changed_at=time.time(), **values)
    return revision


def count_expired(connection: Connection, counts: Mapping[int, int]) -> None:
    if counts:
        update = sa.update(profiles).where(profiles.c.number == sa.bindparam("profile"))
        added = update.values(expired_matches=profiles.c.expired_matches + sa.bindparam("count"))
        connection.execute(added, [{"profile": profile, "count": count} for profile, count in counts.items()])


def note(connection: Connection, numbers: Collection[int], **values: Any) -> None:
    """Set columns on which no model depends."""
    _UPDATE(connection, numbers=numbers, **values)


def delete(connection: Connection, stream: int, numbers: Collection[int]) -> None:
    """Delete profiles with all that is theirs."""
    connection.execute(sa.delete(profiles).where(among(profiles.c.number, numbers)))
    matches.forget_profiles(connection, streams.read(connection, stream), numbers)
    streams.advance(connection, stream, "profiles_deleted", len(numbers))


def current(connection: Connection, profile: Profile) -> Profile:
    """The same profile as it is now."""
    if found := by_number(connection, [profile.number]):
        return found[profile.number]
    raise NotFound(f"The profile {profile.id!r} has just been deleted.", field="profile")


def named(connection: Connection, user: str, ids: Collection[str]) -> dict[str, Profile]:
    return {profile.id: profile for profile in map(Profile._make, _NAMED(connection, user=user, ids=ids))}


def by_number(connection: Connection, numbers: Collection[int]) -> dict[int, Profile]:
    return {
        profile.number: profile for profile in map(Profile._make, _BY_NUMBER(connection, numbers=numbers))
    }


def changed_since(connection: Connection, stream: int, revision: int) -> list[Profile]:
    return [Profile(*row) for row in _CHANGED(connection, stream=stream, revision=revision)]


def _selected(selection: Selection) -> list[sa.ColumnElement[bool]]:
    columns = profiles.c.stream, profiles.c.user, profiles.c.number
    return [column == value for column, value in zip(columns, selection, strict=True) if value is not None]


def _has_member(user: str) -> sa.ColumnElement[bool]:
    return profiles.c.number.in_(sa.select(profile_members.c.profile).filter_by(user=user))


def page(
    connection: Connection,
    selection: Selection,
    after: int,
    limit: int,
    *,
    member: str | None = None,
    shared: bool = False,
    max_bytes: int | None = None,
) -> list[Profile]:
    """Oldest first. With `member`, those shared with that user, and with `shared` their own too.

    The page ends with the profile whose settings take it past `max_bytes`.
    """
    query = sa.select(profiles).where(*_selected(selection), ~profiles.c.suspended, profiles.c.number > after)
    if member is not None:
        joined = _has_member(member)
        query = query.where(joined | (profiles.c.user == member) if shared else joined)
    query = query.order_by(profiles.c.number).limit(limit)
    if max_bytes:
        totals = list(accumulate(connection.scalars(query.with_only_columns(text_sizes.SETTINGS))))
        query = query.limit(min(limit, bisect_left(totals, max_bytes) + 1))
    return [Profile(*row) for row in connection.execute(query)]


def in_inbox(connection: Connection, selection: Selection, user: str, limit: int) -> list[Profile]:
    """A user's own and those shared with them, oldest first, but no reviews.

    Their settings hold only the rules, since a description and examples may take 20 MB.
    """
    query = sa.select(*profiles.c[Profile._fields[:-1]], profiles.c.settings["rules"]).where(
        *_selected(selection),
        ~profiles.c.suspended,
        _has_member(user) | (profiles.c.user == user),
        profiles.c.settings["review"]["reviewers"].as_integer().is_(None),
    )
    rows = connection.execute(query.order_by(profiles.c.number).limit(limit))
    return [Profile._make([*columns, {"rules": rules}]) for *columns, rules in rows]


def refs(connection: Connection, selection: Selection) -> list[ProfileRef]:
    """Those that are not suspended."""
    return [ProfileRef(*row) for row in connection.execute(_REFS.where(*_selected(selection)))]


def refs_by_number(connection: Connection, numbers: Collection[int]) -> list[ProfileRef]:
    return [ProfileRef(*row) for row in connection.execute(_REFS.where(among(profiles.c.number, numbers)))]


def streams_of(connection: Connection, user: str) -> set[int]:
    """The streams on which a user has a profile."""
    return set(connection.scalars(sa.select(profiles.c.stream).filter_by(user=user).distinct()))


def any_has_daily_goal(connection: Connection, stream: int) -> bool:
    has_goal = profiles.c.settings["goal"]["per_day"].as_float().is_not(None)
    return bool(connection.scalar(sa.select(sa.exists().where(profiles.c.stream == stream, has_goal))))


def with_schedule(connection: Connection, stream: int) -> list[Profile]:
    has_schedule = profiles.c.settings["schedule"]["kind"].as_string().is_not(None)
    return [
        Profile(*row)
        for row in connection.execute(sa.select(profiles).filter_by(stream=stream).where(has_schedule))
    ]


def numbers(connection: Connection, selection: Selection) -> list[int]:
    return list(connection.scalars(sa.select(profiles.c.number).where(*_selected(selection))))


def count(connection: Connection, selection: Selection) -> int:
    return (
        connection.scalar(sa.select(sa.func.count()).select_from(profiles).where(*_selected(selection))) or 0
    )


def counts_by_user(connection: Connection) -> dict[str, int]:
    return dict(
        connection.execute(sa.select(profiles.c.user, sa.func.count()).group_by(profiles.c.user)).all()
    )
