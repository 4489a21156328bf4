"""The `rbf` model: a job chooses terms and places the centres, and every label refits the output layer."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
from scipy import sparse

from core.arrays import Arrays, Floats, Ints, nested, part
from core.bounds import check_number, check_whole
from core.decision import Decision, Goal
from core.measures import average_precision
from core.methods.features import TermFeatures, highest, variances
from core.methods.rbf import RIDGE, Centres, Output, fit_output, place_centres
from core.model import Model, Progress
from core.models.folds import folds_of
from core.models.published import Margins
from core.models.trained import (
    MAX_SEED,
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

POOL_SIZE = 10_000
"""The unlabelled documents give the idf, which more of them do not improve."""
BACKGROUND_SIZE = 1000
BACKGROUND_WEIGHT = 0.25
"""Unlabelled documents count as weak negatives, so that the network knows the stream that nobody judged."""
SETTLING_SIZE = 1500
"""How many examples of each class EM sees. It bounds a job's time."""
RELEVANT_SEEDS = 0.5
"""Up to this share of the centres start at relevant examples, however rare those are."""
SCARCITY = 30
"""Divided by the number of relevant examples, this is added to the ridge: ten cannot fix 220 weights."""
MIN_TERMS = 10
"""These many stay, however high the variance threshold."""
VALIDATION_FOLDS = 4
MAX_TRIALS = 60


@dataclass(frozen=True)
class Params:
    """What an `rbf` job can be asked for. Either `search_` list replaces its single value with candidates."""

    centres: int = 220
    variance_threshold: float = 0.0
    """Terms whose unit log-TF-IDF weight varies less are dropped. Useful values lie from 1e-5 to 1e-3."""
    max_terms: int = 4000
    """Of the others, those with the highest variance stay."""
    search_centres: tuple[int, ...] = ()
    search_variance_thresholds: tuple[float, ...] = ()
    runs: int = 3
    """How often the search tries each candidate, with other starting centres and validation labels."""
    seed: int = 0

    def __post_init__(self) -> None:
        for name in "search_centres", "search_variance_thresholds":
            if not isinstance(values := getattr(self, name), list | tuple):
                raise ValueError(f"{name} is {values!r}; give a list of the values to try")
            object.__setattr__(self, name, tuple(values))
        for centres in self.centres, *self.search_centres:
            check_whole("centres", centres, 2, 500)
        for threshold in self.variance_threshold, *self.search_variance_thresholds:
            check_number("variance_threshold", threshold, 0, 0.25)
        check_whole("max_terms", self.max_terms, 10, 10_000)
        check_whole("runs", self.runs, 1, 10)
        check_whole("seed", self.seed, 0, MAX_SEED)
        trials = self.runs * max(len(self.search_centres), 1) * max(len(self.search_variance_thresholds), 1)
        if trials > MAX_TRIALS:
            raise ValueError(
                f"the search would train {trials} networks, and {MAX_TRIALS} is the most; "
                "shorten its lists or lower runs"
            )


@dataclass(frozen=True, eq=False)
class HiddenLayer(Trained):
    features: TermFeatures
    centres: Centres
    settlers: Ints
    """The sorted fingerprints of the documents that the centres settled among."""
    shares: Floats
    """How much of a centre each of those makes up. Unless that is taken out, it looks easy when held out."""
    measures: dict[str, float]

    def activations(self, counts: Rows) -> Floats:
        return self.centres.activations(self.features.matrix(counts))

    def regress(self, training: TrainingSet, background: Rows) -> tuple[Output, Floats]:
        """The output layer, and the held-out margins of the examples and then the background."""
        counts = Rows.join([training.documents.counts, background])
        documents, hashes = self.features.matrix(counts), fingerprints(counts)
        places = np.minimum(np.searchsorted(self.settlers, hashes), len(self.settlers) - 1)
        unseen = self.centres.activations_without(
            documents, self.shares[places] * (self.settlers[places] == hashes)
        )
        ridge = RIDGE + SCARCITY / training.weights[training.relevant].sum(initial=1)
        targets = np.pad(training.relevant, (0, len(background))).astype(np.float64)
        weights = np.append(training.weights, np.full(len(background), BACKGROUND_WEIGHT))
        output, held_out = fit_output(
            self.centres.activations(documents), targets[:, None], weights, ridge=float(ridge), unseen=unseen
        )
        return output, held_out[:, 0]

    def fit(self, space: Space, training: TrainingSet, goal: Goal) -> Rbf:
        training = training.ordered()
        output, held_out = self.regress(training, space.sample.counts.take(space.unjudged(training.keys)))
        blank = output(self.centres.activations(sparse.csr_array((1, len(self.features)))))
        decision = Margins(space, training, held_out, blank.item()).decision(goal)
        return Rbf(self, output, decision)

    def restore(self, arrays: Arrays) -> Rbf:
        return Rbf(self, Output(**part("output", arrays)), Decision.from_arrays(arrays))

    def to_arrays(self) -> Arrays:
        settlers: Arrays = {"settlers": self.settlers, "shares": self.shares}
        return (
            settlers
            | self.features.to_arrays()
            | self.centres.to_arrays()
            | measures_to_arrays(self.measures)
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            TermFeatures.from_arrays(arrays),
            Centres.from_arrays(arrays),
            arrays["settlers"],
            arrays["shares"],
            measures_from_arrays(arrays),
        )


@dataclass(frozen=True, eq=False)
class Rbf(Model):
    name = "rbf"

    hidden: HiddenLayer
    output: Output
    decision: Decision

    def margins(self, documents: Vectors) -> Floats:
        outputs = [self.output(self.hidden.activations(rows))[:, 0] for rows in documents.counts.slices(2000)]
        return np.concatenate([np.empty(0), *outputs])

    def to_arrays(self) -> Arrays:
        return nested("output", self.output.to_arrays()) | self.decision.to_arrays()


def train(training: TrainingSet, unlabelled: Rows, params: Params, progress: Progress) -> HiddenLayer:
    """Choose the terms and place the centres, after a search if `params` asks for one."""
    progress(0)
    training, pool = training.ordered(), draw_pool(unlabelled, training, POOL_SIZE, params.seed)
    features = TermFeatures.of(Rows.join([training.documents.counts, pool]))
    background = pool.take(np.arange(min(len(pool), BACKGROUND_SIZE)))
    found: dict[str, float] = {}
    searched = 0.9 if params.search_centres or params.search_variance_thresholds else 0.0
    if searched:
        params, found = _search(
            training, background, features, params, lambda done: progress(searched * done)
        )
    hidden = _place(
        training, background, features, params, lambda done: progress(searched + (1 - searched) * done)
    )
    progress(1)
    return replace(hidden, measures=hidden.measures | found)


def _place(
    training: TrainingSet, background: Rows, features: TermFeatures, params: Params, progress: Progress
) -> HiddenLayer:
    rng = np.random.default_rng(params.seed)
    relevant, irrelevant = (
        training.documents.counts.take(rng.permutation(np.flatnonzero(side))[:SETTLING_SIZE])
        for side in (training.relevant, ~training.relevant)
    )
    counts = Rows.join([relevant, irrelevant, background])
    features = features.select(_varying(features.matrix(counts), params))
    documents = features.matrix(counts)
    others = len(relevant) + rng.permutation(len(counts) - len(relevant))
    wanted = max(int(RELEVANT_SEEDS * params.centres), params.centres - len(others))
    seeds = np.append(np.arange(min(len(relevant), wanted)), others)[: params.centres]
    centres = place_centres(documents, documents[seeds], progress=progress).rounded()
    measures = {
        "centres": len(centres),
        "terms": len(features),
        "variance_threshold": params.variance_threshold,
    }
    settlers, rows = np.unique(fingerprints(counts), return_index=True)
    return HiddenLayer(features, centres, settlers, centres.shares_of(documents)[rows], measures)


def _varying(documents: sparse.csr_array, params: Params) -> Ints:
    spread = variances(documents)
    passing = int(np.count_nonzero((spread >= params.variance_threshold) & (spread > 0)))
    return highest(spread, min(max(passing, MIN_TERMS), params.max_terms))


def _search(
    training: TrainingSet, background: Rows, features: TermFeatures, params: Params, progress: Progress
) -> tuple[Params, dict[str, float]]:
    """The candidate that ranks held-out labels best. The paper chose on its test results; this does not."""
    grid = product(
        params.search_centres or [params.centres],
        params.search_variance_thresholds or [params.variance_threshold],
    )
    candidates = [replace(params, centres=count, variance_threshold=threshold) for count, threshold in grid]
    results = np.zeros((params.runs, len(candidates)))
    for run in range(params.runs):
        seed = (params.seed + run) % MAX_SEED
        held_out = folds_of(training, VALIDATION_FOLDS, seed) == 0
        rest, validation = training.take(np.flatnonzero(~held_out)), training.take(np.flatnonzero(held_out))
        if not (rest.relevant.any() and validation.relevant.any()):
            raise ValueError(
                f"a search needs at least {VALIDATION_FOLDS} relevant labels; add some, or train without one"
            )
        for number, candidate in enumerate(candidates):
            done = (run * len(candidates) + number) / results.size
            progress(done)
            hidden = _place(rest, background, features, replace(candidate, seed=seed), lambda _: None)
            output, _ = hidden.regress(rest, background)
            margins = output(hidden.activations(validation.documents.counts))[:, 0]
            results[run, number] = average_precision(validation.relevant, margins)
    best = int(results.mean(axis=0).argmax())
    return candidates[best], {
        "candidates": len(candidates),
        "validation_average_precision": float(results[:, best].mean()),
        "validation_deviation": float(results[:, best].std()),
    }
