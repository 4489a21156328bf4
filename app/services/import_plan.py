"""Decide what becomes of each record of a batch. Nothing is written, so a plan is also a preview."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from sqlalchemy import Connection

from app.domain import merging
from app.domain.content import content_of
from app.domain.documents import NewDocument
from app.domain.fields import Fields
from app.domain.imports import ImportRecord, ImportStatus
from app.domain.papers import Paper
from app.services.import_matching import Entry, Matcher, Target, paper_keys
from app.services.upsert import Judged
from app.storage.match_keys import Keys


def entry_of(stream: int, record: ImportRecord) -> Entry:
    id, fields, _ = Judged.of(record, content_of(record), b"")
    paper = Paper(id, fields, record.metadata) if record.is_paper else None
    is_numbered = record.has_local_id and record.id is not None
    has_real_id = record.id is not None and not is_numbered and not (paper and id.startswith("doi:"))
    keys = paper_keys(stream, paper) if paper else []
    return Entry(id, fields, fields.digest(), record.file, is_numbered, has_real_id, paper, keys)


class Decision(NamedTuple):
    id: str
    status: ImportStatus
    is_renumbered: bool
    """Whether it is new, and its row number was the id of another document."""


@dataclass(slots=True)
class Step:
    """All that a batch does to one document."""

    target: Target
    is_same_document: bool = True
    """False once another text has taken its id."""
    rows: list[int] = field(default_factory=list)
    keys: Keys = field(default_factory=dict)

    @property
    def is_change(self) -> bool:
        return self.target.stored is None or Fields.of(self.target.stored) != self.target.fields


def _possible_ids(entry: Entry) -> Iterator[str]:
    yield entry.id
    if entry.paper and entry.paper.doi and len(entry.paper.doi) < 400:
        yield f"doi:{entry.paper.doi}"
    for attempt in count():
        yield f"{entry.id[:100]}-{(entry.digest + attempt) % 16**12:012x}"


class Plan:
    def __init__(
        self, connection: Connection, stream: int, user: str, entries: Sequence[Entry], batch: int
    ) -> None:
        self._user, self.entries = user, entries
        self._matcher = Matcher(connection, stream, user, entries, batch)
        self.earlier = self._matcher.earlier
        self.steps: dict[str, Step] = {}
        self.replaced: dict[int, Fields] = {}
        """By row, the fields that a record changed."""
        self.decisions = [self._decide(row, entry) for row, entry in enumerate(entries)]

    def _find(self, entry: Entry) -> tuple[Target | None, bool]:
        """The entry's document, and whether the entry is a version of it and not another text."""
        own = self._matcher.targets.get(entry.id)
        if entry.paper:
            found = self._matcher.paper(entry, entry.paper)
            if own and entry.has_real_id:
                return own, found is own or self._matcher.is_correction(entry, own)
            if found or not entry.is_numbered:
                return found, True
        if entry.is_numbered:
            return self._matcher.row(entry), True
        return own, own is None or own.fields == entry.fields

    def _combined(self, entry: Entry, target: Target) -> tuple[Fields, ImportStatus]:
        if entry.paper is None:
            return merging.corrected(target.fields, entry.fields, may_shorten=True), "revised"
        by_id = entry.has_real_id and entry.id == target.id
        is_own_row = entry.is_numbered and entry.id == target.id and not target.origins
        is_known = any(origin.digest == entry.digest for origin in target.origins)
        is_again = not target.is_claimed and (is_own_row or target.came_from(self._user, entry.file))
        if (by_id or is_again) and not is_known:
            return merging.corrected(target.fields, entry.fields, may_shorten=by_id), "revised"
        # A record that has been merged before must not bring back what was corrected since.
        is_settled = is_known and target.fields.text and target.fields.title
        return target.fields if is_settled else merging.merged(target.fields, entry.fields), "merged"

    def _decide(self, row: int, entry: Entry) -> Decision:
        target, is_version = self._find(entry)
        status: ImportStatus = "duplicate"
        if target is None:
            id = entry.id
            if id in self._matcher.targets:
                id = next(filter(self._matcher.is_free, _possible_ids(entry)))
            target, status = Target(id, entry.fields), "new"
            self._matcher.targets[id] = target
            if entry.paper:
                target.cache_paper(entry.paper)
        elif target.fields != entry.fields:
            fields, change = self._combined(entry, target) if is_version else (entry.fields, "revised")
            if fields != target.fields:
                self.replaced[row], target.fields, status = target.fields, fields, change
        if (step := self.steps.get(target.id)) is None:
            step = self.steps[target.id] = Step(target)
        step.rows.append(row)
        step.is_same_document &= is_version
        step.keys |= self._matcher.add_keys(entry, target)
        target.is_claimed = True
        return Decision(target.id, status, status == "new" and entry.is_numbered and target.id != entry.id)

    def documents(self, records: Sequence[ImportRecord]) -> list[NewDocument]:
        """Those to post. A record that is stored as it came is posted itself."""
        posted = []
        for id, step in self.steps.items():
            if step.is_change:
                row, fields = step.rows[-1], step.target.fields
                is_as_given = self.entries[row].fields is fields and self.entries[row].id == id
                posted.append(records[row] if is_as_given else fields.document(id))
        return posted

    def dois(self) -> dict[str, str]:
        papers = (
            step.target
            for step in self.steps.values()
            if self.entries[step.rows[-1]].paper and step.is_change
        )
        return {target.id: doi for target in papers if (doi := target.paper().doi)}

    def agrees_with(self, other: Plan) -> bool:
        def outcome(plan: Plan) -> list[tuple[str, Fields, bool]]:
            return [(id, step.target.fields, step.is_change) for id, step in plan.steps.items()]

        return outcome(self) == outcome(other)
