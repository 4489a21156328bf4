"""A linear support vector machine with squared hinge loss, solved one document at a time.

Hsieh, Chang, Lin, Keerthi and Sundararajan, "A dual coordinate descent method for large-scale linear SVM"
(2008). A sweep takes time in proportion to the documents' terms, and only their order decides its result.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.arrays import Flags, Floats, Ints, kernel

SWEEPS = 7
"""Bounds the time of a fit. More sweeps did not improve any measure."""


class Features(NamedTuple):
    """Documents with their sparse features numbered. Unsigned columns spare the kernels a test each."""

    starts: Ints
    columns: Ints
    values: Floats
    dense: Floats


class Weights(NamedTuple):
    """One float32 for each sparse column, one for each dense column, and one for the bias.

    Feature scales, which say how freely each weight may grow, have the same form.
    """

    sparse: Floats
    dense: Floats
    bias: Floats


@kernel
def _margin(documents: Features, row: int, weights: Weights) -> np.float32:
    total: np.float32 = weights.bias[0]
    for at in range(np.uint64(documents.starts[row]), np.uint64(documents.starts[row + 1])):
        total += documents.values[at] * weights.sparse[documents.columns[at]]
    for dimension in range(len(weights.dense)):
        total += documents.dense[row, dimension] * weights.dense[dimension]
    return total


@kernel
def _add(documents: Features, row: int, step: np.float32, weights: Weights, scales: Weights) -> None:
    for at in range(np.uint64(documents.starts[row]), np.uint64(documents.starts[row + 1])):
        column = documents.columns[at]
        weights.sparse[column] += step * documents.values[at] * scales.sparse[column]
    for dimension in range(len(weights.dense)):
        weights.dense[dimension] += step * documents.dense[row, dimension] * scales.dense[dimension]
    weights.bias[0] += step * scales.bias[0]


@kernel
def margins(documents: Features, weights: Weights) -> Floats:
    found = np.empty(len(documents.dense), np.float32)
    for row in range(len(found)):
        found[row] = _margin(documents, row, weights)
    return found


@kernel
def self_similarities(documents: Features, rows: Ints, scales: Weights, split: int) -> Floats:
    """Some documents' kernel values with themselves: sparse, dense before the column `split`, and after."""
    squares = np.zeros((len(rows), 3), np.float32)
    for place, row in enumerate(rows):
        sparse = before = after = np.float32(0)
        for at in range(np.uint64(documents.starts[row]), np.uint64(documents.starts[row + 1])):
            sparse += documents.values[at] ** 2 * scales.sparse[documents.columns[at]]
        dense = documents.dense[row]
        for at in range(np.uint64(split)):
            before += dense[at] ** 2 * scales.dense[at]
        for at in range(np.uint64(split), np.uint64(len(scales.dense))):
            after += dense[at] ** 2 * scales.dense[at]
        squares[place, 0], squares[place, 1], squares[place, 2] = sparse, before, after
    return squares


@dataclass(frozen=True)
class Examples:
    """Some `rows` of documents that pull margins up to 1 where relevant, and down to 0 elsewhere."""

    documents: Features
    rows: Ints
    relevant: Flags
    costs: Floats


@kernel
def _sweep(
    documents: Features,
    rows: Ints,
    relevant: Flags,
    costs: Floats,
    squares: Floats,
    duals: Floats,
    weights: Weights,
    scales: Weights,
    backwards: bool,
) -> None:
    for count in range(len(rows)):
        at = len(rows) - 1 - count if backwards else count
        error = relevant[at] - _margin(documents, rows[at], weights)
        dual = duals[at] + (costs[at] * error - duals[at]) / (costs[at] * squares[at] + 1)
        dual = max(dual, 0.0) if relevant[at] else min(dual, 0.0)
        if dual != duals[at]:
            _add(documents, rows[at], np.float32(dual - duals[at]), weights, scales)
            duals[at] = dual


def solve(groups: Sequence[Examples], scales: Weights) -> tuple[Weights, list[Floats]]:
    """The weights, and for each group the dual coefficients of its rows."""
    weights = Weights(*map(np.zeros_like, scales))
    duals: list[Floats] = [np.zeros(len(group.rows)) for group in groups]
    squares = [self_similarities(g.documents, g.rows, scales, 0).sum(axis=1) + scales.bias[0] for g in groups]
    for sweep in range(SWEEPS):
        for group, *state in zip(groups, squares, duals, strict=True):
            examples = group.documents, group.rows, group.relevant, group.costs
            _sweep(*examples, state[0], state[1], weights, scales, sweep % 2 == 1)
    return weights, duals
