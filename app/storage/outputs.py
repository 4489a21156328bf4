"""Atom feeds, of whose tokens only a hash is kept, and webhooks with their outboxes."""

import time
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.outputs import AtomFeed, Webhook
from app.storage import documents, installation, matches, tables
from app.storage.match_reader import MatchReader
from app.storage.remotes import Remotes
from app.storage.statements import among

_MAX_ARRIVALS_SCANNED = 4 * matches.BLOCK


def add_feed(connection: Connection, feed: AtomFeed) -> None:
    connection.execute(sa.insert(tables.atom_feeds), feed._asdict())


def feeds(connection: Connection, **equal: Any) -> list[AtomFeed]:
    query = sa.select(tables.atom_feeds).filter_by(**equal).order_by(tables.atom_feeds.c.created_at)
    return [AtomFeed(*row) for row in connection.execute(query)]


def delete_feed(connection: Connection, profile: int, id: str) -> bool:
    return bool(connection.execute(sa.delete(tables.atom_feeds).filter_by(id=id, profile=profile)).rowcount)


webhooks = Remotes(tables.webhooks, Webhook)


def existing_profiles(connection: Connection, numbers: Collection[int]) -> set[int]:
    number = tables.profiles.c.number
    return set(connection.scalars(sa.select(number).where(among(number, numbers))))


def maybe_matched(connection: Connection, profiles: Collection[int], after: int, last: int) -> set[int]:
    """Some profiles, less those that one short read shows to have no match in a run of arrivals."""
    if last - after > _MAX_ARRIVALS_SCANNED:
        return set(profiles)
    matched = np.unique(matches.by_arrival(connection, after + 1, last)[1]["profile"])
    return set(profiles).intersection(matched.tolist())


def idle_behind(connection: Connection, last: int) -> tuple[list[Webhook], list[Webhook]]:
    """The idle webhooks that have not looked as far as an arrival: those that may have work, and the rest."""
    idle = webhooks.where(connection, tables.webhooks.c.cursor < last, due_at=None)
    if not idle:
        return [], []
    after = min(webhook.cursor for webhook in idle)
    matched = maybe_matched(connection, [webhook.profile for webhook in idle], after, last)
    return [w for w in idle if w.profile in matched], [w for w in idle if w.profile not in matched]


def change_idle(connection: Connection, chosen: Collection[Webhook], last: int, **values: Any) -> None:
    """Change those that are still as `idle_behind` found them."""
    column = tables.webhooks.c
    unchanged = among(column.id, [webhook.id for webhook in chosen]) & (column.cursor < last)
    connection.execute(sa.update(tables.webhooks).where(unchanged).filter_by(due_at=None).values(values))


def outbox(connection: Connection, webhook: Webhook, last: int) -> Iterator[int]:
    """The arrivals of the matches that a webhook has yet to deliver."""
    found = MatchReader(connection, webhook.cursor, last).of_profile(webhook.profile)
    return (arrival for arrival, _ in found)


def oldest_undelivered_seconds(connection: Connection) -> float:
    """How long the oldest match in any outbox has waited, or 0. It holds while no worker runs, too."""
    last = installation.read(connection).last_arrival
    waiting = webhooks.where(connection, tables.webhooks.c.due_at.is_not(None), paused=False)
    waiting += idle_behind(connection, last)[0]
    oldest = last + 1
    for webhook in sorted(waiting, key=lambda webhook: webhook.cursor):
        if webhook.cursor + 1 < oldest:
            oldest = min(oldest, next(outbox(connection, webhook, last), oldest))
    found = documents.by_number(connection, matches.documents_of(connection, [oldest]).values())
    return max((time.time() - document.arrived_at for document in found.values()), default=0)
