"""Fit a calibrator's three networks to snapshots."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from benchmarks.fit.descent import Schedule, fit_network
from benchmarks.fit.snapshots import Snapshot
from core.arrays import Floats, Ints
from core.calibration import Calibrator, softplus
from core.decision import probabilities
from core.evidence import Evidence
from core.network import Network
from core.training_set import Origin

RARE = 0.004
"""Added to a topic's prevalence wherever that divides, so that an absent interest has a finite weight."""
FEW_LABELS, MANY_LABELS = 5, 100


class TrainingSettings(NamedTuple):
    """How one calibrator is fitted."""

    blending: Schedule
    curve: Schedule
    threshold: Schedule
    softness: float
    """The width, in log odds, of the smooth step that stands for the threshold."""
    f_offset: float
    """The threshold maximises ln(F + this). A silent profile gets no labels, so a low F weighs most."""
    recall_weight: float = 1
    """Beta squared in that F-measure. Above 1, since a delivery also brings a label."""
    flattens: bool = False
    """Whether the curve has a third output, for `Decision.flattening`."""
    oversamples: bool = False


# Larger networks, or less decay, fit the corpora better and a corpus that is left out worse.
ADAPTIVE = TrainingSettings(
    blending=Schedule(units=24, decay=0.08, steps=10000),
    curve=Schedule(units=32, decay=0.06, steps=10000, runs=3),
    threshold=Schedule(units=24, decay=0.08, steps=10000, runs=4),
    softness=0.2,
    f_offset=0.1,
    recall_weight=1.1,
    flattens=True,
    oversamples=True,
)
PUBLISHED = TrainingSettings(
    blending=Schedule(units=24, decay=0.08, steps=5000),
    curve=Schedule(units=16, decay=0.12, steps=7500, runs=3),
    threshold=Schedule(units=8, decay=0.3, steps=3500, runs=2),
    softness=0.18,
    f_offset=0.2,
)
"""Smaller, since the published models have a twentieth of the snapshots."""


def _repeats(snapshot: Snapshot) -> int:
    """Episodes pass quickly through the states that real profiles stay in: hardly any labels, and many."""
    labels = (snapshot.evidence.origins == Origin.LABEL).sum()
    if snapshot.start in ("description", "name") and labels <= FEW_LABELS:
        return 2 if labels else 3
    if snapshot.start == "absent" and not labels:
        return 2
    return 3 if labels >= MANY_LABELS else 1


class Trainer:
    """Snapshots as arrays, with a row for each. `kept` is 0 for the components to do without."""

    def __init__(self, snapshots: Sequence[Snapshot], kept: Floats | float = 1) -> None:
        self._snapshots, self._kept = snapshots, kept
        self.scores = np.array([snapshot.scores for snapshot in snapshots], np.float32) * kept
        self.relevant = np.array([snapshot.relevant for snapshot in snapshots], np.float32)
        self.shares = np.array([snapshot.weights for snapshot in snapshots], np.float32)
        self.prevalence = (self.shares * self.relevant).sum(axis=1, keepdims=True)
        self.components = np.array([self._evidence(snapshot).component_statistics for snapshot in snapshots])

    def _evidence(self, snapshot: Snapshot) -> Evidence:
        scores = {name: getattr(snapshot.evidence, name) for name in ("sample", "labelled", "fitted")}
        return replace(
            snapshot.evidence, **{name: s.astype(np.float32) * self._kept for name, s in scores.items()}
        )

    def blending(self, used: Ints, schedule: Schedule) -> Network:
        """By log loss under the best intercept for each snapshot, so that only the ranking counts."""
        weights, used = self.shares / (self.prevalence + RARE), used[self.prevalence[used, 0] > 0]

        def gradient(rows: Ints, outputs: Floats) -> Floats:
            scores, relevant, weight = (each[used[rows]] for each in (self.scores, self.relevant, weights))
            margins, total = (
                (scores @ softplus(outputs)[:, :, None])[:, :, 0],
                (weight * relevant).sum(axis=1),
            )
            # By bisection, since Newton's method fails where the classes lie far apart.
            step = np.abs(margins).max(axis=1, keepdims=True) + 8
            for _ in range(13):
                step /= 2
                margins -= step * np.sign((weight * expit(margins)).sum(axis=1) - total)[:, None]
            errors = weight * (expit(margins) - relevant)
            # The last term holds the weights of components that a kind of profile never has.
            return (errors[:, None, :] @ scores)[:, 0] * expit(outputs) + 1e-5 * outputs

        return fit_network(self.components[used], np.full(self.scores.shape[2], 2), gradient, schedule)

    def blended(self, blending: Network) -> tuple[Floats, Floats]:
        """Each snapshot's margin statistics, and the margins of its tested documents."""
        statistics, margins = [], []
        for snapshot, components, scores in zip(self._snapshots, self.components, self.scores, strict=True):
            evidence, blend = self._evidence(snapshot), softplus(blending(components))
            statistics.append(evidence.margin_statistics(blend))
            margins.append(scores @ blend - evidence.margins(blend)[2])
        return np.array(statistics), np.array(margins)

    def curve(self, used: Ints, statistics: Floats, margins: Floats, how: TrainingSettings) -> Network:
        """By plain log loss, so that a score is a probability."""
        start = np.array([6, -0.3, 0] if how.flattens else [6, -0.3])

        def gradient(rows: Ints, outputs: Floats) -> Floats:
            rows, slopes = used[rows], np.exp(np.clip(outputs[:, 1:2], -4, 4))
            linear = slopes * (margins[rows] - outputs[:, :1])
            flattening = expit(outputs[:, 2:]) if how.flattens else 0
            errors = self.shares[rows] * (probabilities(linear, 1, 0, flattening) - self.relevant[rows])
            by_linear = errors * (1 - flattening * expit(linear))
            by_flattening = -errors * softplus(linear) * flattening * (1 - flattening)
            by_output = -by_linear * slopes, by_linear * linear, by_flattening
            return np.column_stack([each.sum(axis=1) for each in by_output[: len(start)]])

        return fit_network(statistics[used], start, gradient, how.curve)

    def threshold(self, used: Ints, statistics: Floats, log_odds: Floats, how: TrainingSettings) -> Network:
        """By a smooth F-measure, in which silence is perfect for an absent interest."""

        def gradient(rows: Ints, outputs: Floats) -> Floats:
            shares, relevant, prevalence = (
                each[used[rows]] for each in (self.shares, self.relevant, self.prevalence)
            )
            passed, absent = expit((log_odds[used[rows]] - outputs) / how.softness), RARE * (prevalence == 0)
            whole = (shares * passed).sum(axis=1, keepdims=True) + how.recall_weight * prevalence + absent
            gains = (1 + how.recall_weight) * relevant
            f = ((shares * passed * gains).sum(axis=1, keepdims=True) + absent) / whole
            slopes = shares * (gains - f) / whole * passed * (1 - passed)
            return slopes.sum(axis=1, keepdims=True) / (f + how.f_offset)

        return fit_network(statistics[used], np.array([-0.7]), gradient, how.threshold)

    def calibrator(self, used: Ints, how: TrainingSettings = ADAPTIVE) -> tuple[Calibrator, Floats, Floats]:
        """Fitted on some snapshots; and for all of them the tested documents' log odds, and the threshold."""
        if how.oversamples:
            used = np.repeat(used, [_repeats(self._snapshots[row]) for row in used])
        blending = self.blending(used, how.blending)
        statistics, margins = self.blended(blending)
        curve = self.curve(used, statistics, margins, how)
        outputs = np.array([curve(row) for row in statistics])
        log_odds = np.exp(outputs[:, 1:2]) * (margins - outputs[:, :1])
        threshold = self.threshold(used, statistics, log_odds, how)
        return (
            Calibrator(blending, curve, threshold),
            log_odds,
            np.array([threshold(row) for row in statistics]),
        )
