"""Webhooks."""

from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.outputs import Webhook
from app.storage import tables
from app.storage.remotes import Remotes

webhooks = Remotes(tables.webhooks, Webhook)

_CHANGE_IDLE = sa.update(tables.webhooks).filter_by(
    id=sa.bindparam("webhook"), cursor=sa.bindparam("old"), due_at=None
)


def change_idle(connection: Connection, changed: Mapping[Webhook, Webhook]) -> None:
    """Store the new cursor and due time of each idle webhook that is still as it was read."""
    rows = [
        {"webhook": old.id, "old": old.cursor, "cursor": new.cursor, "due_at": new.due_at}
        for old, new in changed.items()
    ]
    connection.execute(_CHANGE_IDLE, rows)
