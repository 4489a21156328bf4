"""The sentence encoder's embeddings, each stored once. A revised document loses its own."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa
import xxhash
from sqlalchemy import Connection

from app.storage import streams
from app.storage.prepared import Prepared
from app.storage.statements import among, upsert
from app.storage.tables import documents, embeddings, implied, labels

_OF_DOCUMENTS = among(embeddings.c.document, "numbers")
_SELECT = Prepared(
    sa.select(embeddings.c.document, embeddings.c.vector).where(
        _OF_DOCUMENTS, embeddings.c.encoder == sa.bindparam("encoder")
    )
)
_STORED = Prepared(sa.select(documents.c.number).where(among(documents.c.number, "numbers")))


def _id(encoder: str) -> int:
    return xxhash.xxh32_intdigest(encoder.encode()) >> 1


def save(connection: Connection, encoder: str, vectors: Mapping[int, bytes]) -> None:
    """By document number. Those whose document has gone meanwhile are left out."""
    id, stored = _id(encoder), _STORED(connection, numbers=vectors)
    upsert(connection, embeddings, [{"document": n, "encoder": id, "vector": vectors[n]} for (n,) in stored])


def of_documents(connection: Connection, encoder: str, numbers: Collection[int]) -> dict[int, bytes]:
    return dict(_SELECT(connection, encoder=_id(encoder), numbers=numbers))


def missing(connection: Connection, stream: int, encoder: str, after: int) -> list[int]:
    """Of the documents that have a label or came after an arrival, those without an embedding."""
    embedded = sa.exists().where(
        embeddings.c.document == documents.c.number, embeddings.c.encoder == _id(encoder)
    )
    taught = sa.union(
        *(sa.select(t.c.document).where(streams.holds(stream, t.c.document)) for t in (labels, implied))
    )
    wanted = documents.c.number > after, documents.c.number.in_(taught)
    return sorted(
        connection.scalars(
            sa.union(
                *(
                    sa.select(documents.c.number).where(
                        streams.holds(stream, documents.c.number), ~embedded, w
                    )
                    for w in wanted
                )
            )
        )
    )


def delete(connection: Connection, numbers: Collection[int]) -> None:
    connection.execute(sa.delete(embeddings).where(_OF_DOCUMENTS), {"numbers": numbers})


def keep_only(connection: Connection, stream: int, encoder: str) -> None:
    connection.execute(
        sa.delete(embeddings).where(
            streams.holds(stream, embeddings.c.document), embeddings.c.encoder != _id(encoder)
        )
    )
