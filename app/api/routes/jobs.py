from typing import Literal

from app.api import dependencies
from app.api.dependencies import After, Limit, NamedUser, TheCaller, TheDatabase, TheSettings, needs, position
from app.api.schemas.jobs import JobIn
from app.domain.jobs import JobView, State
from app.domain.values import Page
from app.services import jobs, profiles

router = dependencies.router("jobs")


@router.post("/jobs", status_code=202, openapi_extra=needs("user"))
def start_job(
    database: TheDatabase, settings: TheSettings, caller: TheCaller, wanted: JobIn, user: NamedUser = None
) -> JobView:
    """Queue a job, or get the active one that does the same work. `reindex` takes an admin."""
    user = caller.user(wanted.user or user)
    if wanted.kind == "reindex":
        return jobs.reindex(database, caller)
    profile = profiles.find(database, user, wanted.profile or "")
    return jobs.train(
        database, profile, wanted.kind, wanted.promote, wanted.params, caller.quota(settings.user_jobs)
    )


@router.get("/jobs", openapi_extra=needs("user"))
def list_jobs(
    database: TheDatabase,
    caller: TheCaller,
    state: Literal["active", State] | None = None,
    after: After = None,
    limit: Limit = 100,
    user: NamedUser = None,
) -> Page[JobView]:
    """A user's jobs, oldest first. An admin who names no user sees all."""
    owner = None if caller.is_admin and user is None else caller.user(user)
    return jobs.page(database, owner, state, position(after), limit)


@router.get("/jobs/{id}", openapi_extra=needs("user"))
def get_job(database: TheDatabase, caller: TheCaller, id: str) -> JobView:
    return jobs.get(database, caller, id)


@router.post("/jobs/{id}/cancel", openapi_extra=needs("user"))
def cancel_job(database: TheDatabase, caller: TheCaller, id: str) -> JobView:
    """Cancel an active job. What serves stays as it is."""
    return jobs.cancel(database, caller, id)
