"""The pheromone of a colony of any size, at a bounded cost for each document that asks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from core.arrays import Arrays, Floats
from core.methods.pheromone import deposits

MAX_ANTS = 500
"""How many ants of one group deposit one by one."""


@dataclass(frozen=True, eq=False)
class Trail:
    """The summed deposits of weighted ants; exact for up to `MAX_ANTS`.

    Most of a deposit is proportional to the cosine, and that part of any number of ants adds up to one
    vector. Only the rest is estimated from a sample, so every ant counts, sampled or not.
    """

    ants: sparse.csc_array
    weights: Floats
    remainder: Floats
    """The proportional part of what the sample leaves out."""
    spread: float

    @classmethod
    def lay(cls, ants: sparse.csr_array, weights: Floats, spread: float) -> tuple[Self, Floats]:
        """The trail of ants in random order, and how much of it each one leaves at its own place."""
        sampled = np.zeros(len(weights))
        sampled[:MAX_ANTS] = weights[:MAX_ANTS]
        if len(weights) > MAX_ANTS:
            sampled *= weights.sum() / max(sampled.sum(), 1e-12)
        left_out = (weights - sampled) * np.exp(-1 / spread**2)
        remainder = (ants.T @ left_out).astype(np.float32)
        own = (sampled + left_out) * (ants.sum(axis=1) > 0)
        return cls(ants[:MAX_ANTS].tocsc(), sampled[:MAX_ANTS], remainder, spread), own

    @classmethod
    def mix(cls, parts: Sequence[tuple[float, Trail]]) -> Self:
        """The sum of trails, each times a factor."""
        return cls(
            sparse.vstack([trail.ants for _, trail in parts], format="csc"),
            np.concatenate([factor * trail.weights for factor, trail in parts]),
            np.sum([factor * trail.remainder for factor, trail in parts], axis=0, dtype=np.float32),
            parts[0][1].spread,
        )

    @property
    def mass(self) -> float:
        return float(self.weights.sum())

    def at(self, documents: sparse.csr_array) -> Floats:
        sums: Floats = deposits(documents, self.ants, self.weights, self.spread) + documents @ self.remainder
        return sums

    def to_arrays(self) -> Arrays:
        ants = {"loads": self.ants.data, "ants": self.ants.indices, "starts": self.ants.indptr}
        return ants | {
            "weights": self.weights,
            "remainder": self.remainder,
            "spread": np.array([self.spread]),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        weights, remainder = arrays["weights"], arrays["remainder"]
        ants = sparse.csc_array(
            (arrays["loads"], arrays["ants"], arrays["starts"]), (len(weights), len(remainder))
        )
        return cls(ants, weights, remainder, float(arrays["spread"][0]))
