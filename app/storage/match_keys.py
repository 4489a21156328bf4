"""The keys by which an import finds the stored documents that a record may be of."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.documents import Document
from app.domain.streams import number_at, stream_of
from app.storage.import_tables import match_key_cursors, match_keys
from app.storage.prepared import Prepared
from app.storage.statements import among, insert_many, upsert
from app.storage.tables import documents

Keys = dict[int, int | None]
"""Each with the hash of a file's name, or None."""

MAX_PER_DOCUMENT = 200
_PAPER_SIGNS = ("doi", "pmid", "authors", "journal")
_BY_KEY = Prepared(sa.select(match_keys).where(among(match_keys.c.key, "keys")))
_BY_DOCUMENT = Prepared(sa.select(match_keys).where(among(match_keys.c.document, "documents")))


def find(connection: Connection, stream: int, keys: Collection[int]) -> list[tuple[int, int, int | None]]:
    """The document, the key and the file of each hit, in order of arrival."""
    hits = _BY_KEY(connection, keys=sorted(keys)) if keys else []
    return sorted(hit for hit in hits if stream_of(hit[0]) == stream)


def add(connection: Connection, keys: Mapping[int, Keys], older: Collection[int]) -> None:
    """Give documents keys. Those in `older` may have some already; one with too many starts afresh."""
    held = defaultdict(set)
    for document, key, _ in _BY_DOCUMENT(connection, documents=older) if older else ():
        held[document].add(key)
    if full := [document for document, some in held.items() if len(some) > MAX_PER_DOCUMENT]:
        connection.execute(sa.delete(match_keys).where(among(match_keys.c.document, full)))
        held.update({document: set() for document in full})
    rows = [
        (document, key, file)
        for document, some in keys.items()
        for key, file in some.items()
        if key not in held.get(document, ())
    ]
    insert_many(connection, match_keys, rows)


def cursor(connection: Connection, stream: int) -> int:
    query = sa.select(match_key_cursors.c.arrival).filter_by(stream=stream)
    return connection.scalar(query) or number_at(stream)


def move_cursor(connection: Connection, stream: int, arrival: int) -> None:
    upsert(connection, match_key_cursors, [{"stream": stream, "arrival": arrival}])


def likely_papers(connection: Connection, after: int, last: int) -> list[Document]:
    """The documents among some arrivals that have a paper's id or metadata."""
    signs = (sa.func.lower(documents.c.metadata).contains(f'"{name}":') for name in _PAPER_SIGNS)
    query = sa.select(documents).where(
        documents.c.number.between(after + 1, last), sa.or_(documents.c.id.startswith("doi:"), *signs)
    )
    return [Document(*row) for row in connection.execute(query)]
