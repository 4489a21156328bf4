"""Giving, withdrawing and listing labels."""

import time
from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from app.domain.documents import DocumentView
from app.domain.errors import Problem
from app.domain.keys import Caller
from app.domain.labels import Feedback, Label, LabelView, ListedLabel
from app.domain.profiles import Profile
from app.domain.values import Page, moment
from app.services import documents as document_service
from app.services import job_triggers
from app.services import profiles as profile_service
from app.storage import documents, labels, profiles
from app.storage.database import Database

Resolved = tuple[Feedback, Profile, int]
"""Feedback, with its profile and its document's number."""


def _describe(profile: Profile, document: str, label: Label | None) -> LabelView:
    return LabelView(
        user=profile.user,
        profile=profile.id,
        document=document,
        relevant=label.relevant if label else None,
        given_at=moment(label.given_at) if label else None,
        set_aside=bool(label and label.set_aside),
    )


def _resolve(
    connection: Connection, caller: Caller, user: str, given: Sequence[Feedback | Problem]
) -> list[Resolved | Problem]:
    valid = [item for item in given if isinstance(item, Feedback)]
    ids = defaultdict(set)
    for item in valid:
        ids[item.user or user].add(item.profile)
    found = {owner: profiles.named(connection, owner, own) for owner, own in ids.items()}
    numbers = documents.numbers_of(connection, {item.document for item in valid})

    def resolve(item: Feedback) -> Resolved | Problem:
        try:
            profile = found[caller.user(item.user or user)].get(item.profile)
        except Problem as problem:
            return problem
        if profile is None:
            return profile_service.unknown(item.profile)
        return (
            (item, profile, numbers[item.document])
            if item.document in numbers
            else document_service.unknown(item.document)
        )

    return [resolve(item) if isinstance(item, Feedback) else item for item in given]


def _apply(connection: Connection, resolved: Sequence[Resolved]) -> dict[tuple[int, int], Label]:
    """Store the last word on each pair, and give the labels as they then stand."""
    latest = {(profile.number, number): (item, profile) for item, profile, number in resolved}
    numbers, now = {number for _, number in latest}, time.time()
    current = labels.of_pairs(connection, {profile for profile, _ in latest}, numbers)
    decisions = document_service.Decisions(connection, numbers)
    saved, withdrawn = [], []
    for pair, (item, profile) in latest.items():
        old = current.get(pair)
        if item.relevant is None:
            withdrawn += [current.pop(pair)] if old else []
        elif old is None or old.relevant != item.relevant or old.set_aside:
            given_at = min(item.given_at.timestamp(), now) if item.given_at else now
            current[pair] = Label(*pair, item.relevant, given_at, decisions.delivered(profile, pair[1]), 0)
            saved.append(current[pair])
    labels.save(connection, saved)
    labels.withdraw(connection, withdrawn)
    if changed := {label.profile for label in saved + withdrawn}:
        revision = profiles.change(connection, changed)
        revised = {p.number: p._replace(revision=revision) for _, p in latest.values() if p.number in changed}
        job_triggers.training(connection, revised.values())
        on_deliveries = {label.profile for label in saved + withdrawn if label.delivered}
        job_triggers.implicit_labels(connection, map(revised.__getitem__, on_deliveries))
    return current


def give(
    database: Database, caller: Caller, user: str, given: Sequence[Feedback | Problem]
) -> list[LabelView | Problem]:
    """Commit feedback together. Whoever next needs one of its profiles fits it again."""
    with database.write() as connection:
        resolved = _resolve(connection, caller, user, given)
        current = _apply(connection, [item for item in resolved if not isinstance(item, Problem)])

    def reply(item: Feedback, profile: Profile, number: int) -> LabelView:
        return _describe(profile, item.document, current.get((profile.number, number)))

    return [item if isinstance(item, Problem) else reply(*item) for item in resolved]


def give_one(database: Database, caller: Caller, user: str, given: Feedback) -> LabelView:
    (result,) = give(database, caller, user, [given])
    if isinstance(result, Problem):
        raise result
    return result


def page(database: Database, user: str, id: str, after: int, limit: int, *, full: bool) -> Page[ListedLabel]:
    with database.read() as connection:
        profile = profile_service.named(connection, user, id)
        found = labels.page(connection, profile.number, after, limit + 1)
        listed = found[:limit]
        stored = documents.by_number(connection, [label.document for label in listed])
    items = [
        ListedLabel(
            **dict(_describe(profile, document.id, label)),
            content=DocumentView.of(document) if full else None,
        )
        for label in listed
        if (document := stored.get(label.document))
    ]
    return Page(items=items, cursor=str(listed[-1].document if listed else after), more=len(found) > limit)
