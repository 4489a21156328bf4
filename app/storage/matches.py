"""Matches, packed: a row for each would cost more than all else that happens to a document.

An arrival holds its own matches, six bytes each. Each full block of arrivals is also kept transposed,
one row a profile and four bytes a match, so that listing a profile reads only the open block in full.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count, pairwise

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy import Connection

from app.domain.streams import Stream
from app.storage.prepared import Prepared
from app.storage.statements import among, insert_many
from app.storage.tables import arrivals, match_blocks
from core.arrays import Floats, Ints, kernel
from core.rows import Vocabulary
from core.scorer import Matches

BLOCK = 2048
SCALE = 10_000
"""A stored score is a whole number of ten-thousandths."""
MATCH = np.dtype([("profile", "<u4"), ("score", "<u2")])
MATCH_BYTES = MATCH.itemsize
IN_BLOCK = np.dtype([("offset", "<u2"), ("score", "<u2")])

Packed = NDArray[np.void]


OF_DOCUMENTS = (among(arrivals.c.number, "numbers") & arrivals.c.revised_to.is_(None)) | among(
    arrivals.c.revised_to, "numbers"
)
OF_BLOCKS = among(match_blocks.c.block, "blocks") & among(match_blocks.c.profile, "profiles")
_MATCHES = Prepared(
    sa.select(arrivals.c.number, arrivals.c.revised_to, arrivals.c.matches).where(OF_DOCUMENTS)
)
_NUMBERED_MATCHES = sa.select(arrivals.c.number, arrivals.c.matches).order_by(arrivals.c.number)
_RUN = Prepared(
    _NUMBERED_MATCHES.where(arrivals.c.number.between(sa.bindparam("first"), sa.bindparam("last")))
)
_SOME = Prepared(_NUMBERED_MATCHES.where(among(arrivals.c.number, "numbers")))
_OLD = sa.bindparam("old", type_=arrivals.c.number.type)
_FOLLOW = Prepared(sa.update(arrivals).where((arrivals.c.number == _OLD) | (arrivals.c.revised_to == _OLD)))
_REVISED = Prepared(
    sa.select(arrivals.c.number, arrivals.c.revised_to).where(among(arrivals.c.revised_to, "numbers"))
)


@kernel
def _by_document(entries: Packed, rows: Ints, profiles: Ints, scores: Floats, documents: int) -> Ints:
    """Fill in the matches in order of document, and give the place where each document's begin."""
    starts = np.zeros(documents + 2, np.int64)
    for row in rows:
        starts[row + 2] += 1
    starts = starts.cumsum()
    for at, row in enumerate(rows):
        entry = entries[starts[row + 1]]
        entry["profile"], entry["score"] = profiles[at], np.rint(scores[at] * SCALE)
        starts[row + 1] += 1
    return starts[:-1] * MATCH_BYTES


def pack(found: Matches, documents: int) -> list[bytes]:
    """The matches of each of so many documents."""
    entries = np.empty(len(found.scores), MATCH)
    starts, packed = _by_document(entries, *found, documents).tolist(), entries.tobytes()
    return [packed[start:end] for start, end in pairwise(starts)]


def unpack(packed: bytes) -> Packed:
    return np.frombuffer(packed, MATCH)


def add(connection: Connection, after: int, arrived: Sequence[tuple[int, bytes]], signatures: Ints) -> None:
    """Store the arrivals that follow `after`. Each comes as its document's latest number, and its matches."""
    rows = [
        (number, None if latest == number else latest, signature.tobytes(), packed)
        for number, (latest, packed), signature in zip(count(after + 1), arrived, signatures, strict=False)
        if packed or latest == number
    ]
    insert_many(connection, arrivals, rows)
    for block in range(open_block(after), open_block(after + len(arrived))):
        _seal(connection, block)


def open_block(last_arrival: int) -> int:
    return (last_arrival + 1) // BLOCK


def joined(rows: Sequence[tuple[int, bytes]], form: np.dtype[np.void]) -> tuple[Ints, Packed]:
    """The entries of some rows of a number and packed bytes, and each entry's number."""
    numbers = np.array([number for number, _ in rows], np.int64)
    counts = np.array([len(packed) for _, packed in rows], np.int64) // form.itemsize
    return numbers.repeat(counts), np.frombuffer(b"".join([packed for _, packed in rows]), form)


def by_arrival(connection: Connection, first: int, last: int) -> tuple[Ints, Packed]:
    """All matches of a run of arrivals, and the arrival of each."""
    return joined(_RUN(connection, first=first, last=last), MATCH)


def of_arrivals(connection: Connection, numbers: Collection[int]) -> tuple[Ints, Packed]:
    """The same for some arrivals here and there."""
    return joined(_SOME(connection, numbers=numbers), MATCH)


def _seal(connection: Connection, block: int) -> None:
    numbers, found = by_arrival(connection, block * BLOCK, (block + 1) * BLOCK - 1)
    profiles = np.ascontiguousarray(found["profile"])
    distinct = Vocabulary(profiles)
    columns = distinct.columns(profiles)
    # The smallest type that fits gets NumPy's radix sort.
    order = np.argsort(columns.astype(np.min_scalar_type(len(distinct))), kind="stable")
    turned = np.empty(len(order), IN_BLOCK)
    turned["offset"], turned["score"] = numbers[order] % BLOCK, found["score"][order]
    packed, ends = turned.tobytes(), (np.bincount(columns).cumsum() * IN_BLOCK.itemsize).tolist()
    pieces = zip(distinct.terms.tolist(), [0, *ends], ends, strict=False)
    insert_many(connection, match_blocks, sorted((block, p, packed[start:end]) for p, start, end in pieces))


def of_documents(connection: Connection, numbers: Collection[int]) -> dict[int, bytes]:
    """Each document's matches, from its first arrival and from its revisions."""
    found: dict[int, bytes] = defaultdict(bytes)
    for number, revised_to, packed in sorted(_MATCHES(connection, numbers=numbers)) if numbers else ():
        found[revised_to or number] += packed
    return found


def documents_of(connection: Connection, numbers: Collection[int]) -> dict[int, int]:
    """The number that each arrival's document has now."""
    query = sa.select(arrivals.c.number, sa.func.coalesce(arrivals.c.revised_to, arrivals.c.number))
    return dict(connection.execute(query.where(among(arrivals.c.number, numbers))).all())


def arrivals_of(connection: Connection, numbers: Collection[int]) -> dict[int, int]:
    """Every arrival of some documents, with its document's number."""
    return {number: number for number in numbers} | dict(_REVISED(connection, numbers=numbers))


def signatures(connection: Connection, after: int, last: int) -> Sequence[tuple[int, bytes]]:
    query = sa.select(arrivals.c.number, arrivals.c.signature).where(
        arrivals.c.number.between(after + 1, last)
    )
    return connection.execute(query.order_by(arrivals.c.number)).all()


def follow_revisions(connection: Connection, renumbered: Mapping[int, int]) -> None:
    # An arrival that alerted nobody is dropped, so a page that changes every minute leaves no trail.
    connection.execute(
        sa.delete(arrivals).where(among(arrivals.c.number, renumbered), arrivals.c.matches == b"")
    )
    _FOLLOW.each(connection, [{"old": old, "revised_to": new} for old, new in renumbered.items()])


def forget_documents(connection: Connection, stream: Stream, numbers: Collection[int]) -> Counter[int]:
    """Delete some documents' arrivals, and count the matches that each profile loses."""
    deletion = sa.delete(arrivals).where(OF_DOCUMENTS).returning(arrivals.c.number, arrivals.c.matches)
    deleted = dict(connection.execute(deletion, {"numbers": numbers}).all())
    for block in {number // BLOCK for number in deleted} - {open_block(stream.last_arrival)}:
        connection.execute(sa.delete(match_blocks).where(match_blocks.c.block == block))
        _seal(connection, block)
    return Counter(unpack(b"".join(deleted.values()))["profile"].tolist())


def forget_profiles(connection: Connection, stream: Stream, profiles: Collection[int]) -> None:
    """The arrivals keep the numbers, which then name nobody."""
    blocks = range(stream.base // BLOCK, open_block(stream.last_arrival))
    connection.execute(sa.delete(match_blocks).where(OF_BLOCKS), {"blocks": blocks, "profiles": profiles})
