"""Store a judged batch: each document is new, a duplicate or a revision, and may be a near copy."""

import json
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import xxhash
from sqlalchemy import Connection

from app.domain.articles import html_of
from app.domain.content import Content
from app.domain.documents import Document, NewDocument, Status
from app.domain.fields import Fields, metadata_json
from app.domain.streams import Stream
from app.runtime.near_copies import NearCopyIndex
from app.services import revisions
from app.storage import documents, matches
from core.arrays import Ints


class Judged(NamedTuple):
    id: str
    fields: Fields
    matches: bytes

    @classmethod
    def of(cls, posted: NewDocument, content: Content, packed: bytes) -> Self:
        url, source = posted.url, posted.source
        id = posted.id or xxhash.xxh3_128_hexdigest(json.dumps([*content, url, source]).encode())
        published = posted.published.timestamp() if posted.published else None
        html = html_of(posted) if posted.html else None
        return cls(id, Fields(published, source, url, metadata_json(posted.metadata), *content, html), packed)


class Outcome(NamedTuple):
    id: str
    status: Status
    duplicate_of: str | None
    matches: bytes
    """Packed; a `ProfileIndex` names them."""


Stored = tuple[list[Outcome], int]
Store = Callable[[Connection, NearCopyIndex, Stream, Sequence[Judged], Ints], Stored]
"""`store`, or a function that calls it and does more in the same transaction."""


def _statuses(judged: Sequence[Judged], stored: dict[str, Document]) -> list[Status]:
    """Each document is compared with what its id last stood for, in the database or earlier in the batch."""
    latest = {id: Fields.of(old) for id, old in stored.items()}
    statuses: list[Status] = []
    for id, fields, _ in judged:
        statuses.append("new" if id not in latest else "duplicate" if latest[id] == fields else "revised")
        latest[id] = fields
    return statuses


def _not_yet_alerted(packed: bytes, earlier: bytes) -> bytes:
    found = matches.unpack(packed)
    return found[~np.isin(found["profile"], matches.unpack(earlier)["profile"])].tobytes()


def store(
    connection: Connection,
    near_copies: NearCopyIndex,
    stream: Stream,
    judged: Sequence[Judged],
    signatures: Ints,
    *,
    corrections: Collection[str] = (),
    dois: Mapping[str, str] | None = None,
) -> Stored:
    """All but the duplicates become the stream's next arrivals. Also gives the bytes by which it grows.

    The ids in `corrections` keep their labels however much changes. `dois` tell alike papers apart.
    """
    after, found = (
        stream.last_arrival,
        documents.with_retired(connection, stream.number, {each.id for each in judged}),
    )
    stored = {document.id: document for document in found if not document.retired}
    earlier = matches.of_documents(connection, [old.number for old in stored.values()])
    alerted, statuses = {id: earlier[old.number] for id, old in stored.items()}, _statuses(judged, stored)
    arriving = [status != "duplicate" for status in statuses]
    ids, signatures = [document.id for document in compress(judged, arriving)], signatures[arriving]
    replaced = [stored[id] for id in stored.keys() & ids]
    groups = near_copies.assign(connection, ids, signatures, replaced, after, dois or {})
    rows, outcomes, now = dict(stored), [], time.time()
    arrived: list[tuple[str, bytes]] = []
    for (id, fields, packed), status in zip(judged, statuses, strict=True):
        if status == "duplicate":
            outcomes.append(Outcome(id, status, rows[id].duplicate_of, alerted[id]))
            continue
        number, published = after + len(arrived) + 1, fields[0]
        group = None if groups[len(arrived)] == id else groups[len(arrived)]
        dated = now if published is None else published
        rows[id] = Document(
            number, stream.number, 0, id, now, published, dated, fields[1], group, *fields[2:]
        )
        packed = _not_yet_alerted(packed, alerted[id]) if alerted.get(id) else packed
        alerted[id] = alerted.get(id, b"") + packed
        arrived.append((id, packed))
        outcomes.append(Outcome(id, status, group, packed))
    if replaced:
        revisions.replace(connection, stream.number, [(old, rows[old.id]) for old in replaced], corrections)
    documents.add(connection, [row for id, row in rows.items() if id not in stored])
    returned = ((old, rows[old.id]) for old in found if old.retired and rows[old.id].number > after)
    revisions.restore_labels(connection, stream.number, returned)
    matches.add(connection, after, [(rows[id].number, packed) for id, packed in arrived], signatures)
    return outcomes, sum(row.size for row in rows.values()) - sum(old.size for old in stored.values())
