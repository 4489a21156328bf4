"""What a training job leaves for a profile, and the unlabelled documents that it learns from."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np

from core.arrays import Arrays, Ints, nested, part
from core.decision import Goal
from core.model import Model
from core.rows import Rows
from core.space import Space
from core.training_set import TrainingSet

MAX_UNLABELLED = 50_000
MAX_SEED = 2**32 - 1


class Trained(ABC):
    """The slow part of a model, frozen. It has a vocabulary of its own, so it serves in any later space."""

    measures: dict[str, float]
    """What the job found, for its result."""

    @abstractmethod
    def fit(self, space: Space, training: TrainingSet, goal: Goal) -> Model:
        """A `Learner`: quickly finish the model from today's examples."""

    @abstractmethod
    def restore(self, arrays: Arrays) -> Model:
        """A model that `fit` gave, from its `to_arrays`. Those leave out what this object holds."""

    @abstractmethod
    def to_arrays(self) -> Arrays: ...

    @classmethod
    @abstractmethod
    def from_arrays(cls, arrays: Arrays) -> Self: ...


def measures_to_arrays(measures: dict[str, float]) -> Arrays:
    return nested("measures", {name: np.array([value], np.float64) for name, value in measures.items()})


def measures_from_arrays(arrays: Arrays) -> dict[str, float]:
    return {name: float(value[0]) for name, value in part("measures", arrays).items()}


def fingerprints(counts: Rows) -> Ints:
    """A hash of each document's term counts, for documents that come without keys."""
    hashes = (counts.terms.astype(np.uint64) << 32 | counts.values.view(np.uint32)) * 0x9E3779B97F4A7C15
    totals = np.concatenate([np.zeros(1, np.uint64), np.cumsum(hashes ^ hashes >> 29)])
    return np.diff(totals[counts.starts])


def draw_pool(unlabelled: Rows, training: TrainingSet, limit: int, seed: int) -> Rows:
    """Distinct documents that are no example, in a random order that does not depend on the given one."""
    hashes, rows = np.unique(fingerprints(unlabelled), return_index=True)
    usable = ~np.isin(hashes, fingerprints(training.documents.counts)) & (
        np.diff(unlabelled.starts)[rows] > 0
    )
    return unlabelled.take(np.random.default_rng(seed).permutation(rows[usable])[:limit])
