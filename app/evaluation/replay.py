"""Adaptive filtering, after the TREC 2002 filtering track: only what a profile delivers is ever judged."""

from itertools import product

import numpy as np

from app.evaluation.collection import Collection, Truth
from app.evaluation.plan import Plan
from app.evaluation.results import Point, TopicResult, Verdicts
from app.evaluation.stream import Stream, Trainer
from core.arrays import Ints
from core.features.random_indexing import RandomIndexing
from core.model import Model, Progress
from core.space import Space

CURVE_AXIS = "Documents filtered"
HISTORY = 5
"""One document in this many has passed before the profiles are made."""
MIN_TO_FIND = 5
MAX_BATCH_SIZE, MIN_BATCHES = 100, 20
"""Feedback comes after each batch, and a small file needs its rounds too."""
STRETCHES = 8


def describe(plan: Plan) -> str:
    return (
        f"Each profile gets {plan.examples} relevant example{'s' * (plan.examples > 1)} from the "
        "first fifth of the stream. It filters the rest, and learns only from what it delivers."
    )


def measured_rows(documents: int) -> Ints:
    return np.arange(documents // HISTORY, documents)


def obstacle(truth: Truth, plan: Plan) -> str | None:
    to_find = int(truth.relevant[measured_rows(len(truth.relevant))].sum())
    before = int(truth.relevant.sum()) - to_find
    if before >= plan.examples and to_find >= MIN_TO_FIND:
        return None
    return (
        f"a replay needs {plan.examples} relevant documents in the first fifth and {MIN_TO_FIND} after it, "
        f"and there are {before} and {to_find}; try --protocol folds, or fewer --examples"
    )


class _Reader:
    """Someone with one profile, who judges all that it delivers."""

    def __init__(self, model: str, truth: Truth, examples: Ints) -> None:
        self.verdicts, self._trainer, self._labelled = Verdicts(model, truth), Trainer(model), examples
        self._fitted: tuple[Space, int] | None = None
        self._model: Model

    def read(self, stream: Stream, batch: Ints) -> None:
        truth = self.verdicts.truth
        if self._fitted != (state := (stream.space, len(self._labelled))):
            self._model = self._trainer.fit(stream, stream.training_set(self._labelled, truth.relevant))
            self._fitted = state
        self.verdicts.note(batch, stream.vectors.take(batch), self._model)
        self._labelled = np.append(
            self._labelled, batch[self.verdicts.delivered[batch] & truth.judged[batch]]
        )


def run(
    collection: Collection, truths: dict[str, Truth], plan: Plan, settings: RandomIndexing, progress: Progress
) -> dict[tuple[str, str], TopicResult]:
    """The result of each model on each topic."""
    rows, stream = measured_rows(len(collection)), Stream(collection.contents, collection.documents, settings)
    stream.arrive(np.arange(rows[0]))
    readers = {
        (str(model), topic): _Reader(
            model, truth, np.flatnonzero(truth.relevant[: rows[0]])[-plan.examples :]
        )
        for model, (topic, truth) in product(plan.models, truths.items())
    }
    size = min(MAX_BATCH_SIZE, max(len(rows) // MIN_BATCHES, 1))
    for first in range(0, len(rows), size):
        batch = rows[first : first + size]
        for reader in readers.values():
            reader.read(stream, batch)
        stream.arrive(batch)
        progress((first + len(batch)) / len(rows))
    return {pair: _result(reader.verdicts, rows) for pair, reader in readers.items()}


def _result(verdicts: Verdicts, rows: Ints) -> TopicResult:
    """The curve has a point for each stretch of the stream in which there was something to find."""
    curve = [
        Point(int(stretch[-1] + 1 - rows[0]), verdicts.measure(stretch).f1)
        for stretch in np.array_split(rows, STRETCHES)
        if verdicts.truth.relevant[stretch].any()
    ]
    return TopicResult(verdicts.measure(rows), curve)


def mean_curve(curves: list[list[Point]]) -> list[Point]:
    places = sorted({point.at for curve in curves for point in curve})
    return [
        Point(at, float(np.mean([p.f1 for curve in curves for p in curve if p.at == at]))) for at in places
    ]
