"""Tamiz as the protocols drive it, without a service: the same models on a stream in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from app.domain.content import Content
from app.domain.profiles import ProfileSettings
from app.evaluation.stream import Stream
from app.runtime.profile_texts import Written, encode_writing, written
from app.runtime.vectorizer import Embed
from benchmarks.quality.protocols import BATCH_SIZE, Labels
from core import implicit_feedback
from core.arrays import Flags, Floats, Ints
from core.decision import Goal
from core.features.random_indexing import RandomIndexing
from core.hyperparameters import FITTED, HAND_SET, Fitted, ScreeningSettings
from core.model import Learner, Model
from core.rows import Rows
from core.screening import Collection
from core.space import Space, is_outgrown
from core.text.terms import read_terms
from core.training_set import Origin, TrainingSet
from core.vectors import Documents


def no_encoder(contents: Sequence[Content]) -> Ints:
    return np.empty((len(contents), 0), np.int8)


@dataclass
class _Profile:
    texts: tuple[Written, ...]
    goal: Goal
    labels: dict[int, bool] = field(default_factory=dict)
    delivered: list[int] = field(default_factory=list)
    implicit: dict[int, bool] = field(default_factory=dict)
    implicit_at: int = 0
    model: tuple[Space, Model] | None = None

    def freeze_implicit(self) -> None:
        votes = [self.labels[place] for place in self.delivered if place in self.labels]
        unjudged = [place for place in self.delivered if place not in self.labels]
        counts = sum(votes), len(votes) - sum(votes), len(unjudged)
        if implicit_feedback.is_due(self.implicit_at, *counts):
            latest = unjudged[::-1][: implicit_feedback.implicit_count(*counts)]
            self.implicit = dict.fromkeys(latest, bool(implicit_feedback.implicit_label(*counts)))
            self.implicit_at = len(unjudged) if latest else 0


class InProcess:
    def __init__(
        self,
        contents: Sequence[Content],
        embed: Embed,
        learner: Learner,
        fitted: Fitted = FITTED,
        fields: Rows | None = None,
    ) -> None:
        documents = Documents(
            read_terms(contents).counts, fields or Rows.empty(len(contents)), embed(contents)
        )
        self.stream = Stream(contents, documents, RandomIndexing(), fitted, per_day=BATCH_SIZE)
        self._embed, self._learner = embed, learner
        self._profiles: dict[str, _Profile] = {}
        self._contents = contents
        self._collection: Collection | None = None

    def screen_with(self, settings: ScreeningSettings) -> None:
        """Rank as the service ranks a review, once all the documents have arrived."""
        dense, width = self.stream.vectors.dense, self.stream.space.dense_blocks[0].stop
        self._collection = Collection(self._contents, dense, width, settings)

    def create(self, profile: str, settings: Mapping[str, Any]) -> None:
        chosen = ProfileSettings.model_validate(settings)
        self._profiles[profile] = _Profile(written(chosen.description, chosen.examples), chosen.to_goal())

    def teach(self, labels: Labels) -> None:
        for name, verdicts in labels.items():
            if verdicts:
                profile = self._profiles[name]
                profile.labels, profile.model = profile.labels | verdicts, None
                profile.freeze_implicit()

    def training_set(self, name: str) -> TrainingSet:
        profile = self._profiles[name]
        labels = profile.implicit | profile.labels
        places, given = np.array(list(labels), np.int64), np.isin(list(labels), list(profile.labels))
        relevant = np.zeros(len(self.stream.keys), bool)
        relevant[places] = list(labels.values())
        training = replace(
            self.stream.training_set(places, relevant),
            weights=np.where(given, 1, HAND_SET.implicit_weight),
            origins=np.where(given, Origin.LABEL, Origin.IMPLICIT),
        )
        return (
            training.joined(encode_writing(self.stream.space, self._embed, profile.texts))
            if profile.texts
            else training
        )

    def forget(self, name: str) -> None:
        """Have the profile fitted again when it is next used."""
        self._profiles[name].model = None

    def model(self, name: str) -> Model:
        profile, space = self._profiles[name], self.stream.space
        if profile.model is None or profile.model[0] is not space:
            profile.model = space, self._learner(space, self.training_set(name), profile.goal)
        return profile.model[1]

    def arrive(self, places: Ints) -> dict[str, Flags]:
        if space_first := is_outgrown(len(self.stream.arrived), len(places)):
            self.stream.arrive(places)
        documents = self.stream.vectors.take(places)
        delivered = {name: self.model(name).accepts(documents) for name in self._profiles}
        for name, passed in delivered.items():
            self._profiles[name].delivered += places[passed].tolist()
        if not space_first:
            self.stream.arrive(places)
        return delivered

    def classify(self, profile: str, places: Ints) -> Flags:
        return self.model(profile).accepts(self.stream.vectors.take(places))

    def scores(self, profiles: Sequence[str], places: Ints) -> Floats:
        documents = self.stream.vectors.take(places)
        return np.array([self.model(profile).scores(documents) for profile in profiles])

    def queue(self, profile: str, limit: int, order: str = "score") -> list[int]:
        labels = self._profiles[profile].labels
        if self._collection and len(labels) >= HAND_SET.min_screened:
            margins = self._collection.margins(np.array([*labels]), np.array([*labels.values()]))
            margins[[*labels]] = -np.inf
            return np.argsort(-margins, kind="stable")[: min(limit, len(margins) - len(labels))].tolist()
        model, places = self.model(profile), np.setdiff1d(self.stream.arrived, list(labels))
        margins = model.margins(self.stream.vectors)[places]
        distances = abs(margins - model.decision.margin_threshold) if order == "uncertain" else -margins
        return places[np.argsort(distances, kind="stable")[:limit]].tolist()
