"""Adaptive filtering, after the TREC 2002 filtering track: only what a profile delivers is ever judged."""

from itertools import product

import numpy as np

from app.evaluation.collection import Collection, Truth
from app.evaluation.plan import Plan
from app.evaluation.results import Point, Predictions, TopicResult
from app.evaluation.stream import Stream, Trainer
from core.arrays import Ints
from core.features.random_indexing import RandomIndexing
from core.model import Model, Progress
from core.space import Space

CURVE_AXIS = "Documents filtered"
HISTORY_DIVISOR = 5
"""The first 1/n of the documents arrive before the profiles are made."""
MIN_TO_FIND = 5
MAX_BATCH_SIZE, MIN_BATCHES = 100, 20
"""Feedback comes after each batch, so a small file gets smaller batches."""
CURVE_POINTS = 8


def describe(plan: Plan) -> str:
    return (
        f"Each profile gets {plan.examples} relevant example{'s' * (plan.examples > 1)} from the "
        "first fifth of the stream. It filters the rest, and learns only from what it delivers."
    )


def measured_rows(documents: int) -> Ints:
    return np.arange(documents // HISTORY_DIVISOR, documents)


def skip_reason(truth: Truth, plan: Plan) -> str | None:
    to_find = int(truth.relevant[measured_rows(len(truth.relevant))].sum())
    before = int(truth.relevant.sum()) - to_find
    if before >= plan.examples and to_find >= MIN_TO_FIND:
        return None
    return (
        f"a replay needs {plan.examples} relevant documents in the first fifth and {MIN_TO_FIND} after it, "
        f"and there are {before} and {to_find}; try --protocol folds, or fewer --examples"
    )


class _SimulatedUser:
    """A user with one profile, who labels everything that it delivers."""

    def __init__(self, model: str, truth: Truth, examples: Ints) -> None:
        self.predictions, self._trainer, self._labelled = Predictions(model, truth), Trainer(model), examples
        self._fitted: tuple[Space, int] | None = None
        self._model: Model

    def read(self, stream: Stream, batch: Ints) -> None:
        truth = self.predictions.truth
        if self._fitted != (state := (stream.space, len(self._labelled))):
            self._model = self._trainer.fit(stream, stream.training_set(self._labelled, truth.relevant))
            self._fitted = state
        self.predictions.record(batch, stream.vectors.take(batch), self._model)
        self._labelled = np.append(
            self._labelled, batch[self.predictions.delivered[batch] & truth.judged[batch]]
        )


def run(
    collection: Collection, truths: dict[str, Truth], plan: Plan, settings: RandomIndexing, progress: Progress
) -> dict[tuple[str, str], TopicResult]:
    """The result of each model on each topic."""
    rows, stream = measured_rows(len(collection)), Stream(collection.contents, collection.documents, settings)
    stream.arrive(np.arange(rows[0]))
    users = {
        (str(model), topic): _SimulatedUser(
            model, truth, np.flatnonzero(truth.relevant[: rows[0]])[-plan.examples :]
        )
        for model, (topic, truth) in product(plan.models, truths.items())
    }
    size = min(MAX_BATCH_SIZE, max(len(rows) // MIN_BATCHES, 1))
    for first in range(0, len(rows), size):
        batch = rows[first : first + size]
        for user in users.values():
            user.read(stream, batch)
        stream.arrive(batch)
        progress((first + len(batch)) / len(rows))
    return {pair: _result(user.predictions, rows) for pair, user in users.items()}


def _result(predictions: Predictions, rows: Ints) -> TopicResult:
    """The curve has a point for each segment of the stream in which there was something to find."""
    curve = [
        Point(int(segment[-1] + 1 - rows[0]), predictions.measure(segment).f1)
        for segment in np.array_split(rows, CURVE_POINTS)
        if predictions.truth.relevant[segment].any()
    ]
    return TopicResult(predictions.measure(rows), curve)


def mean_curve(curves: list[list[Point]]) -> list[Point]:
    places = sorted({point.at for curve in curves for point in curve})
    return [
        Point(at, float(np.mean([p.f1 for curve in curves for p in curve if p.at == at]))) for at in places
    ]
