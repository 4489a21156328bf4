"""Asking for jobs, and watching them. A worker runs them; see `app.jobs`."""

from collections.abc import Sequence

from sqlalchemy import Connection

from app.api.schemas.jobs import JobIn, JobOut, training_params
from app.domain.errors import Busy, Invalid, NotFound
from app.domain.values import Page, moment_or_none
from app.runtime.fitting import shortfall
from app.runtime.stream import Engine
from app.services import job_triggers
from app.services import profiles as profile_service
from app.services.auth import Caller
from app.storage import installation, jobs, labels, profiles
from app.storage.jobs import Job
from core.models.catalog import METHODS


def _describe(connection: Connection, listed: Sequence[Job]) -> list[JobOut]:
    owners = profiles.by_number(connection, {job.profile for job in listed if job.profile})

    def describe(job: Job) -> JobOut:
        profile = owners.get(job.profile or 0)
        times = {
            name: moment_or_none(getattr(job, name)) for name in ("created_at", "started_at", "finished_at")
        }
        names = {"user": profile and profile.user, "profile": profile and profile.id}
        return JobOut.model_validate(job._asdict() | times | names)

    return [describe(job) for job in listed]


def _train(connection: Connection, engine: Engine, caller: Caller, user: str, wanted: JobIn) -> Job:
    if wanted.profile is None:
        raise Invalid(f"profile: name the profile to train {wanted.kind} for.", field="profile")
    try:
        training_params(wanted.kind, wanted.params)
    except ValueError as error:
        raise Invalid(f"params: {error}", field="params") from error
    profile = profile_service.named(connection, user, wanted.profile)
    counts = labels.counts(connection, [profile.number])[profile.number]
    if lack := shortfall(wanted.kind, counts):
        raise Invalid(lack, field="profile")
    active, most = jobs.page(connection, user=user, states=jobs.ACTIVE), engine.settings.user_jobs
    job = job_triggers.train(connection, profile, counts.total, wanted.kind, wanted.promote, wanted.params)
    if job not in active and sum(other.kind in METHODS for other in active) >= most and not caller.is_admin:
        raise Busy(f"A user may have {most} active jobs. Wait for one to end, or cancel one.", field="kind")
    return job


def start(engine: Engine, caller: Caller, user: str, wanted: JobIn) -> JobOut:
    with engine.database.write() as connection:
        if wanted.kind != "reindex":
            return _describe(connection, [_train(connection, engine, caller, user, wanted)])[0]
        caller.require("admin")
        if wanted.params:
            raise Invalid(
                "params: reindex takes none. The TAMIZ_INDEXING_ settings shape it.", field="params"
            )
        return _describe(
            connection, [jobs.add(connection, "reindex", installation.read(connection).last_arrival)]
        )[0]


def _visible(connection: Connection, caller: Caller, id: str) -> JobOut:
    found = _describe(connection, [job] if (job := jobs.by_id(connection, id)) else [])
    if not found or not (caller.is_admin or found[0].user == caller.key.user):
        raise NotFound(f"There is no job {id[:100]!r}. GET /v1/jobs lists them.", field="id")
    return found[0]


def get(engine: Engine, caller: Caller, id: str) -> JobOut:
    with engine.database.read() as connection:
        return _visible(connection, caller, id)


def cancel(engine: Engine, caller: Caller, id: str) -> JobOut:
    """A running job stops at its next report of progress. One that has ended stays as it is."""
    with engine.database.write() as connection:
        jobs.finish(connection, _visible(connection, caller, id).id, "cancelled")
        return _visible(connection, caller, id)


def page(engine: Engine, user: str | None, state: str | None, after: int, limit: int) -> Page[JobOut]:
    states = None if state is None else jobs.ACTIVE if state == "active" else [state]
    with engine.database.read() as connection:
        found = jobs.page(connection, user=user, states=states, after=after, limit=limit + 1)
        items = _describe(connection, found[:limit])
    return Page(
        items=items, cursor=str(found[len(items) - 1].number if items else after), more=len(found) > limit
    )
