from typing import Literal

from app.api import dependencies
from app.api.dependencies import After, Limit, NamedUser, TheCaller, TheEngine, needs, position
from app.api.schemas.jobs import JobIn, JobOut, State
from app.domain.values import Page
from app.services import jobs

router = dependencies.router("jobs")


@router.post("/jobs", status_code=202, openapi_extra=needs("user"))
def start_job(engine: TheEngine, caller: TheCaller, wanted: JobIn, user: NamedUser = None) -> JobOut:
    """Queue a job, or get the active one that does the same work. `reindex` takes an admin."""
    return jobs.start(engine, caller, caller.user(wanted.user or user), wanted)


@router.get("/jobs", openapi_extra=needs("user"))
def list_jobs(
    engine: TheEngine,
    caller: TheCaller,
    state: Literal["active", State] | None = None,
    after: After = None,
    limit: Limit = 100,
    user: NamedUser = None,
) -> Page[JobOut]:
    """A user's jobs, oldest first. An admin who names no user sees all."""
    owner = None if caller.is_admin and user is None else caller.user(user)
    return jobs.page(engine, owner, state, position(after), limit)


@router.get("/jobs/{id}", openapi_extra=needs("user"))
def get_job(engine: TheEngine, caller: TheCaller, id: str) -> JobOut:
    return jobs.get(engine, caller, id)


@router.post("/jobs/{id}/cancel", openapi_extra=needs("user"))
def cancel_job(engine: TheEngine, caller: TheCaller, id: str) -> JobOut:
    """Cancel an active job. What serves stays as it is."""
    return jobs.cancel(engine, caller, id)
