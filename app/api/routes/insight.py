from typing import Annotated, Literal

from fastapi import Query

from app.api import dependencies
from app.api.dependencies import (
    After,
    Limit,
    NamedUser,
    ProfileId,
    TheCaller,
    TheDatabase,
    TheProfile,
    TheRuntime,
    needs,
    position,
)
from app.api.schemas.insight import PreviewIn, ReasonsIn, VerdictsIn
from app.domain.choices import QueueOrder
from app.domain.documents import SourceField
from app.domain.matches import Entry, Preview, Queue
from app.domain.reasons import Reasons, Verdicts
from app.domain.stats import ProfileStats
from app.domain.values import Moment, Page
from app.services import explain, matches, profiles, ranking, stats

router = dependencies.router("reading")
Group = Annotated[bool, Query(description="Fold near copies into one entry.")]


@router.get("/profiles/{id}/stats", openapi_extra=needs("user"))
def get_profile_stats(database: TheDatabase, runtime: TheRuntime, profile: TheProfile) -> ProfileStats:
    return stats.of_profile(database, runtime.models, profile)


@router.get("/profiles/{id}/matches", openapi_extra=needs("user"))
def list_matches(
    database: TheDatabase,
    profile: TheProfile,
    after: After = None,
    limit: Limit = 100,
    order: Literal["oldest", "newest"] = "oldest",
    group: Group = False,
) -> Page[Entry]:
    """What the profile delivered, as it was decided on arrival."""
    start = position(after) if after else None
    return matches.read(database, profile, start, limit, newest_first=order == "newest", group=group).page()


@router.get("/profiles/{id}/queue", openapi_extra=needs("user"))
def get_queue(
    database: TheDatabase,
    runtime: TheRuntime,
    profile: TheProfile,
    order: QueueOrder = "score",
    after: After = None,
    limit: Limit = 20,
    source: Annotated[SourceField | None, Query()] = None,
    since: Annotated[Moment | None, Query()] = None,
    group: Group = False,
) -> Queue:
    """Unlabelled documents by today's model, out of the latest 50,000 that qualify.

    `score` puts the likeliest first, and `uncertain` those nearest the threshold. `held_back` lists the
    likeliest of those not delivered. `sample` draws from those at random; its labels measure recall.
    """
    start = since.timestamp() if since else None
    return ranking.queue(
        database,
        runtime,
        profile,
        order,
        limit=limit,
        skip=position(after),
        source=source,
        since=start,
        group=group,
    )


@router.post("/profiles/{id}/reasons", name="explain", openapi_extra=needs("user"))
def get_reasons(
    database: TheDatabase,
    runtime: TheRuntime,
    caller: TheCaller,
    id: ProfileId,
    wanted: ReasonsIn,
    user: NamedUser = None,
) -> Reasons:
    """Why the profile scores a document as it does, whether it was delivered or not."""
    return explain.explain(
        database,
        runtime.models,
        profiles.find(database, caller.user(wanted.user or user), id),
        wanted.document,
    )


@router.post("/preview", openapi_extra=needs("user"))
def preview(
    database: TheDatabase, runtime: TheRuntime, caller: TheCaller, draft: PreviewIn, user: NamedUser = None
) -> Preview:
    """What a draft profile would have delivered from the latest 50,000 documents. Nothing is stored."""
    user = caller.user(draft.user or user)
    profile = profiles.find(database, user, draft.profile) if draft.profile else None
    return ranking.preview(database, runtime, profile, draft, draft.limit)


@router.post("/profiles/{id}/verdicts", openapi_extra=needs("user"))
def list_verdicts(
    database: TheDatabase,
    runtime: TheRuntime,
    caller: TheCaller,
    id: ProfileId,
    wanted: VerdictsIn,
    user: NamedUser = None,
) -> Verdicts:
    """Today's score and the deciding terms for each of a page of documents."""
    profile = profiles.find(database, caller.user(wanted.user or user), id)
    return explain.of_page(database, runtime.models, profile, wanted.documents)
