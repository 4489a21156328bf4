"""Stored documents by today's model: a profile's queue, and the preview of a draft."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

import numpy as np
from sqlalchemy import Connection

from app.api.schemas.insight import Preview, PreviewIn, Queue
from app.batching import batched
from app.domain.choices import QueueOrder
from app.domain.documents import Entry
from app.runtime.fitting import Fitter
from app.runtime.profile_index import rules_of
from app.runtime.stream import Engine
from app.runtime.vector_cache import MAX_RANKED
from app.services import profiles as profile_service
from app.services.documents import Decisions
from app.services.entries import Listed, described, fetched, group_of
from app.services.scoring import threshold_of
from app.storage import documents, groups, labels
from app.storage.profiles import Profile
from core.arrays import Floats, Ints, within
from core.model import Model
from core.rules import Rules, Subject

_BATCH_SIZE = 100


def _ranked(
    engine: Engine, fitter: Fitter, model: Model | None, numbers: Ints, order: QueueOrder
) -> tuple[Ints, Floats]:
    """Numbers and scores in the order asked for. Without a model, the latest come first."""
    if model is None:
        return numbers[::-1], np.zeros(len(numbers))
    numbers, margins = engine.recent.margins(fitter, model, numbers)
    places = np.argsort(
        abs(margins - model.decision.margin_threshold) if order == "uncertain" else -margins, kind="stable"
    )
    return numbers[places], model.decision.scores(margins[places])


def _shuffled(numbers: Ints, seed: int) -> Ints:
    """Places in an order that looks random, and in which two documents never change places."""
    mixed = (numbers.astype(np.uint64) + np.uint64(seed << 32)) * np.uint64(0x9E3779B97F4A7C15)
    return np.argsort((mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93))


def _obeys(rules: Rules, item: Listed) -> bool:
    return not rules.broken_by(Subject(item.document.title, item.document.text, item.document.source))


def _held_back(
    connection: Connection, profile: Profile, listed: Iterable[Listed], threshold: float
) -> Iterator[Listed]:
    """For a document that came before the profile, today's threshold and rules stand in for the decision."""
    rules = rules_of(profile)
    for batch in batched(listed, _BATCH_SIZE):
        decisions = Decisions(connection, [item.document.number for item in batch])
        for item in batch:
            delivered = decisions.delivered(profile, item.document.number)
            if not (item.score >= threshold and _obeys(rules, item) if delivered is None else delivered):
                yield item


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


def _audit(engine: Engine, profile: Profile, offered: list[Entry]) -> None:
    # The profile and the documents are looked up again, since they may have gone meanwhile.
    with engine.database.write() as connection:
        numbers = documents.numbers_of(connection, [entry.document.id for entry in offered])
        profile = profile_service.named(connection, profile.user, profile.id)
        labels.audit(connection, profile.number, numbers.values())


def queue(
    engine: Engine,
    profile: Profile,
    order: QueueOrder,
    *,
    limit: int,
    skip: int = 0,
    source: str | None = None,
    since: float | None = None,
    group: bool = False,
) -> Queue:
    with engine.database.read() as connection:
        labelled = labels.in_force(connection, profile.number).documents
        numbers = documents.latest(connection, MAX_RANKED, source=source, since=since)
    after = profile.born_after if order == "sample" else 0
    numbers = numbers[~within(labelled, numbers) & (numbers > after)]
    snapshot = engine.roster.snapshot([profile.number])
    model = snapshot.models[profile.number]
    numbers, scores = _ranked(engine, snapshot.fitter, model, numbers, order)
    if order == "sample":
        places = _shuffled(numbers, profile.number)
        numbers, scores = numbers[places], scores[places]
    with engine.database.read() as connection:
        listed = fetched(connection, zip(map(int, numbers), map(float, scores), strict=True), _BATCH_SIZE)
        if order in ("held_back", "sample"):
            listed = _held_back(connection, profile, listed, threshold_of(model))
        else:
            listed = filter(partial(_obeys, rules_of(profile)), listed)
        if group:
            listed = _folded(listed, set(groups.of_arrivals(connection, labelled.tolist()).values()))
        page = list(islice(listed, skip, skip + limit + 1))
        items = described(connection, profile.number, page[:limit])
    if order == "sample" and source is None and since is None and not group:
        _audit(engine, profile, items)
    return Queue(items=items, cursor=str(skip + len(items)), more=len(page) > limit, considered=len(numbers))


def preview(engine: Engine, user: str, draft: PreviewIn) -> Preview:
    profile = profile_service.find(engine, user, draft.profile) if draft.profile else None
    fitter, rules = engine.roster.snapshot([]).fitter, draft.to_rules()
    model = fitter.fit_draft(profile, draft)
    with engine.database.read() as connection:
        numbers = documents.latest(connection, MAX_RANKED)
        arriving = documents.per_day(connection)
    scored: list[tuple[int, float]] = []
    if model:
        stored, margins = engine.recent.margins(fitter, model, numbers)
        accepted = margins >= model.decision.margin_threshold
        scored = list(
            zip(stored[accepted].tolist(), model.decision.scores(margins[accepted]).tolist(), strict=True)
        )
    with engine.database.read() as connection:
        listed = filter(partial(_obeys, rules), fetched(connection, reversed(scored), _BATCH_SIZE))
        latest = list(islice(listed, draft.limit))
        delivered = len(latest) + sum(1 for _ in listed) if rules else len(scored)
        items = described(connection, profile.number if profile else 0, latest)
    return Preview(
        items=items,
        considered=len(numbers),
        delivered=delivered,
        per_day=arriving * delivered / max(len(numbers), 1),
    )
