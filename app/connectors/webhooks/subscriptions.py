"""Adding, listing, retrying and removing a profile's webhooks."""

import base64
import secrets
from typing import Any

from sqlalchemy import Connection

from app.connectors.outbound import addresses
from app.connectors.outbound.addresses import Networks
from app.domain.errors import Conflict, NotFound
from app.domain.outputs import NewWebhook, Webhook, WebhookView
from app.domain.profiles import Profile
from app.domain.remotes import remote_fields
from app.domain.values import Page
from app.services import profiles as profile_service
from app.storage import installation, outputs
from app.storage.database import Database
from app.storage.outputs import webhooks

SECRET_PREFIX = "whsec_"


def _describe(connection: Connection, webhook: Webhook, *, for_admin: bool = True) -> WebhookView:
    backlog = sum(1 for _ in outputs.outbox(connection, webhook, installation.read(connection).last_arrival))
    return WebhookView(
        **remote_fields(webhook, for_admin=for_admin), delivered=webhook.delivered, backlog=backlog
    )


def _named(connection: Connection, profile: Profile, id: str) -> Webhook:
    if found := webhooks.where(connection, id=id, profile=profile.number):
        return found[0]
    raise NotFound(f"This profile has no webhook {id[:100]!r}. List its webhooks.", field="webhook")


def _check_unused(connection: Connection, profile: Profile, url: str) -> None:
    if known := webhooks.where(connection, profile=profile.number, url=url):
        raise Conflict(f"The webhook {known[0].id} has this URL already. Remove it first.", field="url")


def create(
    database: Database, user: str, id: str, allowed: Networks, *, url: str, after: str | None
) -> NewWebhook:
    addresses.check(url, allowed)
    secret = SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    with database.write() as connection:
        profile = profile_service.named(connection, user, id)
        _check_unused(connection, profile, url)
        last = installation.read(connection).last_arrival
        cursor = max(profile.born_after, min(int(after or last), last))
        webhook = Webhook(
            id=secrets.token_hex(6), url=url, profile=profile.number, secret=secret, cursor=cursor
        )
        webhooks.add(connection, webhook)
    with database.read() as connection:
        return NewWebhook(**dict(_describe(connection, webhook)), secret=secret)


def every(database: Database, profile: Profile, *, for_admin: bool) -> Page[WebhookView]:
    with database.read() as connection:
        found = webhooks.where(connection, profile=profile.number)
        items = [_describe(connection, webhook, for_admin=for_admin) for webhook in found]
    return Page.whole(items)


def retry(
    database: Database, profile: Profile, id: str, allowed: Networks, *, url: str | None, skip: bool
) -> WebhookView:
    values: dict[str, Any] = {}
    if url:
        addresses.check(url, allowed)
        values["url"] = url
    with database.write() as connection:
        webhook = _named(connection, profile, id)
        if url and url != webhook.url:
            _check_unused(connection, profile, url)
        if skip:
            waiting = outputs.outbox(connection, webhook, installation.read(connection).last_arrival)
            values["cursor"] = next(waiting, webhook.cursor)
        webhooks.make_due(connection, id, **values)
    with database.read() as connection:
        return _describe(connection, _named(connection, profile, id))


def delete(database: Database, profile: Profile, id: str) -> None:
    with database.write() as connection:
        webhooks.delete(connection, _named(connection, profile, id).id)
