"""Write down what a batch of an import did, in the transaction that does it."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from app.domain.fields import Fields
from app.domain.imports import Change, Import, ImportRecord, ImportStatus, LabelChange, Origin
from app.services.import_matching import key_of
from app.services.import_plan import Plan, Step
from app.storage import imports, labels, match_keys, reviews

MAX_ORIGINS = 100
"""Of one paper."""


class Labeller(NamedTuple):
    """A profile that an import teaches, and in whose name."""

    profile: int
    by: str


def _change(batch: int, number: int, step: Step, plan: Plan) -> Change:
    stored, fields, entry = step.target.stored, step.target.fields, plan.entries[step.rows[0]]
    digest = entry.digest if entry.fields is fields else fields.digest()
    if stored is None:
        return Change(batch, number, "new", digest, None)
    if not step.is_change:
        return Change(batch, number, "duplicate", digest, None)
    status: ImportStatus = "merged" if step.is_same_document else "revised"
    return Change(batch, number, status, digest, Fields.of(stored).json())


def _size(texts: Iterable[str | None]) -> int:
    return sum(len(text.encode()) for text in texts if text)


def _note_changes(connection: Connection, batch: int, plan: Plan, numbers: Mapping[str, int]) -> int:
    """An import keeps one change a document, from before its first record of it to after its last.

    Gives the bytes of text that this adds.
    """
    again = imports.changes(
        connection, batch, [numbers[id] for id, step in plan.steps.items() if step.target.stored]
    )
    added: list[Change] = []
    updated: list[Change] = []
    for id, step in plan.steps.items():
        change = _change(batch, numbers[id], step, plan)
        first = plan.earlier.get(step.target.stored.number) if step.target.stored else None
        if first and first.status != "duplicate":
            if not step.is_change and change.document in again:
                continue
            status = change.status if (first.status, change.status) == ("merged", "revised") else first.status
            change = change._replace(status=status, previous=first.previous)
        (updated if change.document in again else added).append(change)
    imports.add_changes(connection, added)
    imports.replace_changes(connection, updated)
    replaced = (again[change.document].previous for change in updated)
    return _size(change.previous for change in [*added, *updated]) - _size(replaced)


def _origins(
    made: Import, number: int, step: Step, plan: Plan, records: Sequence[ImportRecord]
) -> Iterator[Origin]:
    """A record that was imported before is not noted again. One that a file holds twice is, by its place."""
    known = {(origin.user, origin.file, origin.digest): origin for origin in step.target.origins}
    for row in step.rows:
        entry, place = plan.entries[row], records[row].place
        same = known.get(key := (made.user, entry.file, entry.digest))
        if same and same.batch == made.number and same.place != place:
            key = made.user, entry.file, key_of(entry.digest, place)
        if entry.paper and key not in known and len(known) < MAX_ORIGINS:
            record = None if plan.decisions[row].status == "new" else entry.fields.json()
            previous = plan.replaced[row].json() if row in plan.replaced else None
            known[key] = Origin(number, *key, made.number, place, time.time(), record, previous)
            yield known[key]


def note_documents(
    connection: Connection,
    made: Import,
    plan: Plan,
    records: Sequence[ImportRecord],
    numbers: Mapping[str, int],
) -> int:
    """`numbers` are those of the plan's documents, now stored. Gives the bytes of text that are kept."""
    size = _note_changes(connection, made.number, plan, numbers)
    keyed = {numbers[id]: step for id, step in plan.steps.items() if step.keys}
    older = [number for number, step in keyed.items() if step.target.stored]
    match_keys.add(connection, {number: step.keys for number, step in keyed.items()}, older)
    if any(entry.paper for entry in plan.entries):
        found = (_origins(made, number, step, plan, records) for number, step in keyed.items())
        origins = [origin for some in found for origin in some]
        imports.add_origins(connection, origins)
        size += _size(text for origin in origins for text in (origin.record, origin.previous))
    return size


def note_labels(
    connection: Connection, batch: int, given: Mapping[tuple[Labeller, int], bool], given_at: float
) -> None:
    """Keep the labels that are about to be replaced. An undo knows the import's own by their time."""
    numbers = {number for _, number in given}
    stored = labels.of_pairs(connection, {labeller.profile for labeller, _ in given}, numbers)
    first = {(each.profile, each.document): each for each in imports.labels(connection, batch, numbers)}
    changes = []
    for ((profile, by), number), relevant in given.items():
        old, earlier = stored[profile, number].get(by), first.get((profile, number))
        if old is None or (old.relevant, old.weight, old.set_aside) != (relevant, 1, 0):
            previous = old and old.as_json()
            if old and earlier and old.given_at == earlier.given_at:
                previous = earlier.previous
            changes.append(LabelChange(batch, number, profile, by, given_at, previous or None))
    imports.save_labels(connection, changes)
    # An imported decision is no draw for a review's stopping test, even if the queue has listed its paper.
    for profile in {change.profile for change in changes}:
        reviews.forget_offers(
            connection, profile, [each.document for each in changes if each.profile == profile]
        )
