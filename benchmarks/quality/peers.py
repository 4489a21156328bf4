"""What people would use instead: a library's learner, on Tamiz's terms and the whole corpus's idf."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from river import linear_model, optim
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC
from vowpalwabbit import Workspace

from app.files.records import Record
from benchmarks.quality.protocols import Labels
from core.arrays import Flags, Floats, Ints
from core.rows import Vocabulary
from core.text.terms import read_terms

BACKGROUND = 300
"""Unlabelled documents that count as irrelevant for a profile that starts without such a label."""
FIRST_REPEATS = 10
"""An online learner would forget three examples among so many negatives."""

Row = dict[int, float]


class Weighted:
    """A corpus in log-TF-IDF."""

    def __init__(self, records: Sequence[Record]) -> None:
        counts = read_terms((record.title, record.text) for record in records).counts
        weighted = TfidfTransformer(sublinear_tf=True).fit_transform(counts.matrix(Vocabulary(counts.terms)))
        self.matrix = sparse.csr_matrix(weighted)
        self.rows = [dict(zip(row.indices.tolist(), row.data.tolist(), strict=True)) for row in self.matrix]


class Refitted:
    """scikit-learn's LinearSVC, fitted anew on all labels after each round."""

    def __init__(self, features: Weighted) -> None:
        self._matrix, self._model = features.matrix, LinearSVC(class_weight="balanced", random_state=0)
        self._labels: dict[int, bool] = {}

    def learn(self, labels: Mapping[int, bool]) -> None:
        self._labels |= labels
        self._model.fit(self._matrix[list(self._labels)], list(self._labels.values()))

    def scores(self, places: Ints) -> Floats:
        return self._model.decision_function(self._matrix[places])


class Online(ABC):
    """A learner that sees each label once."""

    def __init__(self, features: Weighted) -> None:
        self._rows, self._is_new = features.rows, True

    @abstractmethod
    def _learn_one(self, row: Row, relevant: bool) -> None: ...

    @abstractmethod
    def _score_one(self, row: Row) -> float: ...

    def learn(self, labels: Mapping[int, bool]) -> None:
        pairs = list(labels.items())
        examples = [pair for pair in pairs if pair[1]]
        if self._is_new and len(examples) < FIRST_REPEATS:
            pairs += examples * (FIRST_REPEATS - 1)
        self._is_new = False
        for at in np.random.default_rng(0).permutation(len(pairs)):
            self._learn_one(self._rows[pairs[at][0]], pairs[at][1])

    def scores(self, places: Ints) -> Floats:
        return np.array([self._score_one(self._rows[place]) for place in places])


class River(Online):
    """River's logistic regression."""

    def __init__(self, features: Weighted) -> None:
        super().__init__(features)
        self._model = linear_model.LogisticRegression(optim.SGD(2))

    def _learn_one(self, row: Row, relevant: bool) -> None:
        self._model.learn_one(row, relevant)

    def _score_one(self, row: Row) -> float:
        return self._model.predict_proba_one(row)[True]


class Wabbit(Online):
    """Vowpal Wabbit with logistic loss and plain steps, and without a bias, which would swing at each."""

    def __init__(self, features: Weighted) -> None:
        super().__init__(features)
        self._model = Workspace(
            "--quiet --loss_function logistic --link logistic --sgd --power_t 0 -l 2 --noconstant"
        )

    def _learn_one(self, row: Row, relevant: bool) -> None:
        self._model.learn(f"{1 if relevant else -1} {_example(row)}")

    def _score_one(self, row: Row) -> float:
        return self._model.predict(_example(row))


def _example(row: Row) -> str:
    return " ".join(["|", *(f"{column}:{weight:.3f}" for column, weight in row.items())])


@dataclass(frozen=True)
class Library:
    learner: Callable[[Weighted], Refitted | Online]
    thresholds: tuple[float, ...]
    """Each is tried, and the best on the corpus is reported."""


LIBRARIES = {
    "LinearSVC": Library(Refitted, (0, -0.5, -0.6, -0.7, -0.8)),
    "River": Library(River, (0.5, 0.3, 0.2, 0.1)),
    "Vowpal Wabbit": Library(Wabbit, (0.5, 0.3, 0.2, 0.1)),
}


class Peer:
    def __init__(self, features: Weighted, library: Library, threshold: float) -> None:
        self._features, self._library, self._threshold = features, library, threshold
        self._learners: dict[str, Refitted | Online] = {}
        self._judged: dict[str, list[int]] = {}
        self._arrived: Ints = np.empty(0, np.int64)

    def create(self, profile: str, settings: Mapping[str, Any]) -> None:
        self._learners[profile], self._judged[profile] = self._library.learner(self._features), []

    def arrive(self, places: Ints) -> dict[str, Flags]:
        self._arrived = np.concatenate([self._arrived, places])
        return {profile: self.classify(profile, places) for profile in self._learners}

    def teach(self, labels: Labels) -> None:
        for profile, verdicts in labels.items():
            background = []
            if not self._judged[profile] and all(verdicts.values()):
                background = np.random.default_rng(0).permutation(self._arrived)[:BACKGROUND].tolist()
            if verdicts:
                self._learners[profile].learn(dict.fromkeys(background, False) | verdicts)
            self._judged[profile] += verdicts

    def classify(self, profile: str, places: Ints) -> Flags:
        return self._learners[profile].scores(places) > self._threshold
