"""The `pheromone` model: a job lets the stream's documents join two colonies, and every label adds an ant.

The published rule compares colony means, which takes the classes for equally common: a rare interest would
recruit a third of the stream. Here the whole pool starts in the irrelevant colony at a low weight, and each
generation moves only the few best documents over.
"""

from dataclasses import dataclass, field
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from core.arrays import Arrays, Flags, Floats, nested, part
from core.bounds import check_number, check_whole
from core.decision import Decision, Goal
from core.methods.features import TermFeatures, highest, information_gains
from core.methods.trails import Trail
from core.model import Model, Progress
from core.models.published import Margins
from core.models.trained import (
    MAX_SEED,
    MAX_UNLABELLED,
    Trained,
    draw_pool,
    fingerprints,
    measures_from_arrays,
    measures_to_arrays,
)
from core.rows import Rows
from core.space import Space
from core.training_set import TrainingSet
from core.vectors import Vectors

MAX_TERMS = 30_000
FULL_POOL = 2500
"""A larger pool shares the weight of this many documents, or it would drown every label."""
RECRUITED_SHARE = 0.5
"""Of the relevant documents expected in the pool. The other half is where the mistakes are."""
MAX_RECRUITS = 1000
STANDING_OUT = 3.0
"""With no prevalence given, documents this many deviations above the pool's mean are taken for relevant."""


@dataclass(frozen=True)
class Params:
    """What a `pheromone` job can be asked for."""

    max_terms: int | None = None
    """Keep only the terms with the highest information gain, as the paper does."""
    prevalence: float | None = None
    """The share of the stream that is relevant, where it is known."""
    generations: int = 5
    pool_weight: float = 0.1
    """What an unlabelled ant weighs, where a label weighs 1."""
    spread: float = 1.0
    """δ: how far an ant's pheromone reaches."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.max_terms is not None:
            check_whole("max_terms", self.max_terms, 10, MAX_TERMS)
        if self.prevalence is not None:
            check_number("prevalence", self.prevalence, 0, 1)
        check_whole("generations", self.generations, 0, 20)
        check_number("pool_weight", self.pool_weight, 0.001, 1)
        check_number("spread", self.spread, 0.5, 10)
        check_whole("seed", self.seed, 0, MAX_SEED)


@dataclass(frozen=True, eq=False)
class Pheromone(Model):
    """The margin is the relevant colony's density minus the irrelevant colony's."""

    name = "pheromone"

    features: TermFeatures
    trail: Trail
    decision: Decision

    def margins(self, documents: Vectors) -> Floats:
        return self.trail.at(self.features.matrix(documents.counts))

    def to_arrays(self) -> Arrays:
        return self.trail.to_arrays() | self.decision.to_arrays()


@dataclass(frozen=True, eq=False)
class Colonies(Trained):
    """The unlabelled ants of both colonies. The labelled ones come from the examples of the day."""

    features: TermFeatures
    recruits: Rows
    """Term counts of the pool documents that joined the relevant colony."""
    recruit_weight: float
    pool: Trail
    measures: dict[str, float]
    _pool_at_sample: WeakKeyDictionary[Space, Floats] = field(default_factory=WeakKeyDictionary, init=False)
    """The pool's pheromone at a space's sample, which is most of a fit's work and follows no label."""

    def fit(self, space: Space, training: TrainingSet, goal: Goal) -> Pheromone:
        training = training.ordered()
        labelled, spread = self.features.matrix(training.documents.counts), self.pool.spread
        # A recruit that has been labelled since is an ant of the colony that its label names, and no other.
        free = np.flatnonzero(~np.isin(fingerprints(self.recruits), fingerprints(training.documents.counts)))
        ants = self.features.matrix(self.recruits.take(free))
        recruits, _ = Trail.lay(ants, np.full(len(free), self.recruit_weight), spread)
        sample, unjudged = self.features.matrix(space.sample.counts), space.unjudged(training.keys)
        if space not in self._pool_at_sample:
            self._pool_at_sample[space] = self.pool.at(sample)
        documents = sparse.vstack([labelled, sample[unjudged]], format="csr")
        from_pool = np.append(self.pool.at(labelled), self._pool_at_sample[space][unjudged])
        colonies, held_out = [], np.zeros(documents.shape[0])
        for sign, side, unlabelled, deposited in (
            (1, training.relevant, recruits, recruits.at(documents)),
            (-1, ~training.relevant, self.pool, from_pool),
        ):
            rows = np.flatnonzero(side)
            trail, own = Trail.lay(labelled[rows], training.weights[rows], spread)
            colony = Trail.mix([(1, trail), (1, unlabelled)])
            sums, masses = trail.at(documents) + deposited, np.full(len(held_out), colony.mass)
            sums[rows] -= own
            masses[rows] -= training.weights[rows]
            held_out += sign * _mean(sums, masses)
            colonies.append((sign / colony.mass if colony.mass else 0.0, colony))
        trail = Trail.mix(colonies)
        return Pheromone(self.features, trail, Margins(space, training, held_out, 0.0).decision(goal))

    def restore(self, arrays: Arrays) -> Pheromone:
        return Pheromone(self.features, Trail.from_arrays(arrays), Decision.from_arrays(arrays))

    def to_arrays(self) -> Arrays:
        ants = nested("recruits", self.recruits.to_arrays()) | nested("pool", self.pool.to_arrays())
        ants["recruit_weight"] = np.array([self.recruit_weight])
        return ants | self.features.to_arrays() | measures_to_arrays(self.measures)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            TermFeatures.from_arrays(arrays),
            Rows(**part("recruits", arrays)),
            float(arrays["recruit_weight"][0]),
            Trail.from_arrays(part("pool", arrays)),
            measures_from_arrays(arrays),
        )


def train(training: TrainingSet, unlabelled: Rows, params: Params, progress: Progress) -> Colonies:
    """Recruit the likeliest unlabelled documents to the relevant colony, and leave the rest in the other."""
    progress(0)
    training, counts = training.ordered(), draw_pool(unlabelled, training, MAX_UNLABELLED, params.seed)
    progress(0.05)
    features = _choose_features(training, counts, params.max_terms)
    progress(0.1)
    pool = features.matrix(counts)
    weight = params.pool_weight * min(1, FULL_POOL / max(len(counts), 1))
    recruited = _recruit(training, features, pool, weight, params, lambda done: progress(0.1 + 0.85 * done))
    rest = np.flatnonzero(~recruited)
    trail, _ = Trail.lay(pool[rest], np.full(len(rest), weight), params.spread)
    progress(1)
    measures = {"terms": len(features), "unlabelled": len(counts), "recruits": float(recruited.sum())}
    return Colonies(features, counts.take(np.flatnonzero(recruited)), weight, trail, measures)


def _choose_features(training: TrainingSet, pool: Rows, limit: int | None) -> TermFeatures:
    counts = Rows.join([training.documents.counts, pool])
    features = TermFeatures.of(counts, min_frequency=2, limit=MAX_TERMS)
    if limit is None:
        return features
    gains = information_gains(features.matrix(training.documents.counts), training.relevant.astype(int))
    return features.select(highest(gains, limit))


def _recruit(
    training: TrainingSet,
    features: TermFeatures,
    pool: sparse.csr_array,
    weight: float,
    params: Params,
    progress: Progress,
) -> Flags:
    size = pool.shape[0]
    recruited = np.zeros(size, bool)
    if size < 2:
        return recruited

    def deposited(trail: Trail, done: float) -> Floats:
        parts = []
        for first in range(0, size, 10_000):
            progress(done)
            parts.append(trail.at(pool[first : first + 10_000]))
        return np.concatenate(parts)

    labelled = features.matrix(training.documents.counts)
    relevant, irrelevant = (
        Trail.lay(labelled[side], training.weights[side], params.spread)[0]
        for side in (training.relevant, ~training.relevant)
    )
    everyone, own = Trail.lay(pool, np.full(size, weight), params.spread)
    sums = np.array(
        [deposited(relevant, 0), deposited(Trail.mix([(1, irrelevant), (1, everyone)]), 0.3) - own]
    )
    masses = np.array([[relevant.mass], [irrelevant.mass + everyone.mass - weight]])
    margins = np.subtract(*_mean(sums, masses))
    if params.prevalence is None:
        expected = float(np.sum(margins > margins.mean() + STANDING_OUT * margins.std()))
    else:
        expected = params.prevalence * size
    total = min(int(RECRUITED_SHARE * expected), MAX_RECRUITS)
    for generation in range(params.generations):
        count = total * (generation + 1) // params.generations - int(recruited.sum())
        newcomers = highest(np.where(recruited, -np.inf, margins), count)
        recruited[newcomers] = True
        trail, _ = Trail.lay(pool[newcomers], np.full(count, weight), params.spread)
        sums += np.outer([1, -1], deposited(trail, 0.7 + 0.3 * generation / params.generations))
        masses += [[trail.mass], [-trail.mass]]
        margins = np.subtract(*_mean(sums, masses))
    return recruited


def _mean(sums: Floats, masses: Floats) -> Floats:
    """Densities, where a colony without ants has none."""
    return np.where(masses > 1e-6, sums / np.maximum(masses, 1e-6), 0)
