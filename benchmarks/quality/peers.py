"""What people would use instead: a library's learner, on Tamiz's terms or on sentence embeddings."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from river import linear_model, optim
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from vowpalwabbit import Workspace

from app.connectors.files.records import Record
from app.domain.content import Content
from app.runtime.vectorizer import Embed
from benchmarks.quality.protocols import Labels
from core.arrays import Flags, Floats, Ints, unit
from core.rows import Vocabulary
from core.text.terms import read_terms

BACKGROUND = 300
"""Unlabelled documents that count as irrelevant for a profile that starts without such a label."""
FIRST_REPEATS = 10
"""An online learner would forget three examples among so many negatives."""

Row = dict[int, float]


class TfIdfFeatures:
    """A corpus in log-TF-IDF."""

    def __init__(self, records: Sequence[Record]) -> None:
        counts = read_terms((record.title, record.text) for record in records).counts
        weighted = TfidfTransformer(sublinear_tf=True).fit_transform(counts.matrix(Vocabulary(counts.terms)))
        self.matrix = sparse.csr_matrix(weighted)
        self.rows = [dict(zip(row.indices.tolist(), row.data.tolist(), strict=True)) for row in self.matrix]


class BatchLearner:
    """scikit-learn's LinearSVC, fitted anew on all labels after each round."""

    def __init__(self, features: TfIdfFeatures) -> None:
        self._features, self._model = features, LinearSVC(class_weight="balanced", random_state=0)
        self._labels: dict[int, bool] = {}

    def learn(self, labels: Mapping[int, bool]) -> None:
        self._labels |= labels
        self._model.fit(self._features.matrix[list(self._labels)], list(self._labels.values()))

    def scores(self, places: Ints) -> Floats:
        return self._model.decision_function(self._features.matrix[places])


class OnlineLearner(ABC):
    """A learner that sees each label once."""

    def __init__(self, features: TfIdfFeatures) -> None:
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


class River(OnlineLearner):
    """River's logistic regression."""

    def __init__(self, features: TfIdfFeatures) -> None:
        super().__init__(features)
        self._model = linear_model.LogisticRegression(optim.SGD(2))

    def _learn_one(self, row: Row, relevant: bool) -> None:
        self._model.learn_one(row, relevant)

    def _score_one(self, row: Row) -> float:
        return self._model.predict_proba_one(row)[True]


class VowpalWabbit(OnlineLearner):
    """Vowpal Wabbit with logistic loss and plain steps, and without a bias, which would swing at each."""

    def __init__(self, features: TfIdfFeatures) -> None:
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
    learner: Callable[[TfIdfFeatures], BatchLearner | OnlineLearner]
    thresholds: tuple[float, ...]
    """Each is tried, and the best on the corpus is reported."""


LIBRARIES = {
    "LinearSVC": Library(BatchLearner, (0, -0.5, -0.6, -0.7, -0.8)),
    "River": Library(River, (0.5, 0.3, 0.2, 0.1)),
    "Vowpal Wabbit": Library(VowpalWabbit, (0.5, 0.3, 0.2, 0.1)),
}


class Peer:
    def __init__(self, features: TfIdfFeatures, library: Library, threshold: float) -> None:
        self._features, self._library, self._threshold = features, library, threshold
        self._learners: dict[str, BatchLearner | OnlineLearner] = {}
        self._judged: dict[str, list[int]] = {}
        self._arrived: Ints = np.empty(0, np.int64)

    def create(self, profile: str, settings: Mapping[str, Any]) -> None:
        if settings:
            raise SystemExit(
                "This peer starts only from labels, and has no goals. Choose another experiment."
            )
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

    def scores(self, profiles: Sequence[str], places: Ints) -> Floats:
        return np.clip([self._learners[profile].scores(places) for profile in profiles], 0, 1)

    def queue(self, profile: str, limit: int) -> list[int]:
        places = np.setdiff1d(self._arrived, self._judged[profile])
        return places[np.argsort(-self._learners[profile].scores(places))[:limit]].tolist()


class EmbeddingFeatures:
    """A corpus's embeddings, centred on their mean. Written texts are added as further rows."""

    def __init__(self, contents: Sequence[Content], embed: Embed) -> None:
        rows, self._embed = unit(embed(contents).astype(np.float32)), embed
        self._centre = rows.mean(axis=0)
        self.matrix = unit(rows - self._centre)

    def add(self, texts: Sequence[str], centring: float) -> range:
        rows = unit(self._embed([("", text) for text in texts]).astype(np.float32))
        self.matrix = np.vstack([self.matrix, unit(rows - centring * self._centre)])
        return range(len(self.matrix) - len(texts), len(self.matrix))


class Logistic(BatchLearner):
    """scikit-learn's logistic regression, fitted anew on all labels after each round."""

    def __init__(self, features: EmbeddingFeatures) -> None:
        super().__init__(features)
        self._model = LogisticRegression(
            class_weight="balanced", solver="liblinear", dual=True, random_state=0
        )

    def scores(self, places: Ints) -> Floats:
        return self._model.predict_proba(self._features.matrix[places])[:, 1]


class EncoderPeer(Peer):
    """Logistic regression on sentence embeddings. A description is one more relevant document."""

    def __init__(self, features: EmbeddingFeatures, threshold: float) -> None:
        super().__init__(features, Library(Logistic, ()), threshold)

    def create(self, profile: str, settings: Mapping[str, Any]) -> None:
        super().create(profile, {})
        if description := settings.get("description"):
            self.teach({profile: dict.fromkeys(self._features.add([description], centring=0.5), True)})
