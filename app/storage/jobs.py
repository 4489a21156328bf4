"""Jobs, stored in the very transaction that makes them due, and the workers that run them."""

import time
import uuid
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.jobs import Job
from app.domain.streams import Stream
from app.storage import installation
from app.storage.prepared import Prepared
from app.storage.statements import among, upsert
from app.storage.tables import jobs, profiles, streams, workers

ACTIVE = ("queued", "running")


_ACTIVE = sa.select(jobs).where(sa.or_(*(jobs.c.state == state for state in ACTIVE))).order_by(jobs.c.number)
_OF_STREAM = Prepared(_ACTIVE.where(jobs.c.profile.is_(None), jobs.c.stream == sa.bindparam("stream")))
_OF_PROFILE = Prepared(_ACTIVE.where(jobs.c.profile == sa.bindparam("profile")))


def add(
    connection: Connection,
    stream: int,
    kind: str,
    basis: int,
    profile: int | None = None,
    promote: str | None = None,
    params: dict[str, Any] | None = None,
) -> Job:
    """Queue a job, unless one that waits, or runs on the same data, will do the same work."""
    for job in active(connection, stream, profile):
        same = (job.kind, job.promote, job.params) == (kind, promote, params or {})
        if same and (job.state == "queued" or job.basis == basis):
            return job
    number = installation.next_number(connection)
    job = Job(
        number, uuid.uuid4().hex, kind, stream, profile, promote, params or {}, basis, created_at=time.time()
    )
    connection.execute(sa.insert(jobs), job._asdict())
    return job


def add_reindex(connection: Connection, stream: Stream) -> Job:
    return add(connection, stream.number, "reindex", stream.last_arrival + stream.deletions)


def _where(
    connection: Connection, *conditions: sa.ColumnElement[bool], limit: int | None = None
) -> list[Job]:
    query = sa.select(jobs).where(*conditions).order_by(jobs.c.number).limit(limit)
    return [Job(*row) for row in connection.execute(query)]


def by_id(connection: Connection, id: str) -> Job | None:
    return next(iter(_where(connection, jobs.c.id == id)), None)


def active(connection: Connection, stream: int, profile: int | None) -> list[Job]:
    """A profile's active jobs, or with None the stream's own."""
    rows = _OF_PROFILE(connection, profile=profile) if profile else _OF_STREAM(connection, stream=stream)
    return [Job(*row) for row in rows]


def of_stream(connection: Connection, stream: int, kind: str) -> list[Job]:
    """The active jobs of one of a stream's own kinds."""
    return [job for job in active(connection, stream, None) if job.kind == kind]


def latest(connection: Connection, stream: int, kind: str) -> Job | None:
    last = sa.select(sa.func.max(jobs.c.number)).filter_by(stream=stream, profile=None, kind=kind)
    return next(iter(_where(connection, jobs.c.number == last.scalar_subquery())), None)


def page(
    connection: Connection,
    *,
    user: str | None = None,
    stream: int | None = None,
    kinds: Collection[str] | None = None,
    states: Collection[str] | None = None,
    after: int = 0,
    limit: int | None = None,
) -> list[Job]:
    """A user's jobs are those of their profiles, and their streams' own."""
    conditions = [jobs.c.number > after]
    if user is not None:
        of_profiles = jobs.c.profile.in_(sa.select(profiles.c.number).filter_by(user=user, suspended=False))
        of_streams = jobs.c.stream.in_(sa.select(streams.c.number).filter_by(owner=user))
        conditions.append(of_profiles | (jobs.c.profile.is_(None) & of_streams))
    if stream is not None:
        conditions.append(jobs.c.stream == stream)
    for column, values in (jobs.c.kind, kinds), (jobs.c.state, states):
        conditions += [] if values is None else [column.in_(values)]
    return _where(connection, *conditions, limit=limit)


def change(connection: Connection, id: str, **values: Any) -> bool:
    """Change a job if it is still active. False tells its runner that it was cancelled or deleted."""
    return (
        connection.execute(sa.update(jobs).where(jobs.c.id == id, jobs.c.state.in_(ACTIVE)), values).rowcount
        > 0
    )


def finish(connection: Connection, id: str, state: str, **values: Any) -> bool:
    return change(connection, id, state=state, finished_at=time.time(), **values)


def delete_finished(connection: Connection, before: float) -> None:
    connection.execute(sa.delete(jobs).where(jobs.c.finished_at < before))


def heartbeat(connection: Connection, worker: str, beats: int) -> dict[str, int]:
    """Show that a worker lives, and give every worker's count. Counts need no shared clock."""
    upsert(connection, workers, [{"id": worker, "beats": beats}])
    return dict(connection.execute(sa.select(workers.c.id, workers.c.beats)).all())


def forget_workers(connection: Connection, ids: Collection[str]) -> None:
    connection.execute(sa.delete(workers).where(among(workers.c.id, ids)))
