"""Webhooks and notifications: the outputs that are sent matches, each from its own cursor."""

import time
from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.notifications import Notification
from app.domain.outputs import Webhook
from app.storage import reading_tables, tables
from app.storage.remotes import Remotes


class Outputs[Row: Webhook](Remotes[Row]):
    """A table of webhooks or of notifications."""

    def change_idle(
        self, connection: Connection, changed: Mapping[str, tuple[str, str, float | None]]
    ) -> None:
        """By id, the cursor as it was read, the new one and the due time. One that has moved on is left."""
        update = sa.update(self._table).filter_by(
            id=sa.bindparam("key"), cursor=sa.bindparam("old"), due_at=None
        )
        rows = [
            {"key": id, "old": old, "cursor": new, "due_at": due} for id, (old, new, due) in changed.items()
        ]
        connection.execute(update.values(scheduled_at=time.time()), rows)


webhooks = Outputs(tables.webhooks, Webhook)
notifications = Outputs(reading_tables.notifications, Notification)
