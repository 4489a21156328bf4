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

    def can_train(self, training: TrainingSet) -> bool:
        relevant = int(training.relevant.sum())
        return relevant >= self.min_relevant and len(training) - relevant >= self.min_irrelevant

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
_KINDS: list[type[Model]] = [Linear, centroid.Centroid, rbf.Rbf, pheromone.Pheromone]
MODELS: dict[str, type[Model]] = {kind.name: kind for kind in _KINDS}


def has_doubled(labels: int, trained_on: int) -> bool:
    """Whether a method is trained again, where no schedule says otherwise."""
    return labels >= 2 * trained_on
