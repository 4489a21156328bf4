"""One profile's stats."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import islice
from zoneinfo import ZoneInfo

import numpy as np
from sqlalchemy import Connection

from app.domain.content import Content, contents_of
from app.domain.cursors import Selection
from app.domain.keys import Caller
from app.domain.labels import Counts
from app.domain.profiles import LabelCounts, Profile, ProfileSettings
from app.domain.stats import (
    DayCount,
    Earlier,
    PrecisionPoint,
    ProfileStats,
    ServingModel,
    Share,
    Stats,
    WeightedTerm,
)
from app.domain.streams import Stream
from app.domain.values import moment
from app.encoder.cache import encoders
from app.runtime.fitting import NOTHING_TO_GO_ON, shortfall
from app.runtime.model_cache import ModelSnapshot
from app.runtime.profile_texts import description_note, written
from app.runtime.stream import StreamRuntime
from app.runtime.vector_cache import MAX_RANKED
from app.runtime.vectorizer import stored_documents
from app.services import encoder_use, ranking, source_names
from app.services.conditions import RecentActivity
from app.storage import documents, labels, models, profiles
from app.storage.database import Database
from app.storage.match_reader import MatchReader
from core import track_record
from core.model import Model
from core.models.catalog import METHODS
from core.reasons import term_pulls
from core.rows import Rows
from core.space import Space
from core.text.terms import read_terms

MAX_TERMS = 15
TERMS_FROM = 50
"""Top terms are looked for in this many of the latest relevant documents."""
VOLUME_OVER = 50_000
_QUARTER_HOUR = 900
"""Every time zone is a whole number of these from UTC."""
IN_A_REVIEW = "This is a review. Its stopping test says whether enough has been found."
FIT_FAILED = (
    "An internal error stopped the profile from being fitted, and it is being tried again. Until then its "
    "last model serves, if it has one. The service's log has more."
)


def _relevant_texts(database: Database, profile: Profile, settings: ProfileSettings) -> Iterator[Content]:
    yield from (("", each.text) for each in written(settings.description, settings.examples) if each.relevant)
    with database.read() as connection:
        numbers = labels.latest_relevant(connection, profile.number, TERMS_FROM)
    for found in stored_documents(database, np.sort(np.array(numbers, np.int64))):
        yield from contents_of(found.values())


def _top_terms(texts: Iterable[Content], space: Space, model: Model) -> list[WeightedTerm]:
    counts, names = [], dict[int, str]()
    # One at a time, since reading a text takes many times its size in memory.
    for text in texts:
        terms = read_terms([text])
        counts.append(terms.counts)
        names = terms.names() | names
    ids, pulls = term_pulls(space, model, Rows.join(counts))
    strongest = np.argsort(-pulls)[:MAX_TERMS]
    return [
        WeightedTerm(term=names[int(ids[at])], weight=float(pulls[at])) for at in strongest if pulls[at] > 0
    ]


def _volume(connection: Connection, reader: MatchReader, profile: Profile, zone: ZoneInfo) -> list[DayCount]:
    found = list(islice(reader.arrivals(profile.number, newest_first=True), VOLUME_OVER))
    quarters = Counter(dated // _QUARTER_HOUR for dated in documents.dates_of(connection, found))
    days: Counter[date] = Counter()
    for quarter, count in quarters.items():
        days[moment(quarter * _QUARTER_HOUR).astimezone(zone).date()] += count
    # Where the count was cut off, the first day is not whole.
    whole = sorted(days)[len(found) == VOLUME_OVER and len(days) > 1 :]
    return [DayCount(day=day, delivered=days[day]) for day in whole]


def _earlier(
    database: Database, runtime: StreamRuntime, snapshot: ModelSnapshot, profile: Profile
) -> Earlier:
    with database.read() as connection:
        numbers = documents.latest(connection, profile.stream, MAX_RANKED)
        audits = labels.on_audits(connection, profile.number, before_profile=True)
    numbers = numbers[numbers <= profile.born_after]
    missed = track_record.wilson(sum(audits) / len(audits), len(audits)) if audits else None
    return Earlier(
        documents=len(numbers),
        passing=len(ranking.passing(database, runtime.vectors, snapshot, profile, numbers)[0]),
        missed=missed and Share(**missed._asdict(), judged=len(audits)),
    )


def _recall(
    connection: Connection, profile: int, outcomes: list[bool], delivered: int, seen: int
) -> Share | str:
    """Recall, or why it cannot be told."""
    audits = labels.on_audits(connection, profile)
    if len(audits) < track_record.MIN_AUDITS:
        found = "there is 1" if len(audits) == 1 else f"there are {len(audits)}"
        return (
            f"Recall needs labels on {track_record.MIN_AUDITS} held-back documents drawn at random, "
            f"and {found}. Label what the queue offers with order=sample."
        )
    if not outcomes:
        return "Recall needs labels on some delivered documents too."
    held_back = [
        relevant for relevant, _ in labels.on_decisions(connection, [profile], delivered=False)[profile]
    ]
    unread = max(0, seen - delivered - len(held_back))
    estimate = track_record.recall(outcomes, delivered - len(outcomes), sum(held_back), audits, unread)
    return (
        Share(**estimate._asdict(), judged=len(audits)) if estimate else "Nothing relevant has turned up yet."
    )


def _note(settings: ProfileSettings, model: Model | None, counts: Counts) -> str | None:
    if model is None or settings.model in ("adaptive", model.name) or model.name != "adaptive":
        return description_note(settings.description) or (
            None if model or settings.rules.always else NOTHING_TO_GO_ON
        )
    if settings.model in METHODS:
        return shortfall(settings.model, counts) or f"adaptive stands in until {settings.model} is trained."
    return f"adaptive stands in until the stream is long enough for {settings.model}."


def _model(connection: Connection, profile: Profile, serving: str, space: int) -> ServingModel:
    version = models.chosen_version(connection, profile) if serving in METHODS else None
    number, since = (version.number, version.created_at) if version else (None, profile.changed_at)
    return ServingModel(
        version=number, space=space, since=moment(since), age_seconds=max(0, time.time() - since)
    )


def of_profile(
    database: Database, runtime: StreamRuntime, profile: Profile, timezone: str, *, with_earlier: bool
) -> ProfileStats:
    number, settings = profile.number, ProfileSettings.model_validate(profile.settings)
    snapshot = runtime.models.snapshot([number])
    earlier = _earlier(database, runtime, snapshot, profile) if with_earlier else None
    fitter, model = snapshot.fitter, snapshot.models[number]
    error = FIT_FAILED if runtime.models.has_failed(number) else None
    serving = model.name if model else "adaptive"
    top_terms = _top_terms(_relevant_texts(database, profile, settings), fitter.space, model) if model else []
    with database.read() as connection:
        reader = MatchReader(connection, profile.born_after)
        counts = labels.counts(connection, [number])[number]
        delivered = reader.counts([number])[number] + profile.expired_matches
        judged = labels.on_decisions(connection, [number], delivered=True)[number]
        outcomes, seen = [relevant for relevant, _ in judged], reader.last - profile.born_after
        recall = IN_A_REVIEW if profile.reviewers else _recall(connection, number, outcomes, delivered, seen)
        return ProfileStats(
            labels=LabelCounts(**counts._asdict()),
            set_aside=labels.counts(connection, [number], set_aside=True)[number].total,
            seen=seen,
            delivered=delivered,
            model=settings.model,
            serving=serving,
            serving_model=_model(connection, profile, serving, fitter.number),
            threshold=model.decision.threshold if model else None,
            ready=model is not None or settings.rules.always is not None,
            note=error or _note(settings, model, counts) or source_names.warning(connection, profile),
            error=error,
            encoder=encoder_use.describe(connection, snapshot.state, fitter.embedder is not None),
            conditions=RecentActivity(connection, snapshot.state).of_profiles([profile])[number].conditions,
            drift=track_record.has_drifted(outcomes),
            precision=Share(**track_record.precision(outcomes)._asdict(), judged=len(outcomes))
            if outcomes
            else None,
            precision_over_time=[
                PrecisionPoint(
                    **share._asdict(),
                    judged=len(judged[part]),
                    until=moment(max(at for _, at in judged[part])),
                )
                for part, share in track_record.precision_over_time(outcomes)
            ],
            recall=recall if isinstance(recall, Share) else None,
            recall_note=recall if isinstance(recall, str) else None,
            volume=_volume(connection, reader, profile, ZoneInfo(timezone)),
            earlier=earlier,
            top_terms=top_terms,
        )


def of_stream(database: Database, caller: Caller, stream: Stream) -> Stats:
    own = Selection(stream.number, None if caller.is_admin else caller.key.user)
    with database.read() as connection:
        return Stats(
            stream=stream.name,
            documents=stream.documents,
            profiles=profiles.count(connection, own) if caller.may("user") else 0,
            space=stream.space,
            indexed_arrivals=stream.indexed_arrivals,
            arrivals=stream.arrivals,
            search_backlog=stream.last_arrival - stream.searchable,
            encoder=encoder_use.describe(
                connection, stream, encoders.if_ready(stream.space_encoder) is not None
            ),
        )
