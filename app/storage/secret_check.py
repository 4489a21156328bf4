"""Whether the stored secrets were encrypted under this process's key."""

from sqlalchemy import Connection

from app.storage import atom_feeds
from app.storage.sources import sources
from app.storage.webhooks import notifications, webhooks


def can_read_secrets(connection: Connection) -> bool:
    remotes = [*sources.where(connection), *webhooks.where(connection), *notifications.where(connection)]
    return not any(remote.is_locked for remote in remotes) and all(
        feed.digest for feed in atom_feeds.where(connection)
    )
