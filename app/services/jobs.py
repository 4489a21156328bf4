"""Asking for jobs, and watching them. A worker runs them; see `app.jobs`."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection

from app.domain.cursors import Selection
from app.domain.errors import Busy, Invalid, NotFound
from app.domain.jobs import Job, JobView, training_params
from app.domain.keys import Caller
from app.domain.plurals import counted
from app.domain.profiles import Profile
from app.domain.values import Page, moment_or_none
from app.runtime.fitting import shortfall
from app.services import job_triggers
from app.storage import jobs, labels, profiles, streams
from app.storage.database import Database


def _describe(connection: Connection, listed: Sequence[Job]) -> list[JobView]:
    owners = profiles.by_number(connection, {job.profile for job in listed if job.profile})
    found = streams.by_number(connection, {job.stream for job in listed})

    def describe(job: Job) -> JobView:
        profile = owners.get(job.profile or 0)
        times = {
            name: moment_or_none(getattr(job, name)) for name in ("created_at", "started_at", "finished_at")
        }
        names = {
            "stream": found[job.stream].name,
            "user": profile and profile.user,
            "profile": profile and profile.id,
        }
        return JobView.model_validate(job._asdict() | times | names)

    return [describe(job) for job in listed if job.stream in found]


def train(
    database: Database, profile: Profile, kind: str, promote: str, params: dict[str, Any], quota: int | None
) -> JobView:
    try:
        training_params(kind, params)
    except ValueError as error:
        raise Invalid(f"params: {error}", field="params") from error
    with database.write(profile.stream) as connection:
        profile = profiles.current(connection, profile)
        counts = labels.counts(connection, [profile.number])[profile.number]
        if lack := shortfall(kind, counts):
            raise Invalid(lack, field="profile")
        active = jobs.page(connection, user=profile.user, kinds=jobs.LIMITED_KINDS, states=jobs.ACTIVE)
        training = {job.id for job in active}
        job = job_triggers.train(connection, profile, counts.total, kind, promote, params, may_defer=False)
        if quota and job.id not in training and len(training) >= quota:
            raise Busy(
                f"A user may have {counted(quota, 'active job')}. Wait for one to end, or cancel one.",
                field="kind",
            )
        return _describe(connection, [job])[0]


def reindex(database: Database, stream: int) -> JobView:
    with database.write(stream) as connection:
        return _describe(connection, [jobs.add_reindex(connection, streams.read(connection, stream))])[0]


def _visible(connection: Connection, caller: Caller, id: str) -> Job:
    """A job is its profile's owner's, or else its stream's owner's."""
    job, key = jobs.by_id(connection, id), caller.key
    if job and key.stream in (None, job.stream):
        user = None if caller.is_admin else key.user
        if any(own.id == id for own in jobs.page(connection, user=user, after=job.number - 1, limit=1)):
            return job
    raise NotFound(f"There is no job {id[:100]!r}. GET /v1/jobs lists them.", field="id")


def get(database: Database, caller: Caller, id: str) -> JobView:
    with database.read() as connection:
        return _describe(connection, [_visible(connection, caller, id)])[0]


def cancel(database: Database, caller: Caller, id: str) -> JobView:
    """A running job stops at its next report of progress. One that has ended stays as it is."""
    with database.read() as connection:
        job = _visible(connection, caller, id)
    with database.write(job.stream) as connection:
        jobs.finish(connection, job.id, "cancelled")
    return get(database, caller, id)


def page(
    database: Database, selection: Selection, state: str | None, after: int, limit: int
) -> Page[JobView]:
    states = None if state is None else jobs.ACTIVE if state == "active" else [state]
    with database.read() as connection:
        found = jobs.page(
            connection,
            user=selection.user,
            stream=selection.stream,
            states=states,
            after=after,
            limit=limit + 1,
        )
        items = _describe(connection, found[:limit])
    return Page(
        items=items, cursor=str(found[len(items) - 1].number if items else after), more=len(found) > limit
    )
