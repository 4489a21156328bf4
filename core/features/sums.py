"""A table of exact sums in about a byte each, where float32 would take four.

Most terms are rare, so their sums are a few halves either side of zero. What does not fit in a byte spills
into a row of floats, which only the commonest terms come to need. Rows never used take no memory.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from core.arrays import Floats, Ints, kernel
from core.rows import project

BLOCK = 128
"""So many rows, as floats, stay in the processor's cache."""


class Sums(NamedTuple):
    """Row i is `halves[i] / 2`, plus `spills[places[i]]` unless that place is -1."""

    halves: Ints
    spills: Floats
    places: Ints
    spilled: Ints
    """One number: how many places are taken."""

    @classmethod
    def zeros(cls, rows: int, width: int) -> Self:
        tables = np.zeros((rows, width), np.int8), np.zeros((rows, width), np.float32)
        return cls(*tables, np.full(rows, -1, np.int32), np.zeros(1, np.int64))

    def take(self, rows: Ints) -> Floats:
        return _take(self, rows)

    def blocks(self, count: int) -> Iterator[Floats]:
        """The first so many rows, a few at a time."""
        return (self.take(np.arange(at, min(at + BLOCK, count))) for at in range(0, max(count, 1), BLOCK))

    def project(self, starts: Ints, rows: Ints, values: Floats) -> Floats:
        """For each stretch of `rows`, their weighted sum. A row of -1 adds nothing."""
        places = np.where(rows < 0, rows, self.places[rows])
        return project(starts, rows, values / 2, self.halves) + project(starts, places, values, self.spills)

    def set_spills(self, rows: Ints, spills: Floats) -> None:
        """For rows that have none yet."""
        self.places[rows] = self.spilled[0] + np.arange(len(rows))
        self.spills[self.places[rows]] = spills
        self.spilled[0] += len(rows)

    def compact(self, holes: Ints, movers: Ints, size: int) -> None:
        """Move some rows over others, and clear all but the first `size`."""
        self.halves[holes], self.places[holes] = self.halves[movers], self.places[movers]
        self.halves[size:], self.places[size:] = 0, -1
        self.spilled[0] = count = np.count_nonzero(self.places >= 0)
        late, free = np.flatnonzero(self.places >= count), np.setdiff1d(np.arange(count), self.places)
        self.spills[free], self.places[late] = self.spills[self.places[late]], free


@kernel
def spill_of(sums: Sums, row: int) -> Floats:
    """A row's floats, to add to in place."""
    if sums.places[row] < 0:
        sums.places[row] = sums.spilled[0]
        sums.spills[sums.spilled[0]] = 0
        sums.spilled[0] += 1
    spill: Floats = sums.spills[sums.places[row]]
    return spill


@kernel
def _fits(halves: float) -> bool:
    return bool((abs(halves) < 128) & (halves == np.floor(halves)))


@kernel
def add_signed(sums: Sums, rows: Ints, values: Floats, positions: Ints) -> None:
    """Add each row's value at the even ones of some positions, and subtract it at the odd. -1 is no row."""
    halves = sums.halves
    for entry, row in enumerate(rows):
        if row < 0:
            continue
        step = 2 * values[entry]
        for position in positions:
            total = halves[row, position] + step
            if _fits(total):
                halves[row, position] = total
            else:
                halves[row, position] = 0
                spill_of(sums, row)[position] += total / 2
            step = -step


@kernel
def fill(sums: Sums, first: int, vectors: Floats) -> None:
    """Set rows that are still zero, from `first` on."""
    for row, vector in enumerate(vectors):
        misfits = 0
        for at in range(len(vector)):
            misfits += not _fits(vector[at] + vector[at])
        if misfits:
            spill_of(sums, first + row)[:] = vector
        else:
            for at in range(len(vector)):
                sums.halves[first + row, at] = vector[at] + vector[at]


@kernel
def _take(sums: Sums, rows: Ints) -> Floats:
    taken = np.empty((len(rows), sums.halves.shape[1]), np.float32)
    for at, row in enumerate(rows):
        for position in range(taken.shape[1]):
            taken[at, position] = sums.halves[row, position] * np.float32(0.5)
        if sums.places[row] >= 0:
            taken[at] += sums.spills[sums.places[row]]
    return taken
