"""Giving and withdrawing labels."""

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple, cast

from sqlalchemy import Connection

from app.domain.errors import Forbidden, Invalid, NotFound, Problem
from app.domain.keys import Caller
from app.domain.labels import Feedback, Label, LabelView, agreed, deciding
from app.domain.profiles import Profile
from app.domain.values import moment
from app.runtime.stream import RuntimeCache
from app.services import access, job_triggers, text_quota
from app.services.documents import Decisions, unknown_document
from app.storage import documents, labels, profile_members, profiles
from app.storage.database import Database

Pair = tuple[int, int]
"""The numbers of a profile and a document."""


class _Addressed(NamedTuple):
    feedback: Feedback
    profile: Profile
    by: str
    settles: bool = False


def describe(profile: Profile, document: str, by: str, label: Label | None) -> LabelView:
    return LabelView(
        user=profile.user,
        profile=profile.id,
        document=document,
        relevant=label.relevant if label else None,
        by=by,
        weight=label.weight if label else None,
        note=label.note if label else None,
        reason=label.reason if label else None,
        given_at=moment(label.given_at) if label else None,
        teaches=bool(label and label.teaches),
        set_aside=bool(label and label.set_aside),
    )


def _author(connection: Connection, caller: Caller, profile: Profile, named: str | None) -> str | Problem:
    own = access.acting_user(connection, caller, profile)
    if named in (None, own):
        return own
    if not caller.is_admin:
        return Forbidden("Only an admin may label in another's name. Leave `by` out.", field="by")
    if named and (named == profile.user or profile_members.includes(connection, profile.number, named)):
        return named
    return Invalid(
        f"by: {named!r} is no member of this profile. Add them to its `members` first.", field="by"
    )


def _address(
    connection: Connection, caller: Caller, user: str, given: Sequence[Feedback | Problem]
) -> list[_Addressed | Problem]:
    """Find each item's profile, and in whose name it is given."""
    ids = defaultdict(set)
    for item in given:
        if isinstance(item, Feedback):
            ids[item.user or user].add(item.profile)
    found = {owner: access.reachable(connection, caller, owner, own) for owner, own in ids.items()}

    @cache
    def author(owner: str, id: str, named: str | None) -> str | Problem:
        if profile := found[owner].get(id):
            return _author(connection, caller, profile, named)
        return access.unreachable(caller, owner, id)

    def address(item: Feedback) -> _Addressed | Problem:
        by = author(item.user or user, item.profile, item.by)
        return by if isinstance(by, Problem) else _Addressed(item, found[item.user or user][item.profile], by)

    return [address(item) if isinstance(item, Feedback) else item for item in given]


def _decided(given: dict[str, Label], profile: Profile) -> dict[str, Label]:
    if profile.reviewers:
        in_force = [label for label in given.values() if not label.set_aside]
        chosen = agreed(in_force, profile.reviewers)
        blind = not chosen and len(in_force) < profile.reviewers
    else:
        chosen, blind = deciding(given.values(), profile.user), False
    return {user: label._replace(teaches=label is chosen, blind=blind) for user, label in given.items()}


def decide_again(connection: Connection, profile: Profile) -> None:
    """Settle which label teaches on each document, after some were set aside, brought back or deleted."""
    for given in labels.of_profile(connection, profile.number).values():
        labels.save(connection, [new for user, new in _decided(given, profile).items() if new != given[user]])


def _left_after_withdrawal(label: Label, item: _Addressed) -> Label | None:
    """Withdrawing a settlement brings back the first decision. A label that is set aside stays."""
    if label.set_aside or (item.settles and not label.settled):
        return label
    if label.settled and (first := label.first()):
        return first
    return label.parsed(label.replaced) if label.replaced else None


class _Batch:
    """One stream's feedback, applied in one transaction."""

    def __init__(self, connection: Connection, stream: int, items: Sequence[_Addressed]) -> None:
        self._connection, self._stream, self._now = connection, stream, time.time()
        self._profiles = profiles.by_number(connection, {item.profile.number for item in items})
        self._documents = documents.numbers_of(connection, stream, {item.feedback.document for item in items})
        numbers = [number for some in self._documents.values() for number, _ in some]
        self._stored = labels.of_pairs(connection, self._profiles, numbers)
        self._decisions = Decisions(connection, numbers)
        self._labels: dict[Pair, dict[str, Label]] = {}
        self.revisions: dict[int, tuple[int, int]] = {}
        """Of each profile that the commit changed, before and after."""

    def _pair(self, item: _Addressed) -> Pair | None:
        """A label goes to the document in the stream, or else to a retired one that the profile knows."""
        profile, candidates = item.profile.number, self._documents.get(item.feedback.document, [])
        live = [number for number, retired in candidates if not retired]
        own = [number for number, _ in candidates if item.by in self._stored.get((profile, number), ())]
        known = [number for number, _ in candidates if self._stored.get((profile, number))]
        chosen = (own if item.feedback.relevant is None else []) or live or known
        return (profile, max(chosen)) if chosen else None

    def add(self, item: _Addressed) -> Pair | Problem:
        given, by = item.feedback, item.by
        if (profile := self._profiles.get(item.profile.number)) is None:
            return NotFound(f"The profile {given.profile!r} has just been deleted.", field="profile")
        if (pair := self._pair(item)) is None:
            return unknown_document(given.document)
        current, old = self._labels.setdefault(pair, dict(self._stored[pair])), self._stored[pair].get(by)
        if given.relevant is None:
            if (last := current.pop(by, None)) and (left := _left_after_withdrawal(last, item)):
                current[by] = left
        elif (
            old
            and not item.settles
            and (old.relevant, old.weight, old.set_aside) == (given.relevant, given.weight, 0)
        ):
            current[by] = old._replace(**given.model_dump(include={"note", "reason"}, exclude_unset=True))
        else:
            given_at = min(given.given_at.timestamp(), self._now) if given.given_at else self._now
            delivered = old.delivered if old else self._decisions.delivered(profile, pair[1])
            replaced = old and (old.as_json() if old.set_aside else old.replaced)
            label = Label(
                *pair,
                by,
                given.relevant,
                given.weight,
                given.note,
                given_at,
                delivered,
                0,
                False,
                replaced,
                given.reason,
            )
            in_force = old if old and not old.set_aside else None
            if in_force and in_force.settled:
                label = label._replace(settled=in_force.settled)
            elif item.settles:
                label = label._replace(settled=in_force.as_json() if in_force else "null")
            current[by] = label
        return pair

    def commit(self) -> dict[Pair, dict[str, Label]]:
        """Store the last word of each person on each pair, and give the labels as they then stand."""
        connection, saved, withdrawn = self._connection, [], []
        decided = {pair: _decided(given, self._profiles[pair[0]]) for pair, given in self._labels.items()}
        for pair, given in decided.items():
            saved += [label for user, label in given.items() if label != self._stored[pair].get(user)]
            withdrawn += [label for user, label in self._stored[pair].items() if user not in given]
        labels.save(connection, saved)
        labels.withdraw(connection, withdrawn)
        changed = {label.profile for label in saved + withdrawn}
        revision = profiles.change(connection, self._stream, changed)
        revised = {number: self._profiles[number]._replace(revision=revision) for number in changed}
        self.revisions = {number: (self._profiles[number].revision, revision) for number in changed}
        job_triggers.training(connection, revised.values())
        on_deliveries = {label.profile for label in saved + withdrawn if label.delivered}
        job_triggers.implicit_labels(connection, map(revised.__getitem__, on_deliveries))
        return decided


def give(
    database: Database,
    caller: Caller,
    user: str | None,
    given: Sequence[Feedback | Problem],
    megabytes: float | None = None,
    runtimes: RuntimeCache | None = None,
) -> list[LabelView | Problem]:
    """Commit feedback together. Without `runtimes`, whoever next needs one of its profiles fits it again.

    `megabytes` is the caller's quota of notes.
    """
    caller.require("user")
    with database.read() as connection:
        addressed = _address(connection, caller, user or caller.key.user, given)
    by_stream = defaultdict(list)
    for item in addressed:
        if not isinstance(item, Problem):
            by_stream[item.profile.stream].append(item)
    has_notes = any(item.note or item.reason for item in given if isinstance(item, Feedback))
    with (
        ExitStack() as after_commit,
        database.write(*by_stream) as connection,
        text_quota.on_notes(connection, caller.key.user, megabytes if has_notes else None),
    ):
        batches = {stream: _Batch(connection, stream, items) for stream, items in by_stream.items()}
        pairs = [
            item if isinstance(item, Problem) else batches[item.profile.stream].add(item)
            for item in addressed
        ]
        current = {pair: found for batch in batches.values() for pair, found in batch.commit().items()}
        if runtimes:
            for stream, batch in batches.items():
                after_commit.enter_context(runtimes[stream].models.fitted_on_exit(batch.revisions))

    def reply(item: _Addressed | Problem, pair: Pair | Problem) -> LabelView | Problem:
        if isinstance(item, Problem) or isinstance(pair, Problem):
            return cast(Problem, pair)
        label = current[pair].get(item.by)
        in_force = None if label and label.set_aside else label
        return describe(item.profile, item.feedback.document, item.by, in_force)

    return list(map(reply, addressed, pairs, strict=False))


def give_within(connection: Connection, profile: Profile, by: str, given: Feedback, *, settles: bool) -> None:
    """One label, as part of a transaction on its profile's stream."""
    item = _Addressed(given, profile, by, settles)
    batch = _Batch(connection, profile.stream, [item])
    if isinstance(problem := batch.add(item), Problem):
        raise problem
    batch.commit()
