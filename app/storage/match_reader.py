"""Read matches by profile. `app.storage.matches` says how they are kept."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import batched

import numpy as np
import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.streams import stream_of
from app.storage import matches, streams
from app.storage.matches import BLOCK, IN_BLOCK, OF_BLOCKS, Packed
from app.storage.prepared import Prepared
from app.storage.tables import match_blocks
from core.arrays import Ints
from core.rows import Vocabulary

_BLOCKS_PER_READ = 64

_SEALED = Prepared(sa.select(match_blocks).where(OF_BLOCKS))
_SIZES = Prepared(
    sa.select(match_blocks.c.profile, sa.func.sum(sa.func.length(match_blocks.c.matches)))
    .where(OF_BLOCKS)
    .group_by(match_blocks.c.profile)
)


class MatchReader:
    """A stream's matches after one arrival, up to another or else the latest. The open block is read once."""

    def __init__(self, connection: Connection, after: int, last: int | None = None) -> None:
        self._connection, self._first = connection, after + 1
        self.last = streams.read(connection, stream_of(after)).last_arrival if last is None else last
        self._open_block = matches.open_block(self.last)

    @cached_property
    def _unsealed(self) -> tuple[Ints, Packed]:
        return matches.by_arrival(self._connection, max(self._first, self._open_block * BLOCK), self.last)

    def _read(self, profiles: Collection[int], blocks: list[int]) -> Ints:
        """Rows of arrival, profile and stored score in order, from sealed blocks or the open one."""
        if blocks == [self._open_block]:
            numbers, found = self._unsealed
            owners, wanted = found["profile"], np.isin(found["profile"], [*profiles])
        else:
            rows = _SEALED(self._connection, blocks=blocks, profiles=profiles)
            places, found = matches.joined([(at, row[2]) for at, row in enumerate(rows)], IN_BLOCK)
            starts, owners = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2)[places].T
            numbers = starts * BLOCK + found["offset"]
            wanted = numbers >= self._first
        table: Ints = np.column_stack([numbers[wanted], owners[wanted], found["score"][wanted]])
        return table[np.lexsort((table[:, 1], table[:, 0]))]

    def of_profiles(self, profiles: Collection[int], *, newest_first: bool = False) -> Iterator[list[int]]:
        """Each match's arrival, profile and stored score, read as they are needed."""
        step, sealed = -1 if newest_first else 1, range(self._first // BLOCK, self._open_block)
        for blocks in [*batched(sealed, max(_BLOCKS_PER_READ // len(profiles), 1)), [self._open_block]][
            ::step
        ]:
            yield from map(np.ndarray.tolist, self._read(profiles, list(blocks))[::step])

    def arrivals(self, profile: int, *, newest_first: bool = False) -> Iterator[int]:
        return (arrival for arrival, _, _ in self.of_profiles([profile], newest_first=newest_first))

    def among(self, profile: int, arrivals: Collection[int]) -> set[int]:
        """Those of some arrivals that a profile matched."""
        blocks = {arrival // BLOCK for arrival in arrivals}
        sealed = self._read([profile], sorted(block for block in blocks if block < self._open_block))[:, 0]
        latest = [arrival for arrival in arrivals if arrival // BLOCK >= self._open_block]
        numbers, found = matches.of_arrivals(self._connection, latest)
        return set(arrivals).intersection([*sealed.tolist(), *numbers[found["profile"] == profile].tolist()])

    def counts(self, profiles: Collection[int]) -> Counter[int]:
        """How many matches each profile has. The first sealed block counts whole."""
        blocks = range(self._first // BLOCK, self._open_block)
        sizes = _SIZES(self._connection, blocks=blocks, profiles=profiles)
        found = Counter({profile: size // IN_BLOCK.itemsize for profile, size in sizes})
        wanted = Vocabulary(np.array([*profiles], np.uint32))
        columns = wanted.columns(np.ascontiguousarray(self._unsealed[1]["profile"]))
        found.update(
            dict(zip(wanted.terms.tolist(), np.bincount(columns[columns >= 0]).tolist(), strict=False))
        )
        return found
