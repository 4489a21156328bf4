from typing import Annotated, Literal

from fastapi import Query

from app.api import dependencies
from app.api.dependencies import (
    After,
    Limit,
    NamedUser,
    ProfileId,
    TheCaller,
    TheEngine,
    TheProfile,
    needs,
    position,
)
from app.api.schemas.insight import (
    Preview,
    PreviewIn,
    ProfileStats,
    Queue,
    Reasons,
    ReasonsIn,
    Verdicts,
    VerdictsIn,
)
from app.domain.choices import QueueOrder
from app.domain.documents import Entry, Source
from app.domain.values import Moment, Page
from app.services import explain, profiles, ranking, stats
from app.services import matches as deliveries

router = dependencies.router("reading")
Group = Annotated[bool, Query(description="Fold near copies into one entry.")]


@router.get("/profiles/{id}/stats", openapi_extra=needs("user"))
def get_profile_stats(engine: TheEngine, profile: TheProfile) -> ProfileStats:
    return stats.of_profile(engine, profile)


@router.get("/profiles/{id}/matches", openapi_extra=needs("user"))
def list_matches(
    engine: TheEngine,
    profile: TheProfile,
    after: After = None,
    limit: Limit = 100,
    order: Literal["oldest", "newest"] = "oldest",
    group: Group = False,
) -> Page[Entry]:
    """What the profile delivered, as it was decided on arrival."""
    start = position(after) if after else None
    return deliveries.read(
        engine.database, profile, start, limit, newest_first=order == "newest", group=group
    ).page()


@router.get("/profiles/{id}/queue", openapi_extra=needs("user"))
def get_queue(
    engine: TheEngine,
    profile: TheProfile,
    order: QueueOrder = "score",
    after: After = None,
    limit: Limit = 20,
    source: Annotated[Source | None, Query()] = None,
    since: Annotated[Moment | None, Query()] = None,
    group: Group = False,
) -> Queue:
    """Unlabelled documents by today's model, out of the latest 50,000 that qualify.

    `score` puts the likeliest first, and `uncertain` those nearest the threshold. `held_back` lists the
    likeliest of those not delivered. `sample` draws from those at random; its labels measure recall.
    """
    start = since.timestamp() if since else None
    return ranking.queue(
        engine, profile, order, limit=limit, skip=position(after), source=source, since=start, group=group
    )


@router.post("/profiles/{id}/reasons", name="explain", openapi_extra=needs("user"))
def get_reasons(
    engine: TheEngine, caller: TheCaller, id: ProfileId, wanted: ReasonsIn, user: NamedUser = None
) -> Reasons:
    """Why the profile scores a document as it does, whether it was delivered or not."""
    return explain.explain(
        engine, profiles.find(engine, caller.user(wanted.user or user), id), wanted.document
    )


@router.post("/preview", openapi_extra=needs("user"))
def preview(engine: TheEngine, caller: TheCaller, draft: PreviewIn, user: NamedUser = None) -> Preview:
    """What a draft profile would have delivered from the latest 50,000 documents. Nothing is stored."""
    return ranking.preview(engine, caller.user(draft.user or user), draft)


@router.post("/profiles/{id}/verdicts", openapi_extra=needs("user"))
def list_verdicts(
    engine: TheEngine, caller: TheCaller, id: ProfileId, wanted: VerdictsIn, user: NamedUser = None
) -> Verdicts:
    """Today's score and the deciding terms for each of a page of documents."""
    profile = profiles.find(engine, caller.user(wanted.user or user), id)
    return explain.of_page(engine, profile, wanted.documents)
