"""What people said of documents."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.labels import Counts, Label
from app.storage.prepared import Prepared
from app.storage.statements import among, insert_many, upsert
from app.storage.tables import audits, implied, labels
from core.arrays import Flags, Floats, Ints


class Columns(NamedTuple):
    """The labels that teach one profile, in order of arrival."""

    documents: Ints
    relevant: Flags
    weights: Floats
    given_at: Floats


_IN_FORCE = labels.c.set_aside == 0
_TEACHES = labels.c.teaches
_OWN = (labels.c.profile == sa.bindparam("profile")) & _TEACHES
_COLUMNS = Prepared(
    sa.select(labels.c.document, sa.cast(labels.c.relevant, sa.Integer), labels.c.weight, labels.c.given_at)
    .where(_OWN)
    .order_by(labels.c.document)
)
_ON_DELIVERIES = Prepared(
    sa.select(labels.c.relevant, sa.func.count()).where(_OWN, labels.c.delivered).group_by(labels.c.relevant)
)
_OF_PAIRS = Prepared(
    sa.select(labels).where(among(labels.c.profile, "profiles"), among(labels.c.document, "documents"))
)


def save(connection: Connection, new: Sequence[Label]) -> None:
    upsert(connection, labels, [label._asdict() for label in new])


def withdraw(connection: Connection, old: Sequence[Label]) -> None:
    if old:
        same = (column == sa.bindparam(column.name) for column in labels.primary_key)
        connection.execute(sa.delete(labels).where(*same), [label._asdict() for label in old])


def _by_pair(rows: Iterable[Sequence[Any]]) -> dict[tuple[int, int], dict[str, Label]]:
    found: dict[tuple[int, int], dict[str, Label]] = defaultdict(dict)
    for label in map(Label._make, rows):
        found[label.profile, label.document][label.user] = label
    return found


def of_pairs(
    connection: Connection, profiles: Collection[int], documents: Collection[int]
) -> dict[tuple[int, int], dict[str, Label]]:
    """By profile and document, and then by who gave it, the labels of some profiles on some documents."""
    return _by_pair(_OF_PAIRS(connection, profiles=profiles, documents=documents))


def of_profile(connection: Connection, profile: int) -> dict[tuple[int, int], dict[str, Label]]:
    return _by_pair(connection.execute(sa.select(labels).filter_by(profile=profile)))


def in_force(connection: Connection, profile: int) -> Columns:
    rows = _COLUMNS(connection, profile=profile)
    documents, relevant, weights, given_at = zip(*rows, strict=True) if rows else ((), (), (), ())
    return Columns(
        np.array(documents, np.int64), np.array(relevant, bool), np.array(weights), np.array(given_at)
    )


def settled_for(connection: Connection, profile: int, user: str) -> Ints:
    """The rising numbers of the documents that a user has labelled, or on which another's label teaches."""
    query = (
        sa.select(labels.c.document)
        .filter_by(profile=profile)
        .where(_TEACHES | ((labels.c.user == user) & _IN_FORCE))
    )
    return np.unique(np.array(connection.scalars(query).all(), np.int64))


def page(connection: Connection, profile: int, after: int, limit: int) -> list[Label]:
    query = sa.select(labels).where(labels.c.profile == profile, labels.c.document > after)
    return [Label(*row) for row in connection.execute(query.order_by(*labels.primary_key).limit(limit))]


def labelled(connection: Connection, documents: Collection[int]) -> set[int]:
    """Those of some documents that have any label."""
    return set(connection.scalars(sa.select(labels.c.document).where(among(labels.c.document, documents))))


def in_use(connection: Connection, documents: Collection[int]) -> set[int]:
    """Those of some documents that have a label or an implicit one."""
    queries = (
        sa.select(table.c.document).where(among(table.c.document, documents)) for table in (labels, implied)
    )
    return set(connection.scalars(sa.union(*queries)))


def profiles_on(connection: Connection, document: int) -> set[int]:
    return set(connection.scalars(sa.select(labels.c.profile).filter_by(document=document)))


def profiles_labelled_by(connection: Connection, user: str) -> list[int]:
    return list(connection.scalars(sa.select(labels.c.profile).filter_by(user=user).distinct()))


def delete_given_by(connection: Connection, profiles: Collection[int], user: str) -> None:
    connection.execute(sa.delete(labels).filter_by(user=user).where(among(labels.c.profile, profiles)))


def move(connection: Connection, old: int, new: int) -> set[int]:
    """Move a document's labels to another, for the profiles that have none there. Gives those profiles."""
    moved = profiles_on(connection, old) - profiles_on(connection, new)
    connection.execute(
        sa.update(labels).filter_by(document=old).where(among(labels.c.profile, moved)).values(document=new)
    )
    return moved


def counts(
    connection: Connection, profiles: Collection[int], *, set_aside: bool = False
) -> dict[int, Counts]:
    relevant = sa.func.sum(sa.cast(labels.c.relevant, sa.Integer))
    query = sa.select(labels.c.profile, relevant, sa.func.count() - relevant).group_by(labels.c.profile)
    query = query.where(among(labels.c.profile, profiles), ~_IN_FORCE if set_aside else _TEACHES)
    return defaultdict(Counts, {profile: Counts(yes, no) for profile, yes, no in connection.execute(query)})


def on_decisions(
    connection: Connection, profiles: Collection[int], *, delivered: bool
) -> dict[int, list[tuple[bool, float]]]:
    """Each profile's labels, and when they came, on what it delivered or held back, oldest first.

    A weak label, as from a click, is no judgement of the decision.
    """
    query = sa.select(labels.c.profile, labels.c.relevant, labels.c.given_at).where(labels.c.weight >= 0.5)
    query = query.order_by(labels.c.profile, labels.c.given_at, labels.c.document)
    query = query.where(among(labels.c.profile, profiles), labels.c.delivered == delivered, _TEACHES)
    found = defaultdict(list)
    for profile, relevant, given_at in connection.execute(query):
        found[profile].append((relevant, given_at))
    return found


def profiles_using(connection: Connection, documents: Collection[int]) -> list[int]:
    queries = (
        sa.select(table.c.profile).where(among(table.c.document, documents)) for table in (labels, implied)
    )
    return list(connection.scalars(sa.union(*queries)))


def on_deliveries(connection: Connection, profile: int) -> Counts:
    found = dict(_ON_DELIVERIES(connection, profile=profile))
    return Counts(found.get(True, 0), found.get(False, 0))


def last_set_aside(connection: Connection, profile: int) -> int:
    """The latest document whose label a start over has set aside, or 0."""
    query = sa.select(sa.func.max(labels.c.document)).where(labels.c.profile == profile, ~_IN_FORCE)
    return connection.scalar(query) or 0


def _last_start(connection: Connection, profile: int) -> int:
    return (
        connection.scalar(sa.select(sa.func.max(labels.c.set_aside)).where(labels.c.profile == profile)) or 0
    )


def set_aside(connection: Connection, profile: int, before: float) -> int:
    old = sa.update(labels).where(labels.c.profile == profile, _IN_FORCE, labels.c.given_at < before)
    return connection.execute(
        old.values(set_aside=_last_start(connection, profile) + 1, teaches=False)
    ).rowcount


def bring_back(connection: Connection, profile: int) -> int:
    """Undo the latest `set_aside`."""
    latest = labels.c.set_aside == _last_start(connection, profile)
    old = sa.update(labels).where(labels.c.profile == profile, ~_IN_FORCE, latest)
    return connection.execute(old.values(set_aside=0)).rowcount


def audit(connection: Connection, profile: int, documents: Collection[int]) -> None:
    """Record that stored documents were offered at random."""
    known = connection.scalars(sa.select(audits.c.document).where(audits.c.profile == profile))
    insert_many(connection, audits, [(profile, document) for document in set(documents).difference(known)])


def on_audits(connection: Connection, profile: int, *, before_profile: bool = False) -> list[bool]:
    """The labels on documents that were offered at random, of those that came after the profile or before."""
    same = (audits.c.profile == labels.c.profile) & (audits.c.document == labels.c.document)
    query = sa.select(labels.c.relevant).join(audits, same).where(audits.c.profile == profile, _TEACHES)
    return list(
        connection.scalars(
            query.where(labels.c.delivered.is_(None) if before_profile else labels.c.delivered.is_not(None))
        )
    )


def latest_relevant(connection: Connection, profile: int, limit: int) -> list[int]:
    query = sa.select(labels.c.document).where(labels.c.profile == profile, labels.c.relevant, _TEACHES)
    return list(connection.scalars(query.order_by(labels.c.document.desc()).limit(limit)))
