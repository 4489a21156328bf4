"""A relevant vector minus an irrelevant vector: the form that the scorer stacks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats, Ints, nested, part
from core.coverage import Coverage
from core.decision import Decision
from core.model import Model
from core.rows import Vocabulary, project
from core.space import Space
from core.vectors import Vectors


@dataclass(frozen=True, eq=False)
class Linear(Model):
    """The margin is a document's dot product with `relevant - irrelevant`, plus `bias` and its coverage.

    Each vector is float32, and holds a weight for each of `features` and then one for each dense column.
    """

    name = "adaptive"

    features: Ints
    """Terms and fields."""
    relevant: Floats
    irrelevant: Floats
    bias: float
    coverage: Coverage
    coverage_weights: Floats
    decision: Decision

    @property
    def sparse_weights(self) -> Floats:
        return self.relevant[: len(self.features)] - self.irrelevant[: len(self.features)]

    @property
    def dense_weights(self) -> Floats:
        return self.relevant[len(self.features) :] - self.irrelevant[len(self.features) :]

    def margins(self, documents: Vectors) -> Floats:
        rows = documents.sparse
        columns = Vocabulary(self.features).columns(rows.terms)
        by_sparse = project(rows.starts, columns, rows.values, self.sparse_weights[:, None].copy())[:, 0]
        by_coverage = self.coverage.scores(documents.counts) @ self.coverage_weights
        return by_sparse + documents.dense @ self.dense_weights + by_coverage + np.float32(self.bias)

    def to_arrays(self) -> Arrays:
        vectors = {"features": self.features, "relevant": self.relevant, "irrelevant": self.irrelevant}
        others = {"bias": np.array([self.bias]), "coverage_weights": self.coverage_weights}
        return vectors | others | nested("coverage", self.coverage.to_arrays()) | self.decision.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays, space: Space) -> Self:
        vectors = arrays["features"], arrays["relevant"], arrays["irrelevant"], float(arrays["bias"][0])
        coverage = Coverage(**part("coverage", arrays)), arrays["coverage_weights"]
        return cls(*vectors, *coverage, Decision.from_arrays(arrays))
