"""Feeds to poll, and Miniflux installations that may post."""

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.sources import Source
from app.storage import tables
from app.storage.remotes import Remotes

sources = Remotes(tables.sources, Source)


def history(connection: Connection, id: str) -> tuple[bytes, bytes]:
    """A feed's entry fingerprints, and its hashes from version 0.1: too large to read with every source."""
    column = tables.sources.c
    row = connection.execute(sa.select(column.fingerprints, column.seen).filter_by(id=id)).first()
    return (row.fingerprints or b"", row.seen) if row else (b"", b"")


def histories_with_title(connection: Connection, source: Source, title_hash: str) -> list[bytes]:
    """The fingerprints of the stream's other feeds that have some title."""
    column = tables.sources.c
    query = sa.select(column.fingerprints).filter_by(stream=source.stream, title_hash=title_hash)
    return list(connection.scalars(query.where(column.id != source.id)))


def latest_document_ids(connection: Connection, stream: int, prefix: str, limit: int) -> list[str]:
    """Of those that are a prefix and 16 hexadecimal digits. A range, unlike LIKE, can use the index."""
    column = tables.documents.c
    ids = column.id.between(prefix + "0" * 16, prefix + "f" * 16) & column.id.startswith(prefix)
    query = sa.select(column.id, column.number).filter_by(stream=stream, retired=0).where(ids)
    return [row.id for row in sorted(connection.execute(query), key=lambda row: -row.number)[:limit]]


def count_documents(connection: Connection, id: str, new: int) -> None:
    sources.change(connection, id, documents=tables.sources.c.documents + new)


def name_if_unnamed(connection: Connection, id: str, name: str) -> None:
    sources.change(connection, id, name=sa.func.coalesce(tables.sources.c.name, name))


def count_owned_by(connection: Connection, user: str) -> int:
    """The sources of all of a user's own streams."""
    owned = tables.sources.c.stream.in_(sa.select(tables.streams.c.number).filter_by(owner=user))
    return connection.scalar(sa.select(sa.func.count()).where(owned)) or 0
