"""The service's stream and training, in memory."""

from collections.abc import Iterator, Sequence

import numpy as np

from app.domain.content import Content, as_bytes, keys_of
from core.arrays import Flags, Ints
from core.decision import Goal
from core.features.random_indexing import ContextVectors, RandomIndexing
from core.hyperparameters import FITTED, Fitted
from core.model import Model
from core.models.catalog import LEARNERS, METHODS, is_training_due, serving_model
from core.models.trained import MAX_UNLABELLED, Trained
from core.space import SAMPLE_SIZE, Sample, Space, is_due
from core.text.terms import Terms, read_terms
from core.training_set import Origin, TrainingSet
from core.vectors import Documents

BATCH_SIZE = 2000


class Stream:
    """The documents of a collection that have arrived so far, and the space that they gave."""

    def __init__(
        self,
        contents: Sequence[Content],
        documents: Documents,
        settings: RandomIndexing,
        fitted: Fitted = FITTED,
        per_day: float = 0,
    ) -> None:
        self._contents, self._documents, self.fitted = contents, documents, fitted
        self._context, self._published_at = ContextVectors(settings), 0
        self._per_day = per_day
        self.keys = keys_of(as_bytes(contents))
        self.arrived: Ints = np.empty(0, np.int64)
        self.space = Space.empty(documents.embeddings.shape[1])
        self.vectors = self.space.encode(documents)
        """All of the collection in `space`. Encoding a document early does not change the space."""

    def _terms(self, rows: Ints) -> Terms:
        return read_terms(self._contents[row] for row in rows.tolist())

    def _batches(self) -> Iterator[Terms]:
        return (
            self._terms(self.arrived[first : first + BATCH_SIZE])
            for first in range(0, len(self.arrived), BATCH_SIZE)
        )

    def arrive(self, rows: Ints) -> None:
        """Learn from documents, and publish a space if one is due."""
        self._context.update(self._terms(rows), self.keys[rows])
        self.arrived = np.concatenate([self.arrived, rows])
        if is_due(self._published_at, len(self.arrived)):
            self.publish()

    def publish(self) -> None:
        context = ContextVectors.from_arrays(dict(self._context.named_arrays())).finished(self._batches)
        rows = self.arrived[np.argsort(self.keys[self.arrived])[:SAMPLE_SIZE]]
        sample = Sample(self._documents.take(rows), self.keys[rows], rows, self._terms(rows).in_lower_case())
        self.space = Space.build(context, sample, per_day=self._per_day, clock=0, fitted=self.fitted)
        self.vectors, self._published_at = self.space.encode(self._documents), len(self.arrived)

    def training_set(self, rows: Ints, relevant: Flags) -> TrainingSet:
        weights, origins = np.ones(len(rows)), np.full(len(rows), Origin.LABEL)
        return TrainingSet(self.vectors.take(rows), relevant[rows], weights, origins, self.keys[rows])


def _counts(training: TrainingSet) -> tuple[int, int]:
    return int(training.relevant.sum()), int((~training.relevant).sum())


class Trainer:
    """Trains and fits one profile's model whenever the service would."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._trained: Trained | None = None
        self._trained_on = 0

    def can_serve(self, training: TrainingSet) -> bool:
        return self._model not in METHODS or METHODS[self._model].can_train(*_counts(training))

    def fit(self, stream: Stream, training: TrainingSet) -> Model:
        counts = _counts(training)
        if is_training_due(self._model, counts, self._trained_on):
            method, unlabelled = (
                METHODS[self._model],
                stream.vectors.counts.take(stream.arrived[-MAX_UNLABELLED:]),
            )
            self._trained = method.train(training, unlabelled, method.params(), lambda share: None)
            self._trained_on = len(training)
        trained = self._model if self._trained else None
        kind = serving_model(self._model, trained, counts, has_space=len(stream.space.sample) > 0)
        learner = self._trained.fit if self._trained and kind == trained else LEARNERS[kind]
        return learner(stream.space, training, Goal())
