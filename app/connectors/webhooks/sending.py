"""Empty the webhooks' outboxes: in order, at least once, and signed as Standard Webhooks asks."""

import base64
import hmac
import time
from functools import partial
from itertools import islice
from typing import Any

from sqlalchemy import Connection

from app.connectors.outbound import attempts
from app.connectors.outbound.client import Client, RemoteError
from app.connectors.webhooks.subscriptions import CHAT_WEBHOOK, SECRET_PREFIX, USE_A_NOTIFICATION
from app.domain.cursors import Place
from app.domain.matches import Match, WebhookMessage
from app.domain.outputs import Webhook, id_hash
from app.services import match_log
from app.settings import Settings
from app.storage import documents, matches
from app.storage.database import Database
from app.storage.webhooks import Outputs, webhooks

INITIAL_BACKOFF = 5
MAX_BACKOFF = 3600
MAX_MATCHES_PER_ATTEMPT = 100
MAX_ATTEMPT_SECONDS = 2
"""The cursor is stored after each attempt, so a crash repeats no more than one attempt's messages."""
_LEASE_MARGIN = 15


def _post(client: Client, webhook: Webhook, place: Place, match: Match) -> None:
    # Version 0.1 accepted these URLs.
    if CHAT_WEBHOOK.match(webhook.url):
        raise RemoteError(USE_A_NOTIFICATION, gone=True)
    body = WebhookMessage(timestamp=match.document.arrived_at, data=match).model_dump_json().encode()
    # The same on every attempt, which a cursor over several streams is not.
    serial = match.cursor if webhook.profile else f"{place.arrival}_{place.profile}"
    id, timestamp = f"msg_{webhook.id}_{serial}_{id_hash(match.document.id)}", str(int(time.time()))
    key = base64.b64decode(webhook.secret.removeprefix(SECRET_PREFIX))
    signature = base64.b64encode(hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")).decode()
    headers = {
        "content-type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{signature}",
    }
    client.post(webhook.url, headers, body)


def _attempt(database: Database, settings: Settings, webhook: Webhook) -> None:
    deadline = time.monotonic() + MAX_ATTEMPT_SECONDS
    found, end, more = match_log.read(database, webhook.selection, webhook.position, MAX_MATCHES_PER_ATTEMPT)
    values: dict[str, Any] = {"due_at": time.time()}
    with Client(settings) as client:
        for count, (place, match) in enumerate(found, webhook.delivered + 1):
            try:
                _post(client, webhook, place, match)
            except Exception as error:
                failures = values.get("failures", webhook.failures)
                values |= attempts.failed(failures, error, INITIAL_BACKOFF, MAX_BACKOFF)
                break
            values |= attempts.succeeded() | {"cursor": match.cursor, "delivered": count}
            if time.monotonic() > deadline:
                break
        else:
            values |= {"cursor": end.text(webhook.selection), "due_at": time.time() if more else None}
    attempts.record(database, webhooks, webhook, values)


def wake(database: Database, outputs: Outputs[Any], **equal: Any) -> None:
    """Schedule the idle ones that have new matches, and advance the cursors of the others."""
    with database.read() as connection:
        idle = {each.id: each for each in outputs.where(connection, due_at=None, **equal)}
        behind = match_log.poll(
            connection, {id: (each.selection, each.position) for id, each in idle.items()}
        )
    changed: dict[str, tuple[str, str, float | None]] = {}
    for id, (now, has_matches) in behind.items():
        old = idle[id].cursor
        changed[id] = (old, old, time.time()) if has_matches else (old, now.text(idle[id].selection), None)
    if changed:
        with database.write() as connection:
            outputs.change_idle(connection, changed)


def oldest_undelivered_seconds(connection: Connection) -> float:
    """How long the oldest match in any outbox has waited, or 0. It holds while no worker runs, too."""
    behind = match_log.poll(
        connection,
        {each: (each.selection, each.position) for each in webhooks.where(connection, paused=False)},
    )
    waiting = (webhook for webhook, (_, has_matches) in behind.items() if has_matches)
    outboxes = (
        places for each in waiting for places in match_log.unread(connection, each.selection, each.position)
    )
    firsts = {place.arrival for places in outboxes for place in islice(places, 1)}
    found = documents.by_number(connection, matches.documents_of(connection, firsts).values())
    return max((time.time() - document.arrived_at for document in found.values()), default=0)


def send(database: Database, settings: Settings) -> None:
    lease = MAX_ATTEMPT_SECONDS + settings.outbound_seconds + _LEASE_MARGIN
    attempts.run(
        database,
        webhooks,
        partial(_attempt, database, settings),
        lease,
        partial(wake, database, webhooks),
        wait_on_stop=True,
    )
