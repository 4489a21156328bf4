"""The terms of an endless stream, counted in bounded memory."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from core.arrays import Arrays, Ints, kernel
from core.rows import find_slot, insert_term, slot_count
from core.text.terms import Terms

EVICTED_SHARE = 0.1
"""Evicting many terms at once spreads the cost, and gives each newcomer time to be seen again."""
HALF_LIFE = 20_000
"""After this many documents without it, a term's frequency counts half towards keeping its place."""


@kernel
def _count(
    slots: Ints,
    terms: Ints,
    frequencies: Ints,
    last_seen: Ints,
    size: int,
    clock: int,
    starts: Ints,
    distinct: Ints,
    sequence_starts: Ints,
    sequence: Ints,
    columns: Ints,
    just_evicted: bool,
) -> tuple[int, Ints]:
    """Count documents until one has no room. Return how many, and where in `sequence` new terms stood."""
    places, known = np.empty(min(len(terms) - size, len(distinct)), np.int64), size
    for row in range(len(starts) - 1):
        missing = 0
        for at in range(starts[row], starts[row + 1]):
            missing += slots[find_slot(slots, distinct[at]), 0] == 0
        if size + missing > len(terms) and not (just_evicted and row == 0):
            return row, places[: size - known]
        if missing:
            for at in range(sequence_starts[row], sequence_starts[row + 1]):
                if size < len(terms) and insert_term(slots, sequence[at], size):
                    terms[size], frequencies[size], places[size - known] = sequence[at], 0, at
                    size += 1
        for at in range(starts[row], starts[row + 1]):
            slot = find_slot(slots, distinct[at])
            columns[at] = np.int32(slots[slot, 1]) if slots[slot, 0] != 0 else -1
            if columns[at] >= 0:
                frequencies[columns[at]] += 1
                last_seen[columns[at]] = clock + row
    return len(starts) - 1, places[: size - known]


@kernel
def _fill(slots: Ints, terms: Ints) -> None:
    slots[:] = 0
    for column, term in enumerate(terms):
        insert_term(slots, term, column)


class BoundedVocabulary:
    """At most `capacity` terms, each with a column, a name and its document frequency."""

    def __init__(self, capacity: int) -> None:
        self.documents = 0
        self.names: list[str] = []
        self.slots = np.zeros((slot_count(capacity), 2), np.uint32)
        self._terms = np.zeros(capacity, np.uint32)
        self._frequencies = np.zeros(capacity, np.int64)
        self._last_seen = np.zeros(capacity, np.int64)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def terms(self) -> Ints:
        return self._terms[: len(self)]

    @property
    def frequencies(self) -> Ints:
        return self._frequencies[: len(self)]

    def count(self, terms: Terms, first: int, columns: Ints, *, just_evicted: bool) -> int:
        """Count documents from `first` on, and return the first one whose new terms find no room.

        Writes the column of each entry of `terms.counts` into `columns`. Just after an eviction one document
        always goes through, with as many of its terms as fit, so that a huge one cannot empty the vocabulary.
        """
        counts, sequence = terms.counts, terms.sequence
        state = self.slots, self._terms, self._frequencies, self._last_seen, len(self), self.documents
        batch = counts.starts[first:], counts.terms, sequence.starts[first:], sequence.terms
        counted, places = _count(*state, *batch, columns, just_evicted)
        if len(places):
            self.names += terms.words(places)
        self.documents += counted
        return first + counted

    def evict(self) -> tuple[Ints, Ints]:
        """Drop rare and long-unseen terms. Return the columns that were refilled, and from which columns."""
        size, kept = len(self), min(len(self), int(len(self._terms) * (1 - EVICTED_SHARE)))
        claims = np.log2(self.frequencies) + self._last_seen[:size] / HALF_LIFE
        evicted = np.zeros(size, bool)
        evicted[np.argsort(claims, kind="stable")[: size - kept]] = True
        holes, movers = np.flatnonzero(evicted[:kept]), kept + np.flatnonzero(~evicted[kept:])
        for by_column in self._terms, self._frequencies, self._last_seen:
            by_column[holes] = by_column[movers]
        for hole, mover in zip(holes.tolist(), movers.tolist(), strict=True):
            self.names[hole] = self.names[mover]
        del self.names[kept:]
        _fill(self.slots, self.terms)
        return holes, movers

    def to_arrays(self) -> Arrays:
        return {
            "documents": np.array([self.documents], np.int64),
            "terms": self.terms,
            "frequencies": self.frequencies,
            "last_seen": self._last_seen[: len(self)],
            "names": np.frombuffer(bytearray("\n".join(self.names).encode()), np.uint8),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], capacity: int) -> Self:
        vocabulary = cls(capacity)
        vocabulary.documents = int(arrays["documents"][0])
        names = arrays["names"].tobytes().decode()
        vocabulary.names = names.split("\n") if names else []
        vocabulary.terms[:] = arrays["terms"]
        vocabulary.frequencies[:] = arrays["frequencies"]
        vocabulary._last_seen[: len(vocabulary)] = arrays["last_seen"]
        _fill(vocabulary.slots, vocabulary.terms)
        return vocabulary
