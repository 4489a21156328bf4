from typing import Literal

from app.api import routing
from app.api.dependencies import (
    After,
    Limit,
    NamedStream,
    NamedUser,
    TheCaller,
    TheDatabase,
    TheSelection,
    TheSettings,
    position,
)
from app.api.routing import needs
from app.api.schemas.jobs import JobIn
from app.domain.jobs import JobView, State
from app.domain.values import Page
from app.services import access, jobs

router = routing.router("jobs")


@router.post("/jobs", status_code=202, openapi_extra=needs("user"))
def start_job(
    database: TheDatabase,
    settings: TheSettings,
    caller: TheCaller,
    wanted: JobIn,
    stream: NamedStream = None,
    user: NamedUser = None,
) -> JobView:
    """Queue a job, or get the active one that does the same work. `reindex` takes the stream's owner."""
    user = wanted.user or user
    if wanted.kind == "reindex":
        return jobs.reindex(
            database, access.stream(database, caller, wanted.stream or stream, user, "owner").number
        )
    profile = access.profile(database, caller, user, wanted.profile or "", as_owner=True)
    return jobs.train(
        database, profile, wanted.kind, wanted.promote, wanted.params, caller.quota(settings.user_jobs)
    )


@router.get("/jobs", openapi_extra=needs("user"))
def list_jobs(
    database: TheDatabase,
    selection: TheSelection,
    state: Literal["active", State] | None = None,
    after: After = None,
    limit: Limit = 100,
) -> Page[JobView]:
    """The jobs of a user's profiles and streams, oldest first. An admin who names no user sees all."""
    return jobs.page(database, selection, state, position(after), limit)


@router.get("/jobs/{id}", openapi_extra=needs("user"))
def get_job(database: TheDatabase, caller: TheCaller, id: str) -> JobView:
    return jobs.get(database, caller, id)


@router.post("/jobs/{id}/cancel", openapi_extra=needs("user"))
def cancel_job(database: TheDatabase, caller: TheCaller, id: str) -> JobView:
    """Cancel an active job. What serves stays as it is."""
    return jobs.cancel(database, caller, id)
