"""Every model that a profile can run on, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.arrays import Arrays
from core.decision import Goal
from core.linear import Linear
from core.model import Learner, Model, Progress
from core.models import adaptive, centroid, pheromone, rbf
from core.models.trained import Trained
from core.rows import Rows
from core.space import Space
from core.training_set import TrainingSet


@dataclass(frozen=True)
class Method:
    """A model that a job must train before it can serve."""

    params: type[Any]
    """A frozen dataclass with a default for every field, that refuses bad values with a `ValueError`."""
    train: Callable[[TrainingSet, Rows, Any, Progress], Trained]
    load: Callable[[Arrays], Trained]
    min_relevant: int
    min_irrelevant: int

    def can_train(self, relevant: int, irrelevant: int) -> bool:
        return relevant >= self.min_relevant and irrelevant >= self.min_irrelevant

    def learner(self, unlabelled: Rows, params: Any, progress: Progress) -> Learner:
        """Train and fit in one go, so that a held-out label has no part in either."""

        def learn(space: Space, training: TrainingSet, goal: Goal) -> Model:
            return self.train(training, unlabelled, params, progress).fit(space, training, goal)

        return learn


LEARNERS: dict[str, Learner] = {"adaptive": adaptive.fit, "centroid": centroid.fit}
METHODS: dict[str, Method] = {
    "rbf": Method(rbf.Params, rbf.train, rbf.HiddenLayer.from_arrays, 10, 5),
    "pheromone": Method(pheromone.Params, pheromone.train, pheromone.Colonies.from_arrays, 5, 0),
}
LOADERS: dict[str, Callable[[Arrays, Space], Model]] = {
    "adaptive": Linear.from_arrays,
    "centroid": centroid.Centroid.from_arrays,
}
"""For the models that need no job. `Trained.restore` loads the others."""


def serving_model(asked: str, trained: str | None, counts: tuple[int, int], *, has_space: bool) -> str:
    """Which model serves a profile with so many relevant and irrelevant labels.

    `adaptive` stands in wherever the model that was asked for, or trained, cannot serve yet.
    """
    if trained and METHODS[trained].can_train(*counts):
        return trained
    return asked if has_space and asked in LEARNERS else "adaptive"


def is_training_due(asked: str, counts: tuple[int, int], trained_on: int | None) -> bool:
    """A method is trained once it has labels enough, and again whenever they have doubled."""
    return asked in METHODS and METHODS[asked].can_train(*counts) and sum(counts) >= 2 * (trained_on or 0)
