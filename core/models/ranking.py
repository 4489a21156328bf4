"""The default model's support vector machine, fitted to a training set against a sample of the stream."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Flags, Floats, Ints
from core.hyperparameters import RankingSettings
from core.models.feature_scales import feature_scales
from core.models.reference import reference_rows
from core.models.solver import Examples, Features, Weights, solve
from core.rows import Vocabulary
from core.space import Space
from core.training_set import TrainingSet

BACKGROUND_SIZE = 300
"""How many unjudged documents of the sample count as irrelevant. It bounds the time of a fit."""


@dataclass(frozen=True)
class Ranking:
    """A fitted machine. The training set and the sample share its sparse columns."""

    features: Ints
    """The term or field of each sparse column."""
    fields: Ints
    """The columns that are fields."""
    labelled: Features
    sample: Features
    scales: Weights
    weights: Weights
    labelled_duals: Floats
    sample_duals: Floats
    reference: Flags
    """The documents of the sample that the profile is compared with."""
    unjudged: Ints
    """Those of them that are no training example."""


def fit_ranking(space: Space, training: TrainingSet, settings: RankingSettings) -> Ranking:
    known, rows = space.sample_features, training.documents.sparse
    columns = known.vocabulary.columns(rows.terms)
    unknown = np.flatnonzero(columns < 0)
    others = Vocabulary(rows.terms[unknown])
    columns[unknown] = len(known.vocabulary) + others.columns(rows.terms[unknown])
    features = np.concatenate([known.vocabulary.terms, others.terms])
    labelled = Features(rows.starts, columns.view(np.uint32), rows.values, training.documents.dense)
    sample = Features(known.rows.starts, known.rows.terms, known.rows.values, space.sample.dense)
    own_fields = columns[Vocabulary(training.documents.documents.fields.terms).columns(rows.terms) >= 0]
    fields = np.union1d(known.fields, own_fields) if len(own_fields) else known.fields
    scales = feature_scales(space, training, labelled, len(features), fields, settings)

    order, unjudged = training.order(), space.unjudged(training.keys)
    reference = reference_rows(space, training)
    unjudged = unjudged[reference[unjudged]]
    costs = training.weights * np.where(training.relevant, 1, settings.irrelevant_cost)
    background = unjudged[:BACKGROUND_SIZE]
    groups = [
        Examples(labelled, order, training.relevant[order], costs[order]),
        Examples(
            sample,
            background,
            np.zeros(len(background), bool),
            np.full(len(background), settings.background_cost),
        ),
    ]
    weights, duals = solve(groups, scales)
    labelled_duals, sample_duals = np.empty(len(training)), np.zeros(len(space.sample))
    labelled_duals[order], sample_duals[background] = duals
    return Ranking(
        features, fields, labelled, sample, scales, weights, labelled_duals, sample_duals, reference, unjudged
    )
