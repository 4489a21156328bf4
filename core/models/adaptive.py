"""The default model: a relevant vector minus an irrelevant one, blended and calibrated by fitted networks."""

import threading
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from core.arrays import Floats, Ints
from core.calibration import Calibrator, shipped
from core.decision import Decision, Goal
from core.evidence import Evidence
from core.hyperparameters import FITTED, RankingSettings
from core.linear import Linear
from core.models import guards
from core.models.components import Components
from core.models.facts import facts
from core.models.feature_scales import shortness
from core.models.ranking import fit_ranking
from core.space import Space
from core.thresholds import aimed
from core.training_set import Origin, TrainingSet

MIN_FEATURES, FEATURES_PER_EXAMPLE, MAX_FEATURES = 1000, 10, 4000
"""How many sparse weights a model keeps. They bound its memory and the scorer's time."""
CACHED_MODELS = 64
_cached: WeakKeyDictionary[Space, LRUCache[object, tuple[Linear, int]]] = WeakKeyDictionary()
_caching = threading.Lock()


class Fit:
    """A profile's components and the evidence about them, which a calibrator turns into a model."""

    def __init__(
        self, space: Space, training: TrainingSet, settings: RankingSettings = FITTED.ranking
    ) -> None:
        self._training, self._settings = training, settings
        self._space, self._ranking = space, fit_ranking(space, training, settings)
        self.components = found = Components(space, training, self._ranking, settings)
        relevant = training.weights * training.relevant
        self._whole = Evidence(
            found.sample,
            found.held_out,
            relevant @ found.fitted / relevant.sum(),
            training.relevant,
            training.weights,
            training.origins,
            space.sample_rows(training.keys),
            facts(space, training, self._ranking, found, settings),
        )
        self.evidence = self._whole.within(self._ranking.reference)

    def model(self, calibrator: Calibrator, goal: Goal) -> Linear:
        weights = calibrator.blend(self.evidence)
        size, short = len(self._space.sample), shortness(self._space, self._training, self._settings)
        decision = guards.exploring(calibrator.decide(self.evidence, weights), self._training, size, short)
        model = guards.excluding(self._pruned(weights, decision), float(self.evidence.fitted @ weights))
        decision = guards.bounded(model, self._training, size)
        decision = self._with_delivery_floor(decision, model, weights, calibrator)
        whole = self._whole
        decision = decision.with_tail_from(whole.labelled @ weights, whole.relevant, whole.weights)
        return replace(model, decision=aimed(decision, whole, weights, goal, self._space.per_day))

    def _with_delivery_floor(
        self, decision: Decision, model: Linear, weights: Floats, calibrator: Calibrator
    ) -> Decision:
        space, training = self._space, self._training
        written = np.isin(training.origins, (Origin.DESCRIPTION, Origin.EXAMPLE))
        if not len(space.sample) or written.all() or not (written & training.relevant).any():
            return decision
        alone = _fitted_alone(space, training.take(np.flatnonzero(written)), self._settings, calibrator)
        irrelevant = training.take(np.flatnonzero((training.origins == Origin.LABEL) & ~training.relevant))
        # The held-out margins stand for later documents, and the model's own for those already in the inbox.
        margins = np.stack([self._whole.sample @ weights, model.margins(space.sample)])
        return guards.with_delivery_floor(decision, margins, *alone, irrelevant)

    def _pruned(self, weights: Floats, decision: Decision) -> Linear:
        relevant, irrelevant, coverage_weights = self.components.blend(weights)
        features, means = self._ranking.features, self._space.sample_features.means
        net = (relevant - irrelevant)[: len(features)]
        lengths = np.diff(self._ranking.labelled.starts)
        count = max(
            MIN_FEATURES + FEATURES_PER_EXAMPLE * len(lengths), lengths[self._training.relevant].min()
        )
        kept = _heaviest(features, net, min(count, MAX_FEATURES))
        # What the dropped weights add to the usual document becomes the bias.
        net[kept] = 0
        columns = np.concatenate([kept, np.arange(len(features), len(relevant))])
        vectors = features[kept], relevant[columns], irrelevant[columns], float(net[: len(means)] @ means)
        return Linear(*vectors, self.components.coverage, coverage_weights, decision)


def _fitted_alone(
    space: Space, written: TrainingSet, settings: RankingSettings, calibrator: Calibrator
) -> tuple[Linear, int]:
    """The model of a description and examples without any label, and how much of the sample it delivers."""
    key = (
        settings,
        calibrator,
        *(each.tobytes() for each in (written.keys, written.origins, written.relevant)),
    )
    with _caching:
        cached = _cached.setdefault(space, LRUCache(CACHED_MODELS))
        if found := cached.get(key):
            return found
    model = Fit(space, written, settings).model(calibrator, Goal())
    found = model, int(model.accepts(space.sample).sum())
    with _caching:
        cached[key] = found
    return found


def fit(space: Space, training: TrainingSet, goal: Goal) -> Linear:
    """Fit a profile's model to a training set with at least one relevant example."""
    return Fit(space, training).model(shipped("adaptive"), goal)


def _heaviest(features: Ints, weights: Floats, count: int) -> Ints:
    """The columns of the weights that matter most, in order of feature."""
    columns = np.flatnonzero(weights != 0)
    if len(columns) > count:
        # The feature itself breaks ties, as its column depends on the order of the training set.
        sizes = np.abs(weights[columns]).view(np.int32).astype(np.int64) << 32 | features[columns]
        columns = columns[np.argpartition(-sizes, count)[:count]]
    return columns[np.argsort(features[columns])]
