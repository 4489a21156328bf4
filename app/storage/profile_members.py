"""The people with whom a profile is shared."""

from collections import defaultdict
from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy import Connection

from app.storage.statements import among, insert_many
from app.storage.tables import profile_members, profiles


def of_profiles(connection: Connection, numbers: Collection[int]) -> dict[int, list[str]]:
    found = defaultdict(list)
    query = sa.select(profile_members).where(among(profile_members.c.profile, numbers))
    for profile, user in sorted(connection.execute(query)):
        found[profile].append(user)
    return found


def includes(connection: Connection, profile: int, user: str) -> bool:
    return (
        connection.execute(sa.select(profile_members).filter_by(profile=profile, user=user)).first()
        is not None
    )


def replace(connection: Connection, profile: int, users: Collection[str]) -> None:
    connection.execute(sa.delete(profile_members).filter_by(profile=profile))
    insert_many(connection, profile_members, [(profile, user) for user in users])


def remove(connection: Connection, user: str, stream: int | None = None) -> int:
    """Take a user off the profiles of one stream, or of all. Gives how many those were."""
    deletion = sa.delete(profile_members).filter_by(user=user)
    if stream is not None:
        deletion = deletion.where(
            profile_members.c.profile.in_(sa.select(profiles.c.number).filter_by(stream=stream))
        )
    return connection.execute(deletion).rowcount
