"""Empty the webhooks' outboxes: in order, at least once, and signed as Standard Webhooks asks."""

import base64
import hmac
import time
from functools import partial
from typing import Any

from app.connectors.outbound import attempts
from app.connectors.outbound.client import Client
from app.connectors.webhooks.subscriptions import SECRET_PREFIX
from app.domain.matches import Match, WebhookMessage
from app.domain.outputs import Webhook
from app.services import matches as deliveries
from app.settings import Settings
from app.storage import installation, outputs, profiles
from app.storage.database import Database
from app.storage.outputs import webhooks

INITIAL_BACKOFF = 5
MAX_BACKOFF = 3600
MAX_MATCHES_PER_ATTEMPT = 100
MAX_ATTEMPT_SECONDS = 2
"""The cursor is stored after each attempt, so a crash repeats no more than one attempt's messages."""
_LEASE_MARGIN = 15


def _post(client: Client, webhook: Webhook, match: Match) -> None:
    body = WebhookMessage(timestamp=match.document.arrived_at, data=match).model_dump_json().encode()
    id, timestamp = f"msg_{webhook.id}_{match.cursor}", str(int(time.time()))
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
    with database.read() as connection:
        if not (profile := profiles.by_number(connection, [webhook.profile]).get(webhook.profile)):
            return
    found, end, more = deliveries.read(database, profile, webhook.cursor, MAX_MATCHES_PER_ATTEMPT)
    values: dict[str, Any] = {"due_at": time.time()}
    with Client(settings) as client:
        for count, (arrival, entry) in enumerate(found, webhook.delivered + 1):
            try:
                _post(client, webhook, Match.of(profile, arrival, entry))
            except Exception as error:
                failures = values.get("failures", webhook.failures)
                values |= attempts.failed(failures, error, INITIAL_BACKOFF, MAX_BACKOFF)
                break
            values |= attempts.succeeded() | {"cursor": arrival, "delivered": count}
            if time.monotonic() > deadline:
                break
        else:
            values |= {"cursor": end, "due_at": time.time() if more else None}
    with database.write() as connection:
        webhooks.release(connection, webhook, **values)


def _wake(database: Database) -> None:
    """Make due the idle webhooks that have new matches, and move the others on, all with one read."""
    with database.read() as connection:
        last = installation.read(connection).last_arrival
        with_work, without = outputs.idle_behind(connection, last)
    if with_work or without:
        with database.write() as connection:
            outputs.change_idle(connection, with_work, last, due_at=time.time())
            outputs.change_idle(connection, without, last, cursor=last)


def send(database: Database, settings: Settings) -> None:
    lease = MAX_ATTEMPT_SECONDS + settings.outbound_seconds + _LEASE_MARGIN
    attempts.run(database, webhooks, partial(_attempt, database, settings), lease, partial(_wake, database))
