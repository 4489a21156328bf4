from typing import Annotated

from fastapi import Query

from app.api import routing
from app.api.dependencies import (
    After,
    Group,
    Limit,
    NamedStream,
    NamedUser,
    ProfileId,
    TheCaller,
    TheDatabase,
    TheFilter,
    TheProfile,
    TheRuntimes,
    position,
)
from app.api.routing import needs
from app.api.schemas.insight import PreviewIn, ReasonsIn, VerdictsIn
from app.domain.choices import QueueOrder
from app.domain.matches import Preview, Queue
from app.domain.reasons import Reasons, Verdicts
from app.domain.stats import ProfileStats
from app.domain.values import TimeZone
from app.services import access, explain, preview, ranking, stats

router = routing.router("reading")


@router.get("/profiles/{id}/stats", openapi_extra=needs("user"))
def get_profile_stats(
    database: TheDatabase,
    runtimes: TheRuntimes,
    profile: TheProfile,
    timezone: Annotated[TimeZone, Query(description="For the days of `volume`.")] = "UTC",
    earlier: Annotated[bool, Query(description="Also judge the documents from before the profile.")] = False,
) -> ProfileStats:
    return stats.of_profile(database, runtimes[profile.stream], profile, timezone, with_earlier=earlier)


@router.get("/profiles/{id}/queue", openapi_extra=needs("user"))
def get_queue(
    database: TheDatabase,
    runtimes: TheRuntimes,
    caller: TheCaller,
    profile: TheProfile,
    wanted: TheFilter,
    order: QueueOrder = "score",
    after: After = None,
    limit: Limit = 20,
    group: Group = False,
    passes: Annotated[bool | None, Query(description="Only what would pass today, or only the rest.")] = None,
) -> Queue:
    """Unlabelled documents by today's model, out of the latest 50,000 that qualify.

    `score` puts the likeliest first, and `uncertain` those nearest the threshold. `held_back` lists the
    likeliest of those not delivered. `sample` draws from those at random; its labels measure recall.
    """
    return ranking.queue(
        database,
        runtimes[profile.stream],
        caller,
        profile,
        order,
        wanted,
        limit=limit,
        skip=position(after),
        group=group,
        passes=passes,
    )


@router.post("/profiles/{id}/reasons", name="explain", openapi_extra=needs("user"))
def get_reasons(
    database: TheDatabase,
    runtimes: TheRuntimes,
    caller: TheCaller,
    id: ProfileId,
    wanted: ReasonsIn,
    user: NamedUser = None,
) -> Reasons:
    """Why the profile scores a document as it does, whether it was delivered or not."""
    profile = access.profile(database, caller, wanted.user or user, id)
    return explain.explain(database, runtimes[profile.stream].models, profile, wanted.document)


@router.post("/preview", name="preview", openapi_extra=needs("user"))
def post_preview(
    database: TheDatabase,
    runtimes: TheRuntimes,
    caller: TheCaller,
    draft: PreviewIn,
    wanted: TheFilter,
    after: After = None,
    stream: NamedStream = None,
    user: NamedUser = None,
) -> Preview:
    """What a draft profile would have delivered from the latest 50,000 documents that qualify.

    With `profile`, it is compared with that profile as saved. Nothing is stored.
    """
    number, profile = access.stream_and_profile(
        database, caller, draft.user or user, draft.stream or stream, draft.profile
    )
    return preview.preview(
        database,
        runtimes[number],
        profile,
        draft,
        draft.filter(wanted),
        show=draft.show,
        after=position(draft.after or after),
        limit=draft.limit,
    )


@router.post("/profiles/{id}/verdicts", openapi_extra=needs("user"))
def list_verdicts(
    database: TheDatabase,
    runtimes: TheRuntimes,
    caller: TheCaller,
    id: ProfileId,
    wanted: VerdictsIn,
    user: NamedUser = None,
) -> Verdicts:
    """Today's score and the deciding terms for each of a page of documents."""
    profile = access.profile(database, caller, wanted.user or user, id)
    return explain.of_page(database, runtimes[profile.stream].models, profile, wanted.documents)
