"""Choose what each notification that is due has to say, and send it.

The choice is stored before anything is sent, and each message leaves the outbox as soon as it is sent.
"""

import heapq
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import batched, islice
from typing import Any

import numpy as np
from cachetools import TTLCache
from sqlalchemy import Connection

from app.connectors.atom import links
from app.connectors.notifications import mail, messages, push
from app.connectors.notifications.messages import Message
from app.connectors.outbound import attempts
from app.connectors.outbound.client import RemoteError
from app.connectors.webhooks.sending import INITIAL_BACKOFF, MAX_BACKOFF, wake
from app.domain.cursors import Place
from app.domain.errors import NotFound, Unavailable
from app.domain.notifications import Notification, Timing
from app.domain.profiles import Profile
from app.domain.queries import NO_FILTER
from app.services import matches as match_service
from app.services.entries import Listed
from app.settings import Settings
from app.storage import documents, labels, marks, matches
from app.storage.database import Database
from app.storage.match_reader import MatchReader
from app.storage.webhooks import notifications
from core.arrays import within
from core.rate import DAY

MAX_CONFIRMATIONS = 20
"""Mails a day that one user can have a worker send to addresses that have not confirmed."""
_LEASE_MARGIN = 30
_confirmations: TTLCache[str, int] = TTLCache(10_000, DAY)
_confirmations_lock = threading.Lock()


@contextmanager
def _counting_confirmation(user: str) -> Iterator[None]:
    """Count a mail before it is sent, since attempts run concurrently. One that fails does not count."""
    with _confirmations_lock:
        if (count := _confirmations.get(user, 0)) >= MAX_CONFIRMATIONS:
            limit = f"A user may send {MAX_CONFIRMATIONS} confirmation mails a day."
            raise RemoteError(f"{limit} This one will be sent later.", wait=3600)
        _confirmations[user] = count + 1
    try:
        yield
    except Exception:
        with _confirmations_lock:
            _confirmations[user] = _confirmations.get(user, 1) - 1
        raise


def _unread(
    connection: Connection, notification: Notification, profile: Profile, reader: MatchReader
) -> Iterator[tuple[int, Listed]]:
    """The matches after the cursor, without near copies and what the reader has dealt with in the inbox."""
    user, found = notification.user, reader.of_profiles([profile.number])
    done = np.union1d(
        marks.read_by(connection, user, profile.stream), labels.settled_for(connection, profile.number, user)
    )
    for batch in batched(match_service.listed(connection, profile, found, 100, True, NO_FILTER), 100):
        is_done = within(done, np.array([item.document.number for _, item in batch]))
        yield from (pair for pair, skip in zip(batch, is_done, strict=True) if not skip)


def _chosen(connection: Connection, notification: Notification, profile: Profile) -> dict[str, Any]:
    """The columns to set, so that the outbox holds the next matches or the next digest."""
    timing = Timing(**notification.timing)
    reader = MatchReader(
        connection, max(notification.position.at(profile.stream).arrival, profile.born_after)
    )
    found, last = _unread(connection, notification, profile, reader), reader.last
    if timing.every == "match":
        taken = [(arrival, item.score) for arrival, item in islice(found, timing.size)]
        last, left_out = taken[-1][0] if len(taken) == timing.size else last, 0
    else:
        scored = [(arrival, item.score) for arrival, item in found]
        taken = heapq.nlargest(timing.size, scored, key=lambda pair: pair[1])
        left_out = len(scored) - len(taken)
    return {
        "outbox": taken,
        "left_out": left_out,
        "cursor": notification.position.moved([Place(last)]).text(notification.selection),
        "digest_at": timing.next_digest(time.time()),
    }


class _Attempt:
    """One step of a notification: its greeting, a choice of matches, or one message."""

    def __init__(self, database: Database, settings: Settings, notification: Notification) -> None:
        base_url = str(settings.public_url or notification.base_url).rstrip("/")
        self._database, self._settings = database, settings
        self._notification = replace(notification, base_url=base_url)
        self._service = None if notification.mail_address else push.service(notification.url)

    def _send(self, message: Message) -> None:
        notification = self._notification
        if self._service is not None:
            push.send(self._service, message, self._settings.outbound_seconds)
        else:
            stop_url = messages.subscription_url(notification) if notification.confirmed else None
            mail.send(self._settings, notification.mail_address or "", message, stop_url)

    def _greet(self, profile: Profile) -> dict[str, Any]:
        notification = self._notification
        with nullcontext() if notification.confirmed else _counting_confirmation(notification.user):
            self._send(messages.greeting(notification, profile.id))
        return attempts.succeeded() | {"greeted": True}

    def _send_some(self, profile: Profile) -> dict[str, Any]:
        """Send as many of the outbox's first stories as one message holds."""
        notification = self._notification
        with self._database.read() as connection:
            numbers = matches.documents_of(connection, [arrival for arrival, _ in notification.outbox])
            stored = documents.by_number(connection, numbers.values())
        outbox = [pair for pair in notification.outbox if numbers.get(pair[0]) in stored]
        stories = [messages.story(notification, stored[numbers[arrival]], score) for arrival, score in outbox]
        for count in range(len(stories), 0, -1):
            message = messages.of_stories(notification, profile.id, stories[:count], outbox[0][0])
            if count == 1 or self._service is None or push.fits(self._service, message):
                self._send(message)
                return attempts.succeeded() | {
                    "outbox": outbox[count:],
                    "delivered": notification.delivered + count,
                }
        return {"outbox": []}

    def step(self) -> dict[str, Any]:
        """The columns to set."""
        notification, again = self._notification, {"due_at": time.time()}
        with self._database.read() as connection:
            try:
                profile = links.granted(connection, [links.of_notification(notification)]).profile
            except NotFound as error:
                raise RemoteError("Its reader may no longer read this profile.", gone=True) from error
            is_ready = notification.greeted and notification.confirmed and not notification.outbox
            if is_ready and (notification.digest_at or 0) <= time.time():
                values = _chosen(connection, notification, profile)
                return values | (again if values["outbox"] else {"due_at": values["digest_at"]})
        if not notification.greeted:
            return again | self._greet(profile)
        if notification.outbox:
            return again | self._send_some(profile)
        return {"due_at": notification.digest_at if notification.confirmed else None}


def _attempt(database: Database, settings: Settings, notification: Notification) -> None:
    try:
        values = _Attempt(database, settings, notification).step()
    except Unavailable:
        raise
    except Exception as error:
        values = attempts.failed(notification.failures, error, INITIAL_BACKOFF, MAX_BACKOFF)
    attempts.record(database, notifications, notification, values)


def send(database: Database, settings: Settings) -> None:
    # An exchange with a mail server has several steps, each with the whole timeout.
    lease = 2 * settings.outbound_seconds + _LEASE_MARGIN
    find_work = partial(wake, database, notifications, confirmed=True)
    attempts.run(
        database, notifications, partial(_attempt, database, settings), lease, find_work, wait_on_stop=True
    )
