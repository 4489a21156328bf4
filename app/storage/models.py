"""Fitted models, which can always be fitted again, and trained versions, which are a job's work."""

import time
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.jobs import Job
from app.domain.profiles import Profile
from app.storage import profiles, streams, tables
from app.storage.packing import pack, unpack
from app.storage.prepared import Prepared
from app.storage.statements import among, upsert
from app.storage.tables import models, versions
from core.arrays import Arrays

KEPT_VERSIONS = 10


class StoredModel(NamedTuple):
    profile: int
    space: int
    revision: int
    kind: str
    arrays: bytes


class Version(NamedTuple):
    number: int
    profile: int
    kind: str
    created_at: float
    labels: int
    params: dict[str, Any]
    measures: dict[str, float]


_OF_PROFILES = Prepared(
    sa.select(models).where(models.c.space == sa.bindparam("space"), among(models.c.profile, "numbers"))
)


def _profiles_of(stream: int) -> sa.Select[int]:
    return sa.select(tables.profiles.c.number).filter_by(stream=stream)


def save(connection: Connection, stream: int, fitted: Sequence[StoredModel]) -> None:
    """Store the models whose profile has neither changed nor gone since, and whose space is not past."""
    current = profiles.by_number(connection, [model.profile for model in fitted])
    revisions = {number: profile.revision for number, profile in current.items()}
    space = streams.read(connection, stream).space
    fresh = [
        model for model in fitted if revisions.get(model.profile) == model.revision and model.space >= space
    ]
    upsert(connection, models, [model._asdict() for model in fresh])


def of_profiles(connection: Connection, space: int, numbers: Collection[int]) -> dict[int, StoredModel]:
    rows = _OF_PROFILES(connection, space=space, numbers=numbers)
    return {model.profile: model for model in map(StoredModel._make, rows)}


def delete_before(connection: Connection, stream: int, space: int) -> None:
    connection.execute(
        sa.delete(models).where(models.c.profile.in_(_profiles_of(stream)), models.c.space < space)
    )


def add_version(
    connection: Connection,
    profile: Profile,
    job: Job,
    labels: int,
    measures: dict[str, float],
    arrays: Arrays,
    *,
    holds_deleted: bool,
) -> int:
    """Store a job's work as a version, and drop the oldest ones but for the one that serves."""
    numbers = [version.number for version in versions_of(connection, profile.number)]
    old = among(versions.c.number, {*numbers[: 1 - KEPT_VERSIONS]} - {profile.version})
    connection.execute(sa.delete(versions).where(versions.c.profile == profile.number, old))
    number = max([*numbers, profile.version or 0]) + 1
    version = Version(number, profile.number, job.kind, time.time(), labels, job.params, measures)
    connection.execute(
        sa.insert(versions), version._asdict() | {"holds_deleted": holds_deleted, "arrays": pack(arrays)}
    )
    return number


def chosen_version(connection: Connection, profile: Profile) -> Version | None:
    kept = versions_of(connection, profile.number) if profile.version else []
    return next((version for version in kept if version.number == profile.version), None)


def versions_of(connection: Connection, profile: int) -> list[Version]:
    query = sa.select(*versions.c[Version._fields]).where(versions.c.profile == profile)
    return [Version(*row) for row in connection.execute(query.order_by(versions.c.number))]


def version_arrays(connection: Connection, profile: int, number: int) -> tuple[str, Arrays] | None:
    query = sa.select(versions).where(versions.c.profile == profile, versions.c.number == number)
    row = connection.execute(query).first()
    return (row.kind, unpack(row.arrays)) if row else None


def mark_trained_since(connection: Connection, stream: int, arrived_at: float) -> None:
    """Note that the versions that were trained since a deleted document arrived may hold its terms."""
    since = versions.c.profile.in_(_profiles_of(stream)), versions.c.created_at >= arrived_at
    connection.execute(sa.update(versions).where(*since).values(holds_deleted=True))


def holding_deleted(connection: Connection, stream: int) -> list[Version]:
    query = sa.select(*versions.c[Version._fields]).where(versions.c.holds_deleted)
    return [
        Version(*row) for row in connection.execute(query.where(versions.c.profile.in_(_profiles_of(stream))))
    ]


def delete_version(connection: Connection, version: Version) -> None:
    """Also delete the profile's fitted models, which may hold a copy of it."""
    connection.execute(sa.delete(versions).filter_by(profile=version.profile, number=version.number))
    connection.execute(sa.delete(models).filter_by(profile=version.profile))
