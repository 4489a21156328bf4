"""The RBF network of Linström and Täckström, "Kategorisering av nyhetstexter med RBF-nät" (2004).

The paper's one width is too wide for EM, which then draws every centre onto the mean. So EM runs at a narrow
width and the network at a wide one, both in proportion to the distances between the documents.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import softmax

from core.arrays import Arrays, Floats

SETTLING_WIDTH = 0.01
"""Times the median squared distance. At 0.05 the centres already run together."""
SERVING_WIDTH = 0.5
"""Times the median squared distance. A narrow network gives a document to one centre, and guesses."""
RIDGE = 0.1
"""Times the mean variance of the activations, whose scale depends on the number of centres."""
SETTLED = 1e-4
MAX_ITERATIONS = 30
NEGLIGIBLE = 2e-3
"""Smaller coordinates of a centre, whose length is at most one, are stored as zero."""
DISTANCE_SAMPLE = 500
"""The median distance is taken among this many documents, so that no step looks at all pairs."""


@dataclass(frozen=True, eq=False)
class Centres:
    """The hidden layer."""

    positions: Floats
    """One column a centre."""
    width: float

    def __len__(self) -> int:
        return int(self.positions.shape[1])

    @cached_property
    def _squares(self) -> Floats:
        squares: Floats = np.einsum("ij,ij->j", self.positions, self.positions, dtype=np.float64)
        return squares

    def activations(self, documents: sparse.csr_array) -> Floats:
        """softmax(-‖x - μ‖² / 2s) over the centres. ‖x‖² is the same for all of them, and drops out."""
        return self._activations(documents @ self.positions)

    def _activations(self, products: Floats) -> Floats:
        shares: Floats = softmax((products - self._squares / 2) / self.width, axis=1)
        return shares

    def activations_without(self, documents: sparse.csr_array, shares: Floats) -> Floats:
        """As if each unit document had not made up its share of its nearest centre."""
        products = documents @ self.positions
        homes = np.arange(len(products)), (products - self._squares / 2).argmax(axis=1)
        rest = (products[homes] - shares) / np.maximum(1 - shares, 1e-9)
        # A centre that is this document alone would have been like any other.
        products[homes] = np.where(shares < 1, np.maximum(rest, 0), products.mean(axis=1))
        return self._activations(products)

    def shares_of(self, documents: sparse.csr_array) -> Floats:
        """How much of its nearest centre each of the documents that they settled among makes up."""
        homes = self.activations(documents).argmax(axis=1)
        shares: Floats = 1 / np.bincount(homes)[homes]
        return shares

    def settled(
        self,
        documents: sparse.csr_array,
        *,
        tolerance: float = SETTLED,
        iterations: int = MAX_ITERATIONS,
        progress: Callable[[float], None] = lambda share: None,
    ) -> Centres:
        """EM at fixed width, until the centres' mean squared step is under `tolerance`."""
        centres = self
        for iteration in range(iterations):
            progress(iteration / iterations)
            shares = centres.activations(documents)
            masses = shares.sum(axis=0)
            # Dividing first keeps a centre with almost no documents from vanishing in single precision.
            shares /= np.maximum(masses, 1e-300)
            shares[shares < 1e-20] = 0
            means = documents.T @ shares.astype(documents.dtype)
            positions = np.where(masses > 1e-12, means, centres.positions)
            step = np.square(positions - centres.positions).sum() / len(centres)
            centres = Centres(positions, self.width)
            if step < tolerance:
                break
        return centres

    def rounded(self) -> Centres:
        """In half precision and mostly zero, so that they compress well."""
        kept = np.where(np.abs(self.positions) < NEGLIGIBLE, 0, self.positions)
        return Centres(kept.astype(np.float16).astype(np.float32), self.width)

    def to_arrays(self) -> Arrays:
        return {"positions": self.positions.astype(np.float16), "width": np.array([self.width])}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["positions"].astype(np.float32), float(arrays["width"][0]))


def median_squared_distance(documents: sparse.csr_array) -> float:
    """Among evenly spaced documents that differ; 1 where none do."""
    sample = documents[:: -(-documents.shape[0] // DISTANCE_SAMPLE)].astype(np.float64)
    products = (sample @ sample.T).toarray()
    distances = products.diagonal() + products.diagonal()[:, None] - 2 * products
    distances = distances[distances > 1e-9]
    return float(np.median(distances)) if len(distances) else 1.0


def place_centres(
    documents: sparse.csr_array,
    seeds: sparse.csr_array,
    *,
    iterations: int = MAX_ITERATIONS,
    progress: Callable[[float], None] = lambda share: None,
) -> Centres:
    """Start a centre at each seed, let them settle among the documents, and widen them to serve."""
    scale = median_squared_distance(documents)
    start = Centres(seeds.T.toarray(order="C"), SETTLING_WIDTH * scale)
    settled = start.settled(documents, iterations=iterations, progress=progress)
    return Centres(settled.positions, SERVING_WIDTH * scale)


@dataclass(frozen=True, eq=False)
class Output:
    """The output layer: one column a class. Its outputs are not probabilities."""

    weights: Floats
    intercepts: Floats

    def __call__(self, activations: Floats) -> Floats:
        return activations @ self.weights + self.intercepts

    def to_arrays(self) -> Arrays:
        return {"weights": self.weights, "intercepts": self.intercepts}


def fit_output(
    activations: Floats,
    targets: Floats,
    weights: Floats,
    *,
    ridge: float = RIDGE,
    unseen: Floats | None = None,
) -> tuple[Output, Floats]:
    """Weighted ridge regression with an intercept, and each document's outputs had it been left out.

    `unseen` holds the activations that the documents would have had then, where those differ.
    """
    shares = weights / weights.sum()
    mean, mean_target = shares @ activations, shares @ targets
    centred, unseen = activations - mean, activations if unseen is None else unseen
    weighted = centred * shares[:, None]
    covariance = weighted.T @ centred
    penalty = max(ridge * np.trace(covariance) / len(covariance), 1e-18)
    influences = weighted @ np.linalg.inv(covariance + penalty * np.eye(len(covariance)))
    slopes = influences.T @ (targets - mean_target)
    output = Output(slopes, mean_target - mean @ slopes)
    leverages = shares + np.einsum("ij,ij->i", influences, centred)
    errors = (targets - output(activations)) / np.maximum(1 - leverages, 1e-9)[:, None]
    pulls = shares + np.einsum("ij,ij->i", influences, unseen - mean)
    return output, output(unseen) - pulls[:, None] * errors
