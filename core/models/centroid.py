"""The `centroid` model: a relevant and an irrelevant sum over the context vectors, compared by cosine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Arrays, Floats, Ints, unit
from core.decision import Decision, Goal
from core.features.index_vectors import remove_index_vectors, sum_index_vectors
from core.features.random_indexing import SLICE_ROWS, RandomIndexing
from core.methods import profiles
from core.model import Model
from core.models.published import Margins
from core.space import Space
from core.training_set import TrainingSet
from core.vectors import Vectors

BACKGROUND_WEIGHT = 0.25
"""Of each unjudged sample document in the irrelevant sum. If the first irrelevant label replaced them all,
one near miss would stand for everything that is not wanted."""

_embedded_samples: WeakKeyDictionary[Space, Floats] = WeakKeyDictionary()


def _settings(space: Space) -> RandomIndexing:
    return space.context().settings if len(space.vocabulary) else RandomIndexing()


def _embed(space: Space, documents: Vectors) -> Floats:
    """Unit sums of unit context vectors, weighted by tf·idf."""
    counts = documents.counts
    weights = documents.weights * np.maximum(counts.values, 1) / (1 + np.log(np.maximum(counts.values, 1)))
    # A term that is new, or was seen once, has no context to speak of. It stands for its own index vector.
    known = space.vocabulary.columns(counts.terms) >= 0
    settings = _settings(space)
    own = (weights * ~known / np.sqrt(settings.nonzeros)).astype(np.float32)
    sums = sum_index_vectors(settings.dimension, settings.nonzeros, counts.starts, counts.terms, own)
    if len(space.vocabulary):
        sums += space.context().embed(counts.valued(weights * known))
    return unit(sums)


def _embed_as_new(space: Space, documents: Vectors, keys: Ints) -> Floats:
    """A document that the stream has seen finds its own index vector in every term. New ones do not."""
    embedded = _embed(space, documents)
    remove_index_vectors(embedded, _settings(space).nonzeros, keys)
    return unit(embedded)


@dataclass(frozen=True, eq=False)
class Centroid(Model):
    name = "centroid"

    space: Space
    relevant: Floats
    irrelevant: Floats
    balance: float
    """What the cosine with `irrelevant` counts for. A sum of many is closer to everything than a sum of few,
    so at the paper's 1 a text of unknown words would outscore most of the relevant ones."""
    decision: Decision

    def margins(self, documents: Vectors) -> Floats:
        return self.stacked([self])(documents)[:, 0]

    @cached_property
    def _direction(self) -> Floats:
        return profiles.direction(self.relevant, self.irrelevant, self.balance)

    @classmethod
    def stacked(cls, models: Sequence[Self]) -> Callable[[Vectors], Floats]:
        """A document is embedded once for all of the models."""
        space, directions = models[0].space, np.stack([model._direction for model in models])

        def margins(documents: Vectors) -> Floats:
            found = np.empty((len(documents), len(directions)), np.float32)
            for first, some in documents.slices(SLICE_ROWS):
                found[first : first + len(some)] = _embed(space, some) @ directions.T
            return found

        return margins

    def to_arrays(self) -> Arrays:
        sums: Arrays = {"relevant": self.relevant, "irrelevant": self.irrelevant}
        return sums | {"balance": np.array([self.balance])} | self.decision.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays, space: Space) -> Self:
        return cls(
            space,
            arrays["relevant"],
            arrays["irrelevant"],
            float(arrays["balance"][0]),
            Decision.from_arrays(arrays),
        )


def fit(space: Space, training: TrainingSet, goal: Goal) -> Centroid:
    """Sum the relevant examples, and the irrelevant ones with the background."""
    training = training.ordered()
    if space not in _embedded_samples:
        _embedded_samples[space] = _embed_as_new(space, space.sample, space.sample_keys)
    background = _embedded_samples[space][space.unjudged(training.keys)]
    documents = np.concatenate([_embed_as_new(space, training.documents, training.keys), background])
    shares = np.zeros((2, len(documents)), np.float32)
    shares[:, : len(training)] = training.weights * [training.relevant, ~training.relevant]
    shares[1, len(training) :] = BACKGROUND_WEIGHT
    relevant, irrelevant = shares @ documents
    towards = profiles.held_out_cosines(documents, shares[0], relevant)
    away = profiles.held_out_cosines(documents, shares[1], irrelevant)
    balance = float(np.clip(shares[1] @ towards / max(shares[1] @ away, 1e-9), 0, 1))
    held_out = towards - balance * away
    decision = Margins(space, training, held_out, 0.0).decision(goal)
    return Centroid(space, relevant, irrelevant, balance, decision)
