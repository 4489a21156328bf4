"""The linear scores that the default model blends.

Each direction is a weighted sum of documents, and gives one score in each of the sparse, context and encoder
blocks. The second machine gives one more, and the description's coverage two.
"""

from typing import NamedTuple

import numpy as np

from core.arrays import Floats, kernel
from core.coverage import Coverage
from core.hyperparameters import HAND_SET, RankingSettings
from core.models.border import fit_border
from core.models.ranking import BACKGROUND_SIZE, Ranking
from core.models.solver import Features, margins, self_similarities
from core.rows import Vocabulary, project
from core.space import Space
from core.training_set import Origin, TrainingSet
from core.vectors import Vectors

BLOCKS = ("sparse", "context", "encoder")
DIRECTIONS = ("machine", "description", "feedback")
"""The support vector machine; the description; and by pseudo-relevance feedback (Rocchio, 1971) the mean of
the best-ranked unjudged documents."""
NAMES = (
    *(f"{block} {direction}" for block in BLOCKS for direction in DIRECTIONS),
    "border",
    "coverage",
    "whole coverage",
)


@kernel
def _accumulate(documents: Features, coefficients: Floats, scales: Floats, sums: Floats) -> None:
    """Add each document's sparse features to each column of `sums`, by its coefficient for that column."""
    for row in range(len(coefficients)):
        for direction, coefficient in enumerate(coefficients[row]):
            if coefficient:
                for at in range(np.uint64(documents.starts[row]), np.uint64(documents.starts[row + 1])):
                    column = documents.columns[at]
                    sums[column, direction] += coefficient * documents.values[at] * scales[column]


def _mean_of_best(count: int, share: float) -> Floats:
    """Weights for documents in order of rank. They fall evenly, so that a change of places changes little."""
    weights = np.maximum(share * count + 1 - np.arange(count), 0)
    shares: Floats = weights / max(weights.sum(), 1)
    return shares


def _coefficients(training: TrainingSet, ranking: Ranking) -> tuple[Floats, Floats]:
    """How much of each training example and of each sample document is in each direction."""
    labelled = np.zeros((len(training), len(DIRECTIONS)), np.float32)
    labelled[:, 0] = ranking.labelled_duals
    labelled[:, 1] = (training.origins == Origin.DESCRIPTION) & training.relevant
    sample = np.zeros((len(ranking.sample_duals), len(DIRECTIONS)), np.float32)
    sample[:, 0] = ranking.sample_duals
    found = margins(ranking.sample, ranking.weights)[ranking.unjudged]
    best = ranking.unjudged[np.argsort(-found, kind="stable")]
    sample[best, 2] = _mean_of_best(len(best), HAND_SET.feedback_share)
    background = ranking.unjudged[:BACKGROUND_SIZE]
    # Less the mean of the background, or what the whole field shares would count.
    sample[background, 2] -= 1 / (len(background) + 1)
    return labelled, sample


class Blend(NamedTuple):
    """A weighted sum of the components, split into what counts for a document and what against."""

    relevant: Floats
    irrelevant: Floats
    coverage_weights: Floats


class Components:
    """One profile's components. All but the machine's have unit length, so that their scores are cosines."""

    def __init__(
        self, space: Space, training: TrainingSet, ranking: Ranking, settings: RankingSettings
    ) -> None:
        self._space, self._ranking, self.coverage = space, ranking, Coverage.of(space, training)
        self._groups = list(
            zip((ranking.labelled, ranking.sample), _coefficients(training, ranking), strict=True)
        )
        self._sparse, self._dense = self._directions()
        self._border, own_border = fit_border(space, training, ranking, settings)
        labelled, sample = self._products(ranking.labelled), self._products(ranking.sample)
        self._norms = self._inverse_lengths(labelled, sample)
        others = self._others(ranking.labelled, training.documents)
        self.fitted = self._scores(labelled, others)
        """The scores of the training set."""
        others[:, 0] -= own_border
        self.held_out = self._scores(self._without_own(labelled, *self._groups[0]), others)
        """The same, each without its own document's part in it."""
        self.sample = self._scores(
            self._without_own(sample, *self._groups[1]), self._others(ranking.sample, space.sample)
        )
        """The scores of the sample, held out likewise."""

    def _directions(self) -> tuple[Floats, Floats]:
        """The sparse and the dense weights, one column a direction."""
        scales = self._ranking.scales
        sparse, dense = (np.zeros((len(part), len(DIRECTIONS)), np.float32) for part in scales[:2])
        for documents, coefficients in self._groups:
            _accumulate(documents, coefficients, scales.sparse, sparse)
            dense += (coefficients.T @ documents.dense).T
        return sparse, dense * scales.dense[:, None]

    def _inverse_lengths(self, *products: Floats) -> Floats:
        """By block and direction. The squared length of a sum is the sum of its parts' products with it."""
        squares = sum(np.einsum("nbd,nd->bd", p, c) for p, (_, c) in zip(products, self._groups, strict=True))
        norms = np.where(squares > 1e-9, 1 / np.sqrt(np.maximum(squares, 1e-9)), 0).astype(np.float32)
        norms[:, 0] = 1
        return norms

    def _without_own(self, products: Floats, documents: Features, coefficients: Floats) -> Floats:
        rows = np.flatnonzero(coefficients.any(axis=1))
        own = self_similarities(documents, rows, self._ranking.scales, self._space.dense_blocks[0].stop)
        products[rows] -= own[:, :, None] * coefficients[rows, None]
        return products

    def _products(self, documents: Features) -> Floats:
        """By document, block and direction."""
        sparse = project(documents.starts, documents.columns.view(np.int32), documents.values, self._sparse)
        dense = (documents.dense[:, block] @ self._dense[block] for block in self._space.dense_blocks)
        return np.stack([sparse, *dense], axis=1)

    def _others(self, features: Features, documents: Vectors) -> Floats:
        """The scores that are no direction's."""
        border: Floats = np.zeros((len(documents), 1), np.float32)
        if self._border.any():
            border = project(
                features.starts,
                features.columns.view(np.int32),
                features.values,
                self._border[:, None].copy(),
            )
        return np.hstack([border, self.coverage.scores(documents.counts)])

    def _scores(self, products: Floats, others: Floats) -> Floats:
        return np.hstack([(products * self._norms).reshape(len(products), self._norms.size), others])

    def scores(self, documents: Vectors) -> Floats:
        """One row a new document, in the order of `NAMES`."""
        rows = documents.sparse
        columns = Vocabulary(self._ranking.features).columns(rows.terms).view(np.uint32)
        features = Features(rows.starts, columns, rows.values, documents.dense)
        return self._scores(self._products(features), self._others(features, documents))

    def blend(self, weights: Floats) -> Blend:
        """Over the ranking's sparse columns and then its dense ones."""
        by_block = (weights[: self._norms.size].reshape(self._norms.shape) * self._norms).astype(np.float32)
        parts = np.zeros((len(self._sparse), 2), np.float32), np.zeros((len(self._dense), 2), np.float32)
        scales = self._ranking.scales
        for documents, coefficients in self._groups:
            rows = np.flatnonzero(coefficients.any(axis=1))
            net = coefficients @ by_block.T
            sides = np.maximum(np.stack([net, -net], axis=2), 0)
            _accumulate(documents, sides[:, 0].copy(), scales.sparse, parts[0])
            dense = documents.dense[rows]
            for number, block in enumerate(self._space.dense_blocks, 1):
                parts[1][block] += (sides[rows, number].T @ dense[:, block]).T * scales.dense[block, None]
        parts[0][:] += np.maximum(np.outer(self._border, [1, -1]), 0) * weights[self._norms.size]
        relevant, irrelevant = np.concatenate(parts).T
        return Blend(relevant, irrelevant, weights[-2:].astype(np.float32))
