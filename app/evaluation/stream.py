"""The service's stream and training, in memory."""

from collections.abc import Iterator

import numpy as np

from app.evaluation.collection import Collection
from core.arrays import Flags, Ints
from core.context import ContextVectors, RandomIndexing
from core.models.base import Goal, Lessons, Model, Origin
from core.models.catalog import LEARNERS, METHODS, has_doubled
from core.models.trained import MOST_UNLABELLED, Trained
from core.space import SAMPLE_SIZE, Space, is_due
from core.text.terms import Terms, read_terms

LOT = 2000


class Stream:
    """The documents of a collection that have arrived so far, and the space that they gave."""

    def __init__(self, collection: Collection, settings: RandomIndexing) -> None:
        self._collection, self._context = collection, ContextVectors(settings)
        self._everything = read_terms(collection.contents)
        self._published_at = 0
        self.arrived: Ints = np.empty(0, np.int64)
        self.space = Space.empty()
        self.vectors = self.space.encode(self._everything)
        """All of the collection in `space`. Encoding a document early teaches the space nothing."""

    def _terms(self, rows: Ints) -> Terms:
        return read_terms(self._collection.contents[row] for row in rows.tolist())

    def _lots(self) -> Iterator[Terms]:
        return (self._terms(self.arrived[first : first + LOT]) for first in range(0, len(self.arrived), LOT))

    def arrive(self, rows: Ints) -> None:
        """Learn from documents, and publish a space if one falls due."""
        keys = self._collection.keys
        self._context.update(self._terms(rows), keys[rows])
        self.arrived = np.concatenate([self.arrived, rows])
        if is_due(self._published_at, len(self.arrived)):
            context = ContextVectors.from_arrays(dict(self._context.named_arrays())).finished(self._lots)
            sample = self.arrived[np.argsort(keys[self.arrived])[:SAMPLE_SIZE]]
            self.space = Space.build(
                context, self._everything.counts.take(sample), keys[sample], per_day=0, clock=0
            )
            self.vectors, self._published_at = self.space.encode(self._everything), len(self.arrived)

    def lessons(self, rows: Ints, relevant: Flags) -> Lessons:
        weights, origins = np.ones(len(rows)), np.full(len(rows), Origin.LABEL)
        return Lessons(self.vectors.take(rows), relevant[rows], weights, origins, self._collection.keys[rows])


class Trainer:
    """As in the service, `adaptive` stands in until a method has labels enough, and the method is trained
    again whenever they have doubled."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._trained: Trained | None = None
        self._trained_on = 0

    def fit(self, stream: Stream, lessons: Lessons) -> Model:
        method = METHODS.get(self._model)
        if method and method.can_train(lessons) and has_doubled(len(lessons), self._trained_on):
            unlabelled = stream.vectors.counts.take(stream.arrived[-MOST_UNLABELLED:])
            self._trained = method.train(lessons, unlabelled, method.params(), lambda share: None)
            self._trained_on = len(lessons)
        learner = self._trained.fit if self._trained else LEARNERS.get(self._model, LEARNERS["adaptive"])
        return learner(stream.space, lessons, Goal())
