"""The bytes of text that a user has stored outside documents."""

from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection

from app.storage.review_tables import maybes
from app.storage.statements import among
from app.storage.tables import labels, profile_members, profiles


def _bytes(connection: Connection, text: ColumnElement[str], *conditions: ColumnElement[bool]) -> int:
    # SQLite has `octet_length` only since 3.43.
    is_sqlite = connection.dialect.name == "sqlite"
    size = sa.func.length(sa.cast(text, sa.LargeBinary)) if is_sqlite else sa.func.octet_length(text)
    return connection.scalar(sa.select(sa.func.sum(size)).where(*conditions)) or 0


SETTINGS = sa.func.length(sa.cast(profiles.c.settings, sa.Text))
"""Of a profile's settings, whose JSON is ASCII."""


def of_settings(connection: Connection, numbers: Collection[int]) -> int:
    return connection.scalar(sa.select(sa.func.sum(SETTINGS)).where(among(profiles.c.number, numbers))) or 0


def of_profiles(connection: Connection, user: str) -> int:
    """The settings of the user's own profiles, as JSON."""
    return connection.scalar(sa.select(sa.func.sum(SETTINGS)).where(profiles.c.user == user)) or 0


def of_notes(connection: Connection, user: str) -> int:
    """The notes and reasons that the user wrote, on their own profiles and on those shared with them."""
    # Labels have no index by user.
    reached = sa.union(
        sa.select(profiles.c.number).filter_by(user=user),
        sa.select(profile_members.c.profile).filter_by(user=user),
    )
    written = sa.func.coalesce(labels.c.note, "") + sa.func.coalesce(labels.c.reason, "")
    return sum(
        _bytes(connection, text, table.c.profile.in_(reached), table.c.user == user)
        for table, text in ((labels, written), (maybes, maybes.c.note))
    )
