"""Which worker holds which job. A claim lasts until the job's thread ends, even if the job is cancelled."""

from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from app.storage.jobs import ACTIVE, UNFINISHED
from app.storage.tables import jobs, profiles, streams

SCOPE = "/jobs"
"""Workers take turns in this scope of `Database.write`."""


class Claim(NamedTuple):
    id: str
    kind: str
    state: str
    worker: str | None
    beats: int
    user: str | None
    """The owner of the job's profile, or else of its stream."""


_OPEN = (
    sa.select(*jobs.c[Claim._fields[:-1]], sa.func.coalesce(profiles.c.user, streams.c.owner))
    .join_from(jobs, streams, jobs.c.stream == streams.c.number)
    .outerjoin(profiles, jobs.c.profile == profiles.c.number)
    # Unlike IS NOT NULL, the comparison lets SQLite use the index.
    .where(jobs.c.state.in_(UNFINISHED) | (jobs.c.worker > ""))
)


def current(connection: Connection) -> list[Claim]:
    """The jobs that have not ended or are still held, oldest first."""
    rows = connection.execute(_OPEN.add_columns(jobs.c.number))
    return [Claim(*row[:-1]) for row in sorted(rows, key=lambda row: row[-1])]


def take(connection: Connection, id: str, worker: str) -> bool:
    free = sa.update(jobs).filter_by(id=id, worker=None).where(jobs.c.state.in_(ACTIVE))
    return connection.execute(free.values(worker=worker, beats=jobs.c.beats + 1)).rowcount > 0


def beat(connection: Connection, id: str, worker: str) -> None:
    """Show that a job's worker lives. A count needs no shared clock."""
    connection.execute(sa.update(jobs).filter_by(id=id, worker=worker).values(beats=jobs.c.beats + 1))


def release(connection: Connection, id: str, worker: str, *, crashed: bool) -> int:
    """Queue a job again if it has not ended. Gives its crashes, or 0 if it has ended or passed to another."""
    held = sa.update(jobs).filter_by(id=id, worker=worker)
    again = held.where(jobs.c.state.in_(ACTIVE)).values(
        state="queued", progress=0.0, started_at=None, crashes=jobs.c.crashes + int(crashed)
    )
    crashes = connection.scalar(again.returning(jobs.c.crashes))
    connection.execute(held.values(worker=None))
    return crashes or 0
