"""Atom feeds. Of a token only a hash is kept, and that encrypted, since it signs the feed's links."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.outputs import AtomFeed
from app.storage.cipher import cipher_of
from app.storage.tables import atom_feeds, keys


def add(connection: Connection, feed: AtomFeed) -> None:
    connection.execute(
        sa.insert(atom_feeds), feed._replace(digest=cipher_of(connection).encrypt(feed.digest))._asdict()
    )


def where(connection: Connection, **equal: Any) -> list[AtomFeed]:
    """Those whose key still exists. The digest of one that was stored under another secret key is empty."""
    has_key = atom_feeds.c.key.is_(None) | atom_feeds.c.key.in_(sa.select(keys.c.digest))
    query = sa.select(atom_feeds).filter_by(**equal).where(has_key).order_by(atom_feeds.c.created_at)
    found = map(AtomFeed._make, connection.execute(query))
    return [feed._replace(digest=cipher_of(connection).decrypt(feed.digest) or "") for feed in found]


def delete(connection: Connection, **equal: Any) -> bool:
    return bool(connection.execute(sa.delete(atom_feeds).filter_by(**equal)).rowcount)
