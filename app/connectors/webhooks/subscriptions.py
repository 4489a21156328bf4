"""Adding, listing, retrying and removing webhooks."""

import base64
import re
import secrets
from typing import Any

from sqlalchemy import Connection

from app.connectors.outbound import addresses
from app.connectors.outbound.addresses import Networks
from app.domain.cursors import Selection
from app.domain.errors import Conflict, Invalid, NotFound
from app.domain.outputs import NewWebhook, Webhook, WebhookView
from app.domain.remotes import remote_fields
from app.services import match_log
from app.storage import profiles, streams
from app.storage.database import INSTALLATION, Database
from app.storage.webhooks import webhooks

SECRET_PREFIX = "whsec_"
CHAT_WEBHOOK = re.compile(r"https://(hooks\.slack\.com/services|discord(app)?\.com/api/webhooks)/")
USE_A_NOTIFICATION = (
    "Slack and Discord take only messages of their own form. Add this address as a notification."
)


def _check_url(url: str, allowed: Networks) -> None:
    if CHAT_WEBHOOK.match(url):
        raise Invalid(f"url: {USE_A_NOTIFICATION}", field="url")
    addresses.check(url, allowed)


def _describe(connection: Connection, webhook: Webhook, *, with_url: bool = True) -> WebhookView:
    backlog = sum(
        1 for places in match_log.unread(connection, webhook.selection, webhook.position) for _ in places
    )
    stream = None if webhook.stream is None else streams.read(connection, webhook.stream).name
    fields = remote_fields(webhook, with_url=with_url)
    return WebhookView(
        **fields, stream=stream, user=webhook.user, delivered=webhook.delivered, backlog=backlog
    )


def _within(connection: Connection, selection: Selection, **equal: str) -> list[Webhook]:
    """The webhooks of one profile, or else those for several profiles that lie within a selection."""
    narrowed = {name: value for name, value in selection._asdict().items() if value is not None}
    return webhooks.where(connection, **{"profile": None} | narrowed | equal)


def _named(connection: Connection, selection: Selection, id: str) -> Webhook:
    if found := _within(connection, selection, id=id):
        return found[0]
    raise NotFound(f"There is no webhook {id[:100]!r} here. List the webhooks.", field="webhook")


def _check_unused(connection: Connection, selection: Selection, url: str) -> None:
    if known := webhooks.where(connection, url=url, **selection._asdict()):
        raise Conflict(f"The webhook {known[0].id} has this URL already. Remove it first.", field="url")


def create(
    database: Database, selection: Selection, allowed: Networks, *, url: str, after: str | None
) -> NewWebhook:
    _check_url(url, allowed)
    secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    with database.write(INSTALLATION if selection.stream is None else selection.stream) as connection:
        if selection.stream is not None:
            streams.read(connection, selection.stream)
        if selection.profile and not profiles.refs(connection, selection):
            raise NotFound("The profile has just been deleted.", field="profile")
        _check_unused(connection, selection, url)
        cursor = match_log.starting_at(connection, selection, after).text(selection)
        webhook = Webhook(
            id=secrets.token_hex(6), url=url, secret=secret, cursor=cursor, **selection._asdict()
        )
        webhooks.add(connection, webhook)
    with database.read() as connection:
        return NewWebhook(**dict(_describe(connection, webhook)), secret=secret)


def every(database: Database, selection: Selection, *, with_url: bool) -> list[WebhookView]:
    with database.read() as connection:
        return [
            _describe(connection, webhook, with_url=with_url) for webhook in _within(connection, selection)
        ]


def retry(
    database: Database, selection: Selection, id: str, allowed: Networks, *, url: str | None, skip: bool
) -> WebhookView:
    values: dict[str, Any] = {}
    if url:
        _check_url(url, allowed)
        values["url"] = url
    with database.write() as connection:
        webhook = _named(connection, selection, id)
        if url and url != webhook.url:
            _check_unused(connection, webhook.selection, url)
        if skip:
            for _, match in match_log.read(database, webhook.selection, webhook.position, 1).matches:
                values["cursor"] = match.cursor
        webhooks.make_due(connection, id, **values)
    with database.read() as connection:
        return _describe(connection, _named(connection, selection, id))


def delete(database: Database, selection: Selection, id: str) -> None:
    with database.write() as connection:
        webhooks.delete(connection, id=_named(connection, selection, id).id)
