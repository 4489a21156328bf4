"""Read matches by profile. `app.storage.matches` says how they are kept."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property

import numpy as np
import sqlalchemy as sa
from sqlalchemy import Connection

from app.batching import batched
from app.storage import installation, matches
from app.storage.matches import BLOCK, IN_BLOCK, OF_BLOCKS, Packed
from app.storage.prepared import Prepared
from app.storage.tables import match_blocks
from core.arrays import Ints
from core.rows import Vocabulary

_BLOCKS_PER_READ = 64

_SEALED = Prepared(sa.select(match_blocks.c.block, match_blocks.c.matches).where(OF_BLOCKS))
_SIZES = Prepared(
    sa.select(match_blocks.c.profile, sa.func.sum(sa.func.length(match_blocks.c.matches)))
    .where(OF_BLOCKS)
    .group_by(match_blocks.c.profile)
)


class MatchReader:
    """The matches after one arrival, up to another or else the latest. The open block is read once."""

    def __init__(self, connection: Connection, after: int, last: int | None = None) -> None:
        self._connection, self._first = connection, after + 1
        self.last = installation.read(connection).last_arrival if last is None else last
        self._open_block = matches.open_block(self.last)

    @cached_property
    def _unsealed(self) -> tuple[Ints, Packed]:
        return matches.by_arrival(self._connection, max(self._first, self._open_block * BLOCK), self.last)

    def _read(self, profile: int, blocks: list[int]) -> tuple[Ints, Ints]:
        """A profile's rising arrivals and their stored scores, in some sealed blocks or in the open one."""
        if blocks == [self._open_block]:
            numbers, found = self._unsealed
            own = np.flatnonzero(found["profile"] == profile)
            return numbers[own], found["score"][own]
        rows = sorted(_SEALED(self._connection, blocks=blocks, profiles=[profile]))
        starts, found = matches.joined([(block * BLOCK, packed) for block, packed in rows], IN_BLOCK)
        wanted = (numbers := starts + found["offset"]) >= self._first
        return numbers[wanted], found["score"][wanted]

    def of_profile(self, profile: int, *, newest_first: bool = False) -> Iterator[tuple[int, int]]:
        """A profile's (arrival, stored score) pairs, read as they are needed."""
        step, sealed = -1 if newest_first else 1, range(self._first // BLOCK, self._open_block)
        for blocks in [*batched(sealed, _BLOCKS_PER_READ), [self._open_block]][::step]:
            numbers, scores = self._read(profile, blocks)
            yield from zip(numbers[::step].tolist(), scores[::step].tolist(), strict=True)

    def among(self, profile: int, arrivals: Collection[int]) -> set[int]:
        """Those of some arrivals that a profile matched."""
        blocks = {arrival // BLOCK for arrival in arrivals}
        sealed, _ = self._read(profile, sorted(block for block in blocks if block < self._open_block))
        latest = [arrival for arrival in arrivals if arrival // BLOCK >= self._open_block]
        numbers, found = matches.of_arrivals(self._connection, latest)
        return set(arrivals).intersection([*sealed.tolist(), *numbers[found["profile"] == profile].tolist()])

    def counts(self, profiles: Collection[int], after: int = 0) -> Counter[int]:
        """How many matches each profile has. A sealed block that `after` falls in counts whole."""
        blocks = range(max(self._first, after + 1) // BLOCK, self._open_block)
        sizes = _SIZES(self._connection, blocks=blocks, profiles=profiles)
        found = Counter({profile: size // IN_BLOCK.itemsize for profile, size in sizes})
        wanted = Vocabulary(np.array([*profiles], np.uint32))
        columns = wanted.columns(np.ascontiguousarray(self._unsealed[1]["profile"]))
        found.update(
            dict(zip(wanted.terms.tolist(), np.bincount(columns[columns >= 0]).tolist(), strict=False))
        )
        return found
