"""A second support vector machine, which parts the labels from each other and ignores the stream.

Within one topic, as in a literature review, what tells relevant from irrelevant is often everyday words,
which idf all but silences. So this machine has only terms and fields, a flat idf, and balanced classes.
"""

import numpy as np

from core.arrays import Floats
from core.hyperparameters import RankingSettings
from core.models.ranking import Ranking
from core.models.solver import Examples, self_similarities, solve
from core.space import Space
from core.training_set import TrainingSet


def fit_border(
    space: Space, training: TrainingSet, ranking: Ranking, settings: RankingSettings
) -> tuple[Floats, Floats]:
    """The sparse weights, and each example's own part in its margin. Both are 0 with only one class."""
    relevant, irrelevant = (training.weights[side].sum() for side in (training.relevant, ~training.relevant))
    if not irrelevant:
        return np.zeros_like(ranking.scales.sparse), np.zeros(len(training), np.float32)
    labelled, rows, order = ranking.labelled, np.arange(len(training)), training.order()
    scales = ranking.scales._replace(
        sparse=np.zeros_like(ranking.scales.sparse), dense=np.empty(0, np.float32)
    )
    scales.sparse[labelled.columns] = space.terms.flattening(ranking.features[labelled.columns]) ** 2
    scales.sparse[ranking.fields] = 0
    scales.sparse[:] /= np.maximum(self_similarities(labelled, order, scales, 0)[:, 0].mean(), 1e-6)
    scales.sparse[ranking.fields] = ranking.scales.sparse[ranking.fields]
    costs = (
        settings.border_cost
        * training.weights
        * np.where(training.relevant, 1, np.minimum((relevant + 1) / (irrelevant + 1), 1))
    )
    weights, (duals,) = solve([Examples(labelled, order, training.relevant[order], costs[order])], scales)
    own = self_similarities(labelled, rows, scales, 0)[:, 0]
    own[order] *= duals
    return weights.sparse, own
