"""Each model's predictions, and their measures."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

import numpy as np

from app.domain.plurals import counted
from app.evaluation.collection import Truth
from core import measures
from core.arrays import Ints
from core.model import Model
from core.vectors import Vectors

HEADINGS = ("F1", "Precision", "Recall", "T11SU", "Avg. precision", "Served")


@dataclass(frozen=True)
class Measures:
    f1: float
    precision: float
    recall: float
    t11su: float
    average_precision: float
    served: float
    """The share of the predictions that the model made itself. For the others, `adaptive` stood in."""

    @classmethod
    def mean(cls, several: Iterable[Measures]) -> Measures:
        return cls(*np.mean([astuple(one) for one in several], axis=0).tolist())

    def cells(self) -> list[str]:
        """In the order of `HEADINGS`."""
        return [*(f"{value:.3f}" for value in astuple(self)[:-1]), f"{self.served:.0%}"]


class Predictions:
    """One model's scores and decisions for one topic."""

    def __init__(self, model: str, truth: Truth) -> None:
        self.model, self.truth = model, truth
        self.scores = np.zeros(len(truth.relevant))
        self.delivered = np.zeros(len(truth.relevant), bool)
        self.served = np.zeros(len(truth.relevant), bool)

    def record(self, rows: Ints, documents: Vectors, model: Model) -> None:
        margins = model.margins(documents)
        self.scores[rows], self.delivered[rows] = (
            model.decision.scores(margins),
            margins >= model.decision.margin_threshold,
        )
        self.served[rows] = model.name == self.model

    def measure(self, rows: Ints) -> Measures:
        rows = rows[self.truth.judged[rows]]
        relevant, delivered = self.truth.relevant[rows], self.delivered[rows]
        return Measures(
            measures.f1(relevant, delivered),
            measures.precision(relevant, delivered),
            measures.recall(relevant, delivered),
            measures.t11su(relevant, delivered),
            measures.average_precision(relevant, self.scores[rows]),
            float(self.served[rows].mean()),
        )


@dataclass(frozen=True)
class Point:
    """One point of a learning curve."""

    at: float
    """Documents that have passed in a replay; training labels in cross-validation."""
    f1: float


@dataclass(frozen=True)
class TopicResult:
    measures: Measures
    curve: list[Point]


@dataclass(frozen=True)
class ModelResult:
    """Means over the topics, and each topic alone."""

    measures: Measures
    curve: list[Point]
    topics: dict[str, TopicResult]


@dataclass(frozen=True)
class Evaluation:
    protocol: str
    method: str
    """The protocol in a sentence."""
    curve_axis: str
    documents: int
    order: str
    topics: dict[str, int]
    """How many relevant documents each topic was measured on."""
    left_out: dict[str, str]
    """Why each of the other topics was not measured."""
    models: dict[str, ModelResult]

    @property
    def scope(self) -> str:
        topics = f"means over {len(self.topics)} topics" if len(self.topics) > 1 else "one topic"
        return f"{counted(self.documents, 'document')} in {self.order} order; {topics}."
