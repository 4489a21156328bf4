"""Feeds to poll, and Miniflux installations that may post."""

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.sources import Source
from app.storage import tables
from app.storage.remotes import Remotes

sources = Remotes(tables.sources, Source)


def seen(connection: Connection, id: str) -> bytes:
    """The marks of a feed's entries, which are too large to read with every source."""
    return connection.scalar(sa.select(tables.sources.c.seen).filter_by(id=id)) or b""


def count_documents(connection: Connection, id: str, new: int) -> None:
    sources.change(connection, id, documents=tables.sources.c.documents + new)


def name_if_unnamed(connection: Connection, id: str, name: str) -> None:
    sources.change(connection, id, name=sa.func.coalesce(tables.sources.c.name, name))


def count_owned_by(connection: Connection, user: str) -> int:
    """The sources of all of a user's own streams."""
    owned = tables.sources.c.stream.in_(sa.select(tables.streams.c.number).filter_by(owner=user))
    return connection.scalar(sa.select(sa.func.count()).where(owned)) or 0
