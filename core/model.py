"""The interface of every model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, Self

import numpy as np

from core.arrays import Arrays, Flags, Floats
from core.decision import Decision, Goal
from core.space import Space
from core.training_set import TrainingSet
from core.vectors import Vectors

Progress = Callable[[float], None]
"""Told the share of a long task that is done. It may raise, to stop the task."""


class Model(ABC):
    """One profile's fitted model. It never changes: new labels give a new model."""

    name: ClassVar[str]
    decision: Decision

    @abstractmethod
    def margins(self, documents: Vectors) -> Floats:
        """One number a document, higher for the more relevant."""

    @abstractmethod
    def to_arrays(self) -> Arrays: ...

    @classmethod
    def stacked(cls, models: Sequence[Self]) -> Callable[[Vectors], Floats]:
        """The margins of several models of one space, a column each."""
        return lambda documents: np.stack([m.margins(documents) for m in models], axis=1, dtype=np.float32)

    def scores(self, documents: Vectors) -> Floats:
        return self.decision.scores(self.margins(documents))

    def accepts(self, documents: Vectors) -> Flags:
        return self.margins(documents) >= self.decision.margin_threshold


Learner = Callable[[Space, TrainingSet, Goal], Model]
"""Fits a model to a training set with at least one relevant example. The same input gives the same model."""
