"""Back-test a draft profile: what it would have delivered, and how that differs from the saved one."""

import numpy as np

from app.domain.choices import PreviewList
from app.domain.matches import Comparison, Preview, PreviewEntry
from app.domain.profiles import Profile, ProfileSettings
from app.domain.queries import DocumentFilter
from app.domain.streams import number_at, position_of
from app.runtime.fitting import Fitter
from app.runtime.stream import StreamRuntime
from app.runtime.vector_cache import MAX_RANKED
from app.services import search
from app.services.entries import Listed, described
from app.storage import documents, streams
from app.storage.database import Database
from core.arrays import Ints, within
from core.rate import DAY
from core.verdicts import Filter


def _delivered(
    database: Database, runtime: StreamRuntime, fitter: Fitter, judge: Filter, numbers: Ints
) -> Ints:
    accepted = numbers[:0]
    if judge.model:
        stored, margins = runtime.vectors.margins(fitter, judge.model, numbers)
        accepted = stored[margins >= judge.model.decision.margin_threshold]
    if judge.rules.always:
        accepted = np.union1d(
            accepted, search.matching(database, runtime.stream, judge.rules.forced(), numbers)
        )
    if judge.rules.restricts:
        accepted = search.matching(database, runtime.stream, judge.rules.allowed(), accepted)
    return accepted


def _per_day(database: Database, stream: int, wanted: DocumentFilter, considered: Ints) -> float:
    """How many such documents come in a day: at the stream's rate, or over their own dates if narrowed."""
    with database.read() as connection:
        if not wanted.narrows:
            return documents.per_day(connection, streams.read(connection, stream))
        dates = documents.dates(connection, considered.tolist()).values()
    return len(dates) / max((max(dates, default=0) - min(dates, default=0)) / DAY, 1)


def preview(
    database: Database,
    runtime: StreamRuntime,
    profile: Profile | None,
    draft: ProfileSettings,
    wanted: DocumentFilter,
    *,
    show: PreviewList,
    after: int,
    limit: int,
) -> Preview:
    snapshot = runtime.models.snapshot([profile.number] if profile else [])
    fitter, considered = snapshot.fitter, search.latest(database, runtime.stream, wanted, MAX_RANKED)
    judge = Filter(fitter.fit_draft(profile, draft), draft.to_rules())
    delivered = _delivered(database, runtime, fitter, judge, considered)
    saved = (
        _delivered(database, runtime, fitter, snapshot.filter(profile), considered)
        if profile
        else considered[:0]
    )
    lists = {
        "delivered": delivered,
        "gained": np.setdiff1d(delivered, saved),
        "lost": np.setdiff1d(saved, delivered),
    }
    left = lists[show][lists[show] < number_at(runtime.stream, after)] if after else lists[show]
    numbers = left[max(len(left) - limit, 0) :]

    # A list shows the model's own score, so that a rule's effect can be seen.
    scores: dict[int, float] = {}
    if judge.model:
        scored, margins = runtime.vectors.margins(fitter, judge.model, numbers)
        scores = dict(zip(scored.tolist(), judge.model.decision.scores(margins).tolist(), strict=True))
    with database.read() as connection:
        stored = list(reversed(documents.by_number(connection, numbers.tolist()).values()))
        listed = [Listed(document, scores.get(document.number, 0), []) for document in stored]
        entries = described(connection, [(profile.number if profile else 0, item) for item in listed])
    are_saved = within(saved, np.array([document.number for document in stored], np.int64)).tolist()
    return Preview(
        items=[
            PreviewEntry(**dict(entry), saved=is_saved if profile else None)
            for entry, is_saved in zip(entries, are_saved, strict=True)
        ],
        cursor=str(position_of(int(numbers[0])) if len(numbers) else after),
        more=len(left) > limit,
        considered=len(considered),
        delivered=len(delivered),
        per_day=_per_day(database, runtime.stream, wanted, considered)
        * len(delivered)
        / max(len(considered), 1),
        saved=Comparison(delivered=len(saved), gained=len(lists["gained"]), lost=len(lists["lost"]))
        if profile
        else None,
    )
