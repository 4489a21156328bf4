"""How freely each weight of the default model may grow: the diagonal of its kernel."""

import numpy as np

from core.arrays import Flags, Floats, Ints, kernel
from core.hyperparameters import HAND_SET, RankingSettings
from core.models.solver import Features, Weights
from core.space import Space
from core.training_set import Origin, TrainingSet


@kernel
def _tally(documents: Features, relevant: Flags, weights: Floats, width: int) -> Floats:
    """For each column, the summed weight of the irrelevant documents that hold it, and of the relevant."""
    tallies = np.zeros((2, width))
    for row in range(len(weights)):
        tally = tallies[int(relevant[row])]
        for at in range(documents.starts[row], documents.starts[row + 1]):
            tally[documents.columns[at]] += weights[row]
    return tallies


def shortness(space: Space, training: TrainingSet, settings: RankingSettings) -> float:
    """From 0 for a stream of long texts to 1 for one of single words."""
    length = space.usual_length if len(space.sample) else np.diff(training.documents.counts.starts).mean()
    return 1 / (1 + float(length) / settings.short_text_terms)


def _recurring_rate(tally: Floats, weights: Floats) -> Floats:
    """The share of one class that holds a feature, by Laplace's rule and without one holder.

    So a feature that one document alone holds never counts.
    """
    rate: Floats = (tally - weights.max(initial=0)) / (weights.sum() + 2)
    return rate


def _rates_in_sample(space: Space, columns: Ints) -> Floats:
    return np.append(space.sample_features.rates, 0).take(columns, mode="clip")


def _keyword_scales(space: Space, training: TrainingSet, tallies: Floats) -> tuple[Ints, Floats]:
    """The terms that recur in relevant examples, and from 0 to 1 how far nothing else holds them."""
    relevant, irrelevant = training.weights[training.relevant], training.weights[~training.relevant].sum()
    columns, sampled = np.flatnonzero(tallies[1] > relevant.max()), np.sqrt(len(space.sample))
    others = (tallies[0, columns] + sampled * _rates_in_sample(space, columns) + 1) / (
        irrelevant + sampled + 1
    )
    return columns, np.maximum(_recurring_rate(tallies[1, columns], relevant) - others, 0) ** 2


def _field_scales(space: Space, training: TrainingSet, tallies: Floats, columns: Ints) -> Floats:
    """From 0 to 1, how far each field is commoner in one class of labels than in the other, beyond chance."""
    stored = np.isin(training.origins, (Origin.LABEL, Origin.IMPLICIT))
    weights = [training.weights[stored & (training.relevant == side)] for side in (False, True)]
    size, held = len(space.sample), tallies[:, columns]
    usual = (size * _rates_in_sample(space, columns) + held.sum(axis=0)) / np.maximum(
        size + training.weights[stored].sum(), 1e-9
    )
    excess = np.zeros(len(columns))
    for side, other in (0, 1), (1, 0):
        elsewhere = (held[other] + 2 * usual) / (weights[other].sum() + 2)
        noise = np.sqrt(usual * np.maximum(1 - usual, 0) / (weights[side].sum() + 1))
        excess = np.maximum(excess, _recurring_rate(held[side], weights[side]) - elsewhere - noise)
    return excess**2


def feature_scales(
    space: Space,
    training: TrainingSet,
    documents: Features,
    width: int,
    fields: Ints,
    settings: RankingSettings,
) -> Weights:
    """`documents` is the training set over `width` sparse columns, of which `fields` are not terms."""
    tallies = _tally(documents, training.relevant, training.weights.astype(np.float64), width)
    sparse, (keywords, strengths) = np.ones(width, np.float32), _keyword_scales(space, training, tallies)
    sparse[keywords] += settings.keyword_scale * strengths
    if len(fields):
        sparse[fields] = HAND_SET.field_scale * _field_scales(space, training, tallies, fields)
    short, (context, encoder) = shortness(space, training, settings), space.dense_blocks
    dense = np.empty(encoder.stop, np.float32)
    dense[context], dense[encoder] = settings.context_scale * (1 - short), settings.encoder_scale * short
    return Weights(sparse, dense, np.full(1, settings.bias_scale, np.float32))
