"""Jobs, each stored in the transaction that makes it due."""

import time
import uuid
from collections import defaultdict
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.jobs import Job
from app.domain.streams import Stream
from app.storage import installation
from app.storage.prepared import Prepared
from app.storage.statements import among
from app.storage.tables import jobs, profiles, streams
from core.models.catalog import METHODS

ACTIVE = ("queued", "running")
DEFERRED = "deferred"
"""Training that fell due while its user was at the limit. It is not shown until it is queued."""
UNFINISHED = (*ACTIVE, DEFERRED)
LIMITED_KINDS = tuple(METHODS)


_UNFINISHED = (
    sa.select(jobs).where(sa.or_(*(jobs.c.state == state for state in UNFINISHED))).order_by(jobs.c.number)
)
_OF_STREAM = Prepared(_UNFINISHED.where(jobs.c.profile.is_(None), jobs.c.stream == sa.bindparam("stream")))
_OF_PROFILE = Prepared(_UNFINISHED.where(jobs.c.profile == sa.bindparam("profile")))


def add(
    connection: Connection,
    stream: int,
    kind: str,
    basis: int,
    profile: int | None = None,
    promote: str | None = None,
    params: dict[str, Any] | None = None,
    state: str = "queued",
) -> Job:
    """Queue a job, unless one that waits, or runs on the same data, will do the same work."""
    for job in active(connection, stream, profile):
        same = (job.kind, job.promote, job.params) == (kind, promote, params or {})
        if same and job.state == DEFERRED:
            change(connection, job.id, jobs.c.state == DEFERRED, state=state)
            return job._replace(state=state)
        if same and (job.state == "queued" or job.basis == basis):
            return job
    number = installation.next_number(connection)
    job = Job(
        number,
        uuid.uuid4().hex,
        kind,
        stream,
        profile,
        promote,
        params or {},
        basis,
        state,
        created_at=time.time(),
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
    """A profile's active and deferred jobs, or with None the stream's own."""
    rows = _OF_PROFILE(connection, profile=profile) if profile else _OF_STREAM(connection, stream=stream)
    return [Job(*row) for row in rows]


def of_stream(connection: Connection, stream: int, kind: str) -> list[Job]:
    """The active jobs of one of a stream's own kinds."""
    return [job for job in active(connection, stream, None) if job.kind == kind]


def latest(connection: Connection, stream: int, kind: str) -> Job | None:
    last = sa.select(sa.func.max(jobs.c.number)).filter_by(stream=stream, profile=None, kind=kind)
    return next(iter(_where(connection, jobs.c.number == last.scalar_subquery())), None)


def created_between(
    connection: Connection, numbers: Collection[int], start: float, end: float
) -> dict[int | None, list[Job]]:
    """By profile, the jobs of some profiles that were created in a period."""
    found = defaultdict(list)
    for job in _where(connection, among(jobs.c.profile, numbers), jobs.c.created_at.between(start, end)):
        found[job.profile].append(job)
    return found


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
    conditions = [jobs.c.number > after, jobs.c.state != DEFERRED]
    if user is not None:
        of_profiles = jobs.c.profile.in_(sa.select(profiles.c.number).filter_by(user=user, suspended=False))
        of_streams = jobs.c.stream.in_(sa.select(streams.c.number).filter_by(owner=user))
        conditions.append(of_profiles | (jobs.c.profile.is_(None) & of_streams))
    if stream is not None:
        conditions.append(jobs.c.stream == stream)
    for column, values in (jobs.c.kind, kinds), (jobs.c.state, states):
        conditions += [] if values is None else [column.in_(values)]
    return _where(connection, *conditions, limit=limit)


def held_by(worker: str | None) -> sa.ColumnElement[bool]:
    return jobs.c.worker == worker


def change(connection: Connection, id: str, *conditions: sa.ColumnElement[bool], **values: Any) -> bool:
    """Change a job unless it has ended. False tells its runner to stop."""
    update = sa.update(jobs).where(jobs.c.id == id, jobs.c.state.in_(UNFINISHED), *conditions)
    return connection.execute(update, values).rowcount > 0


def finish(
    connection: Connection, id: str, state: str, *conditions: sa.ColumnElement[bool], **values: Any
) -> bool:
    """End a job, and give its place to one of its user's that was deferred."""
    if not change(connection, id, *conditions, state=state, finished_at=time.time(), **values):
        return False
    owner = sa.select(profiles.c.user).join(jobs, jobs.c.profile == profiles.c.number).where(jobs.c.id == id)
    if user := connection.scalar(owner):
        queue_deferred(connection, user)
    return True


def _training_of(user: str) -> sa.ColumnElement[bool]:
    own = sa.select(profiles.c.number).filter_by(user=user)
    return jobs.c.kind.in_(LIMITED_KINDS) & jobs.c.profile.in_(own)


def room(connection: Connection, user: str) -> int:
    """How many more training jobs a user may have active."""
    count = sa.select(sa.func.count()).where(jobs.c.state.in_(ACTIVE), _training_of(user))
    return max(installation.user_jobs(connection) - connection.execute(count).scalar_one(), 0)


def queue_deferred(connection: Connection, user: str) -> None:
    """Queue as many of a user's deferred jobs as there is room for, oldest first."""
    deferred = (
        sa.select(jobs.c.id).where(jobs.c.state == DEFERRED, _training_of(user)).order_by(jobs.c.number)
    )
    # They may be of other streams, whose writers must not be waited for.
    chosen = deferred.limit(room(connection, user)).with_for_update(skip_locked=True)
    for id in connection.scalars(chosen).all():
        change(connection, id, state="queued")


def delete_finished(connection: Connection, before: float) -> None:
    connection.execute(sa.delete(jobs).where(jobs.c.finished_at < before))
