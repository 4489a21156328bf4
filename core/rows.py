"""Sparse rows over term ids, and the table that gives each term a column."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from core.arrays import Arrays, Flags, Floats, Ints, kernel


@kernel
def slot_count(terms: int) -> int:
    slots = 8
    while slots < 2 * terms:
        slots *= 2
    return slots


@kernel
def _number(terms: Ints) -> tuple[Ints, Ints]:
    # Term ids are hashes already, so their low bits serve as the slot.
    table = np.zeros((1024, 2), np.uint32)
    distinct = np.empty(len(terms), np.uint32)
    count = 0
    for term in terms:
        if insert_term(table, term, count):
            distinct[count] = term
            count += 1
            if 2 * count > len(table):
                table = np.zeros((4 * len(table), 2), np.uint32)
                for column in range(count):
                    insert_term(table, distinct[column], column)
    return table, distinct[:count].copy()


@kernel
def find_slot(table: Ints, term: int) -> int:
    mask = len(table) - 1
    slot = term & mask
    while table[slot, 0] != 0 and table[slot, 0] != term:
        slot = (slot + 1) & mask
    return slot


@kernel
def insert_term(table: Ints, term: int, column: int) -> bool:
    slot = find_slot(table, term)
    if table[slot, 0] != 0:
        return False
    table[slot, 0] = term
    table[slot, 1] = column
    return True


@kernel
def find_columns(table: Ints, terms: Ints) -> Ints:
    columns = np.empty(len(terms), np.int32)
    for at in range(len(terms)):
        slot = find_slot(table, terms[at])
        columns[at] = np.int32(table[slot, 1]) if table[slot, 0] != 0 else -1
    return columns


class Vocabulary:
    """Distinct terms, numbered in order of first appearance.

    >>> Vocabulary(np.array([7, 9, 7], np.uint32)).columns(np.array([9, 8], np.uint32)).tolist()
    [1, -1]
    """

    def __init__(self, terms: Ints) -> None:
        self._table, self.terms = _number(terms)

    def __len__(self) -> int:
        return len(self.terms)

    def columns(self, terms: Ints) -> Ints:
        """Each term's column, or -1 where it has none."""
        return find_columns(self._table, terms)


@kernel
def _merge_repeats(starts: Ints, terms: Ints, values: Floats) -> tuple[Ints, Ints, Floats]:
    merged_starts = np.zeros(len(starts), np.int64)
    merged_terms = np.empty(len(terms), np.uint32)
    merged_values = np.empty(len(terms), np.float32)
    # Places left by earlier rows lie before this row's start and count as empty, so nothing is cleared.
    places = np.full(2 * slot_count(np.diff(starts).max() if len(starts) > 1 else 0), -1, np.int64)
    count = 0
    for row in range(len(starts) - 1):
        first, mask = count, 2 * slot_count(starts[row + 1] - starts[row]) - 1
        for at in range(starts[row], starts[row + 1]):
            slot = terms[at] & mask
            while places[slot] >= first and merged_terms[places[slot]] != terms[at]:
                slot = (slot + 1) & mask
            if places[slot] >= first:
                merged_values[places[slot]] += values[at]
            else:
                places[slot] = count
                merged_terms[count], merged_values[count] = terms[at], values[at]
                count += 1
        merged_starts[row + 1] = count
    return merged_starts, merged_terms[:count].copy(), merged_values[:count].copy()


@kernel
def _take(starts: Ints, terms: Ints, values: Floats, rows: Ints) -> tuple[Ints, Ints, Floats]:
    taken_starts = np.zeros(len(rows) + 1, np.int64)
    for at, row in enumerate(rows):
        taken_starts[at + 1] = taken_starts[at] + starts[row + 1] - starts[row]
    taken_terms = np.empty(taken_starts[-1], np.uint32)
    taken_values = np.empty(taken_starts[-1], np.float32)
    for at, row in enumerate(rows):
        for step in range(starts[row + 1] - starts[row]):
            taken_terms[taken_starts[at] + step] = terms[starts[row] + step]
            taken_values[taken_starts[at] + step] = values[starts[row] + step]
    return taken_starts, taken_terms, taken_values


@kernel
def _compressed(starts: Ints, columns: Ints, values: Floats) -> tuple[Floats, Ints, Ints]:
    """The three arrays of a CSR matrix, without the entries whose column is -1."""
    data, indices = np.empty_like(values), np.empty_like(columns)
    pointers, count = np.zeros(len(starts), np.int32), 0
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            data[count], indices[count] = values[at], columns[at]
            count += columns[at] >= 0
        pointers[row + 1] = count
    return data[:count], indices[:count], pointers


@kernel
def _squares(starts: Ints, values: Floats) -> Floats:
    squares = np.empty(len(starts) - 1)
    for row in range(len(squares)):
        square = 0.0
        for at in range(starts[row], starts[row + 1]):
            square += values[at] * values[at]
        squares[row] = square
    return squares


@kernel
def _normalised(starts: Ints, values: Floats, squares: Floats) -> Floats:
    scaled = np.empty_like(values)
    for row in range(len(squares)):
        scale = np.float32(1 / np.sqrt(squares[row] + 1e-30))
        for at in range(starts[row], starts[row + 1]):
            scaled[at] = values[at] * scale
    return scaled


@kernel
def project(starts: Ints, columns: Ints, values: Floats, table: Floats | Ints) -> Floats:
    """Sum, for each sparse row, the table's rows that it names. A column of -1 adds nothing."""
    sums = np.zeros((len(starts) - 1, table.shape[1]), np.float32)
    for row in range(len(starts) - 1):
        total = sums[row]
        for at in range(starts[row], starts[row + 1]):
            if columns[at] >= 0:
                vector, value = table[columns[at]], values[at]
                for dimension in range(len(total)):
                    total[dimension] += value * vector[dimension]
    return sums


@dataclass(frozen=True)
class Rows:
    """One sparse row a document: row i pairs `terms` with `values` from `starts[i]` to `starts[i + 1]`.

    `starts` is int64, `terms` is uint32 and never 0, and `values` is float32.
    """

    starts: Ints
    terms: Ints
    values: Floats

    def __len__(self) -> int:
        return len(self.starts) - 1

    @classmethod
    def empty(cls, count: int) -> Self:
        """So many rows without entries."""
        return cls(np.zeros(count + 1, np.int64), np.empty(0, np.uint32), np.empty(0, np.float32))

    @classmethod
    def join(cls, parts: Sequence[Rows]) -> Self:
        lengths = np.concatenate([[0], *(np.diff(rows.starts) for rows in parts)])
        terms = np.concatenate([np.empty(0, np.uint32), *(rows.terms for rows in parts)])
        values = np.concatenate([np.empty(0, np.float32), *(rows.values for rows in parts)])
        return cls(np.cumsum(lengths, dtype=np.int64), terms, values)

    def take(self, rows: Ints) -> Rows:
        return Rows(*_take(self.starts, self.terms, self.values, np.ascontiguousarray(rows, np.int64)))

    def slices(self, size: int) -> Iterator[Rows]:
        """The rows in order, at most `size` at a time, without copying their entries."""
        for first in range(0, len(self), size):
            starts = self.starts[first : first + size + 1]
            yield Rows(
                starts - starts[0], self.terms[starts[0] : starts[-1]], self.values[starts[0] : starts[-1]]
            )

    def where(self, kept: Flags) -> Rows:
        """Only some of the entries."""
        return Rows(np.append(0, np.cumsum(kept))[self.starts], self.terms[kept], self.values[kept])

    def beside(self, other: Rows) -> Rows:
        """Each row followed by the same row of `other`."""
        if not len(other.terms):
            return self
        alternating = np.arange(2 * len(self)).reshape(2, -1).T.ravel()
        both = Rows.join([self, other]).take(alternating)
        return Rows(both.starts[::2].copy(), both.terms, both.values)

    def merged(self) -> Rows:
        """Add up the values of a term that a row repeats."""
        return Rows(*_merge_repeats(self.starts, self.terms, self.values))

    def valued(self, values: Floats) -> Rows:
        return Rows(self.starts, self.terms, values.astype(np.float32, copy=False))

    def squares(self) -> Floats:
        """Each row's squared length."""
        return _squares(self.starts, self.values)

    def normalised(self, squares: Floats) -> Rows:
        """Divide each row by the root of a number."""
        return self.valued(_normalised(self.starts, self.values, squares))

    def unit(self) -> Rows:
        return self.normalised(self.squares())

    def matrix(self, vocabulary: Vocabulary) -> sparse.csr_array:
        """The rows as a SciPy matrix over a vocabulary's columns, without the terms outside it."""
        arrays = _compressed(self.starts, vocabulary.columns(self.terms), self.values)
        return sparse.csr_array(arrays, (len(self), len(vocabulary)))

    def to_arrays(self) -> Arrays:
        return {"starts": self.starts, "terms": self.terms, "values": self.values}
