"""A linear support vector machine with squared hinge loss, solved one document at a time.

Hsieh, Chang, Lin, Keerthi and Sundararajan, "A dual coordinate descent method for large-scale linear SVM"
(2008). A sweep takes time in proportion to the documents' terms, and only their order decides its result.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from core.arrays import Flags, Floats, Ints, kernel


class Features(NamedTuple):
    """Documents with their terms numbered. Columns are unsigned, which spares the kernels a test each."""

    starts: Ints
    columns: Ints
    values: Floats
    meaning: Floats


@kernel
def _dot(documents: Features, row: int, terms: Floats, meaning: Floats) -> np.float32:
    total = np.float32(0)
    for at in range(np.uint64(documents.starts[row]), np.uint64(documents.starts[row + 1])):
        total += documents.values[at] * terms[documents.columns[at]]
    for dimension in range(len(meaning)):
        total += documents.meaning[row, dimension] * meaning[dimension]
    return total


@kernel
def _add(documents: Features, row: int, share: float, weights: "Weights", emphasis: "Weights") -> None:
    step = np.float32(share)
    for at in range(np.uint64(documents.starts[row]), np.uint64(documents.starts[row + 1])):
        column = documents.columns[at]
        weights.terms[column] += step * documents.values[at] * emphasis.terms[column]
    for dimension in range(len(weights.meaning)):
        weights.meaning[dimension] += step * documents.meaning[row, dimension] * emphasis.meaning[dimension]
    weights.bias[0] += step * emphasis.bias[0]


class Weights(NamedTuple):
    """One float32 for each term column, one for each meaning dimension, and one for the bias."""

    terms: Floats
    meaning: Floats
    bias: Floats

    def zeroed(self) -> "Weights":
        return Weights(*map(np.zeros_like, self))


@kernel
def margins(documents: Features, rows: Ints, weights: Weights) -> Floats:
    """Some documents' dot products with the weights, plus the bias."""
    found = np.empty(len(rows))
    for at, row in enumerate(rows):
        found[at] = _dot(documents, row, weights.terms, weights.meaning) + weights.bias[0]
    return found


@kernel
def add_documents(
    documents: Features, rows: Ints, shares: Floats, weights: Weights, emphasis: Weights
) -> None:
    """Add a share of each of some documents to the weights."""
    for at, row in enumerate(rows):
        if shares[at]:
            _add(documents, row, shares[at], weights, emphasis)


@kernel
def _term_squares(documents: Features, rows: Ints, emphasis: Floats) -> Floats:
    squares = np.zeros(len(rows))
    for place, row in enumerate(rows):
        total = np.float32(0)
        for at in range(np.uint64(documents.starts[row]), np.uint64(documents.starts[row + 1])):
            total += documents.values[at] ** 2 * emphasis[documents.columns[at]]
        squares[place] = total
    return squares


@kernel
def _sweep(
    documents: Features,
    rows: Ints,
    relevant: Flags,
    costs: Floats,
    squares: Floats,
    shares: Floats,
    weights: Weights,
    emphasis: Weights,
    backwards: bool,
) -> None:
    for count in range(len(rows)):
        at = len(rows) - 1 - count if backwards else count
        error = relevant[at] - _dot(documents, rows[at], weights.terms, weights.meaning) - weights.bias[0]
        share = shares[at] + (costs[at] * error - shares[at]) / (costs[at] * squares[at] + 1)
        share = max(share, 0.0) if relevant[at] else min(share, 0.0)
        if share != shares[at]:
            _add(documents, rows[at], share - shares[at], weights, emphasis)
            shares[at] = share


@dataclass
class Teacher:
    """Some `rows` of documents that pull margins up to 1 where relevant, and down to 0 elsewhere."""

    documents: Features
    rows: Ints
    relevant: Flags
    costs: Floats
    """What falling short costs, by row. It may change between sweeps."""
    emphasis: Weights
    """How freely each weight may grow."""
    shares: Floats = field(init=False)
    """How much of each row the weights hold."""
    _term_squares: Floats = field(init=False)
    _squares: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.shares = np.zeros(len(self.rows))
        self.emphasise(self.emphasis)

    def emphasise(self, emphasis: Weights) -> None:
        """Go on from the same shares under another emphasis. The caller scales the weights to match."""
        self.emphasis = emphasis
        self._term_squares = _term_squares(self.documents, self.rows, emphasis.terms)
        self._squares = self._term_squares + emphasis.meaning.max(initial=0) + emphasis.bias[0]

    def sweep(self, weights: Weights, *, backwards: bool) -> None:
        """Improve the weights in place."""
        lesson = self.documents, self.rows, self.relevant, self.costs, self._squares, self.shares
        _sweep(*lesson, weights, self.emphasis, backwards)

    def held_out(self, weights: Weights) -> Floats:
        """Each row's margin without what its own terms taught: a cheap stand-in for leaving it out.

        Its share in the meaning weights stays, as the other rows would make most of that up.
        """
        return margins(self.documents, self.rows, weights) - self.shares * self._term_squares
