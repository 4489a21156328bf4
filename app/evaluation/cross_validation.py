"""Cross-validation: each document is scored by profiles that were trained on the other folds."""

from itertools import product
from math import ceil

import numpy as np

from app.evaluation.collection import Collection, Truth, shuffle_keys
from app.evaluation.plan import Plan
from app.evaluation.results import Point, Predictions, TopicResult
from app.evaluation.stream import Stream, Trainer
from core.arrays import Ints
from core.features.random_indexing import RandomIndexing
from core.model import Progress

CURVE_AXIS = "Training labels"


def describe(plan: Plan) -> str:
    return (
        f"Cross-validation in {plan.folds} folds. Each profile learns every label outside a fold, and then "
        "judges the fold's documents, which the stream has not seen either."
    )


def measured_rows(documents: int) -> Ints:
    return np.arange(documents)


def skip_reason(truth: Truth, plan: Plan) -> str | None:
    if (count := int(truth.relevant.sum())) >= plan.folds:
        return None
    found = "there is 1" if count == 1 else f"there are {count}"
    return f"{plan.folds} folds need {plan.folds} relevant documents, and {found}; label more"


def _folds(keys: Ints, truths: dict[str, Truth], count: int) -> Ints:
    """Stratified folds: assign documents topic by topic, the rarest first."""
    kinds = [truth.relevant for truth in sorted(truths.values(), key=lambda truth: -truth.relevant.sum())]
    return np.argsort(np.lexsort([keys, *kinds])) % count


def _training_rows(truth: Truth, rows: Ints, share: float) -> Ints:
    """The first `share` of the relevant rows and of the irrelevant ones."""
    sides = rows[truth.relevant[rows]], rows[truth.judged[rows] & ~truth.relevant[rows]]
    return np.concatenate([side[: ceil(share * len(side))] for side in sides])


def run(
    collection: Collection, truths: dict[str, Truth], plan: Plan, settings: RandomIndexing, progress: Progress
) -> dict[tuple[str, str], TopicResult]:
    """The result of each model on each topic."""
    folds, order = _folds(collection.keys, truths, plan.folds), np.argsort(shuffle_keys(collection.keys))
    pairs = list(product(map(str, plan.models), truths))
    predictions = {
        (*pair, share): Predictions(pair[0], truths[pair[1]]) for pair in pairs for share in plan.shares
    }
    for fold in range(plan.folds):
        training, held_out = order[folds[order] != fold], np.flatnonzero(folds == fold)
        stream = Stream(collection.contents, collection.documents, settings)
        stream.arrive(training)
        documents = stream.vectors.take(held_out)
        for number, ((model, topic, share), predicted) in enumerate(predictions.items(), 1):
            training_set = stream.training_set(
                _training_rows(truths[topic], training, share), truths[topic].relevant
            )
            if training_set.relevant.any():
                predicted.record(held_out, documents, Trainer(model).fit(stream, training_set))
            progress((fold + number / len(predictions)) / plan.folds)
    results, rows = {}, measured_rows(len(collection))
    for model, topic in pairs:
        labels = float(truths[topic].judged.sum() * (1 - 1 / plan.folds))
        measured = {share: predictions[model, topic, share].measure(rows) for share in plan.shares}
        curve = [Point(ceil(share * labels), measures.f1) for share, measures in measured.items()]
        results[model, topic] = TopicResult(measured[plan.shares[-1]], curve)
    return results


def mean_curve(curves: list[list[Point]]) -> list[Point]:
    means = np.mean([[(point.at, point.f1) for point in curve] for curve in curves], axis=0)
    return [Point(*point) for point in means.tolist()]
