"""A profile's queue: stored documents by today's model."""

from collections.abc import Iterable, Iterator
from itertools import batched, islice
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from app.domain.choices import QueueOrder
from app.domain.content import subjects_of
from app.domain.keys import Caller
from app.domain.matches import Queue
from app.domain.profiles import Profile
from app.domain.queries import DocumentFilter
from app.runtime.fitting import Fitter
from app.runtime.model_cache import ModelSnapshot
from app.runtime.stream import StreamRuntime
from app.runtime.vector_cache import MAX_RANKED, VectorCache
from app.services import access, screening, search
from app.services.documents import Decisions
from app.services.entries import Listed, described, group_of
from app.storage import documents, groups, labels, profiles
from app.storage.database import Database
from core.arrays import Floats, Ints, within
from core.model import Model
from core.verdicts import Filter

_BATCH_SIZE = 100


class _Judged(NamedTuple):
    item: Listed
    relevant: bool
    allowed: bool


def _judged(connection: Connection, judge: Filter, numbers: Ints, margins: Floats) -> Iterator[_Judged]:
    """Those of some documents that are still stored, read and judged as they are needed."""
    for first in range(0, len(numbers), _BATCH_SIZE):
        batch = numbers[first : first + _BATCH_SIZE].tolist()
        stored = documents.by_number(connection, batch)
        places = [first + at for at, number in enumerate(batch) if number in stored]
        found = [stored[number] for number in batch if number in stored]
        scores, relevant, allowed = judge.verdicts(subjects_of(found), margins[places])
        # A list shows the model's own score, so that a rule's effect can be seen.
        scores = judge.model.decision.scores(margins[places]) if judge.model else scores
        for at, document in enumerate(found):
            yield _Judged(Listed(document, float(scores[at]), []), bool(relevant[at]), bool(allowed[at]))


def _ranked(
    vectors: VectorCache, fitter: Fitter, model: Model | None, numbers: Ints, order: QueueOrder
) -> tuple[Ints, Floats]:
    """Numbers and margins in the order asked for. Without a model, the latest come first."""
    if model is None:
        return numbers[::-1], np.zeros(len(numbers))
    numbers, margins = vectors.margins(fitter, model, numbers)
    distances = abs(margins - model.decision.margin_threshold) if order == "uncertain" else -margins
    places = np.argsort(distances, kind="stable")
    return numbers[places], margins[places]


def passing(
    database: Database, vectors: VectorCache, snapshot: ModelSnapshot, profile: Profile, numbers: Ints
) -> tuple[Ints, Floats]:
    """Those of some rising numbers that a profile would deliver today, and their scores."""
    model, rules = snapshot.filter(profile)
    found = numbers[:0]
    scores: Floats = np.zeros(0)
    if model:
        found, margins = vectors.accepted(snapshot.fitter, model, numbers)
        scores = model.decision.scores(margins)
    if rules.always:
        forced = search.matching(database, profile.stream, rules.forced(), numbers)
        others = ~within(forced, found)
        found, scores = np.append(found[others], forced), np.append(scores[others], np.ones(len(forced)))
    if not rules.restricts:
        return found, scores
    kept = within(search.matching(database, profile.stream, rules.allowed(), np.sort(found)), found)
    return found[kept], scores[kept]


def _held_back(connection: Connection, profile: Profile, judged: Iterable[_Judged]) -> Iterator[Listed]:
    """For a document that came before the profile, today's verdict stands in for the decision."""
    for batch in batched(judged, _BATCH_SIZE):
        decisions = Decisions(connection, [each.item.document.number for each in batch])
        for item, relevant, _ in batch:
            delivered = decisions.delivered(profile, item.document.number)
            if not (relevant if delivered is None else delivered):
                yield item


def _shuffled(numbers: Ints, seed: int) -> Ints:
    """Places in an order that looks random, and in which two documents never change places."""
    mixed = (numbers.astype(np.uint64) + np.uint64(seed << 32)) * np.uint64(0x9E3779B97F4A7C15)
    return np.argsort((mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93))


def _folded(listed: Iterable[Listed], judged: set[str]) -> Iterator[Listed]:
    """One entry for each group that has no label. Copies score alike, so they follow it closely."""
    firsts: dict[str, Listed] = {}
    for item in listed:
        if group_of(item.document) in judged:
            continue
        if (first := firsts.setdefault(group_of(item.document), item)) is item:
            yield item
        else:
            first.copies.append(item.document.id)


def _audit(database: Database, profile: Profile, offered: list[int]) -> None:
    # The profile and the documents are looked up again, since they may have gone meanwhile.
    with database.write(profile.stream) as connection:
        labels.audit(
            connection, profiles.current(connection, profile).number, documents.ids_of(connection, offered)
        )


def queue(
    database: Database,
    runtime: StreamRuntime,
    caller: Caller,
    profile: Profile,
    order: QueueOrder,
    wanted: DocumentFilter,
    *,
    limit: int,
    skip: int = 0,
    group: bool = False,
    passes: bool | None = None,
) -> Queue:
    with database.read() as connection:
        reader = access.acting_user(connection, caller, profile)
        labelled = screening.closed_to(connection, profile, reader)
    numbers = search.latest(database, profile.stream, wanted, MAX_RANKED)
    numbers = numbers[~within(labelled, numbers)]
    snapshot = runtime.models.snapshot([profile.number])
    judge = snapshot.filter(profile)
    numbers, margins = _ranked(runtime.vectors, snapshot.fitter, judge.model, numbers, order)
    if (
        order == "score"
        and (reordered := screening.order(database, runtime, snapshot, profile, reader, numbers)) is not None
    ):
        # The margins stay in place, so that the scores still fall down the list.
        numbers = numbers[reordered]
    if order == "score" and judge.rules.always:
        forced = search.matching(database, profile.stream, judge.rules.forced(), np.sort(numbers))
        places: Ints = np.argsort(~within(forced, numbers), kind="stable")
        numbers, margins = numbers[places], margins[places]
    if order == "sample":
        # Recall is of what arrived after the profile, so those come first.
        places = _shuffled(numbers, profile.number)
        places = places[np.argsort(numbers[places] <= profile.born_after, kind="stable")]
        numbers, margins = numbers[places], margins[places]
    with database.read() as connection:
        judged = (
            each for each in _judged(connection, judge, numbers, margins) if passes in (None, each.relevant)
        )
        if order in ("held_back", "sample"):
            listed = _held_back(connection, profile, judged)
        else:
            listed = (each.item for each in judged if each.allowed)
        if group:
            listed = _folded(listed, set(groups.of_arrivals(connection, labelled.tolist()).values()))
        page = list(islice(listed, skip, skip + limit + 1))
        items = described(connection, [(profile.number, item) for item in page[:limit]], reader)
    if order == "sample" and not wanted.narrows and not group:
        _audit(database, profile, [item.document.number for item in page[:limit]])
    if order == "score" and not (wanted.narrows or group or skip or passes is not None) and page:
        screening.note_offers(database, profile, [item.document.number for item in page[:limit]])
    return Queue(items=items, cursor=str(skip + len(items)), more=len(page) > limit, considered=len(numbers))
