"""From margins to probabilities of relevance.

Labels alone cannot give them: at first there are three, and later they cover only what was delivered. So a
curve is first guessed from where the lessons and the stream lie, and the labels then correct it. The
constants were fitted together, for F1 and log loss, on the corpora of docs/quality.md: change them together.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from core.arrays import Floats, kernel, median
from core.models.base import Lessons, Origin

BEST_FEW = 3
BEST_SHARE = 0.5
"""A lone lesson held out has nothing to be found by: this share of the sample's best margins stands in."""
MIDPOINT = 0.66
"""Where the odds are even, as a share of the way from the usual margin to a relevant one."""
UNCONTESTED, UNCONTESTED_HALF_AT = 0.3, 20
"""Added to `MIDPOINT` as relevant labels pile up without an irrelevant one, or the profile drifts wide."""
SCATTER = 0.18
"""Relevant lessons that lie far apart lower the midpoint, by this share of their standard deviation."""
SMALL_SAMPLE, SMALL_SAMPLE_DISCOUNT = 300, 0.35
"""A space flatters the documents that it was built from, the more so the fewer they are."""
LEAST_MIDPOINT, FALSE_ALARMS = 0.025, 0.23
"""Shares of the model's span: one always added, and one in proportion to the lessons' near misses."""
UNPROVEN = 0.095
"""One more such share while no document of the stream is labelled relevant: it may have none on the topic."""
NEAR_MISS = 0.65
"""An irrelevant lesson is wholly a near miss from this share of the way to a relevant margin."""
WIDTH, LEAST_WIDTH = 0.085, 0.035
"""The margin that multiplies the odds by e: a share of the way to a relevant margin, plus one of the span."""
UNJUDGED_WEIGHT = 2.5
"""How many labels an unjudged document of the sample is worth in holding the curve to the guess."""
ANCHOR_WEIGHT = 4.5
"""The same for two made-up documents either side of the midpoint, which hold it when all is judged."""


class Span(NamedTuple):
    """A model's margin for a document without terms, and for the relevant lessons as they were taught."""

    blank: float
    taught: float


@dataclass(frozen=True)
class Curve:
    """A logistic curve over margins."""

    midpoint: float
    width: float

    def log_odds(self, margins: Floats) -> Floats:
        return (margins - self.midpoint) / self.width

    def probabilities(self, margins: Floats) -> Floats:
        probabilities: Floats = expit(self.log_odds(margins))
        return probabilities


def near_misses(likeness: Floats, weights: Floats) -> float:
    """Count irrelevant lessons that look relevant. Likeness is 0 for a usual document, 1 for a relevant."""
    return float(weights @ np.clip(likeness / NEAR_MISS, 0, 1) ** 2)


def guess(lessons: Lessons, held_out: Floats, unjudged: Floats, sample: Floats, span: Span | None) -> Curve:
    """The curve that profiles in a like state have had."""
    blank = span.blank if span else min(held_out.min(), sample.min(initial=np.inf))
    usual = median(np.append(sample, [blank] * BEST_FEW))
    found, weights = held_out[lessons.relevant] - usual, lessons.weights[lessons.relevant]
    count, mean = max(weights.sum(), 1), found @ weights / weights.sum()
    best = np.sort(unjudged)[-BEST_FEW:].mean() - usual if len(unjudged) else mean
    level = max(mean + (BEST_SHARE * best - mean) / count, 1e-6)
    whole = max(span.taught - blank, 1e-6) if span else level

    misses = near_misses((held_out[~lessons.relevant] - usual) / level, lessons.weights[~lessons.relevant])
    share = MIDPOINT + UNCONTESTED * (1 - _trust(lessons)) * count / (count + UNCONTESTED_HALF_AT)
    share *= 1 - SMALL_SAMPLE_DISCOUNT * SMALL_SAMPLE / (SMALL_SAMPLE + len(sample))
    midpoint = share * level - SCATTER * np.sqrt((found - mean) ** 2 @ weights / weights.sum())
    midpoint += whole * (LEAST_MIDPOINT + FALSE_ALARMS * (misses + 1) / (misses + count + 2))
    if not (lessons.origins[lessons.relevant] == Origin.LABEL).any():
        midpoint += whole * UNPROVEN / count
    return Curve(float(usual + midpoint), float(WIDTH * level + LEAST_WIDTH * whole))


def corrected(curve: Curve, lessons: Lessons, held_out: Floats, unjudged: Floats) -> Curve:
    """Logistic regression on the lessons, and on the unjudged documents labelled with the guessed curve."""
    guessed = np.append(curve.log_odds(unjudged), [-2, 2])
    weights = [
        _trust(lessons) * lessons.weights,
        np.full(len(unjudged), UNJUDGED_WEIGHT),
        np.full(2, ANCHOR_WEIGHT),
    ]
    slope, intercept = _logistic_regression(
        np.concatenate([curve.log_odds(held_out), guessed]),
        np.concatenate([lessons.relevant, expit(guessed)]),
        np.concatenate(weights),
    )
    return Curve(curve.midpoint - intercept * curve.width / slope, curve.width / slope)


def _trust(lessons: Lessons) -> float:
    """Relevant labels say nothing of the odds until there are irrelevant ones to set against them."""
    irrelevant = float(lessons.weights[~lessons.relevant].sum())
    return irrelevant / (irrelevant + 1)


@kernel
def _logistic_regression(inputs: Floats, targets: Floats, weights: Floats) -> tuple[float, float]:
    """Newton's method from the identity, in steps short enough to keep the slope positive."""
    slope, intercept = 1.0, 0.0
    for _ in range(6):
        by_slope = by_intercept = mixed = 0.0
        slope_curvature = intercept_curvature = 1e-9
        for at, value in enumerate(inputs):
            probability = 1 / (1 + np.exp(min(-slope * value - intercept, 50.0)))
            error = weights[at] * (targets[at] - probability)
            curvature = weights[at] * probability * (1 - probability)
            by_slope += error * value
            by_intercept += error
            slope_curvature += curvature * value * value
            mixed += curvature * value
            intercept_curvature += curvature
        determinant = slope_curvature * intercept_curvature - mixed * mixed
        slope_step = (intercept_curvature * by_slope - mixed * by_intercept) / determinant
        intercept_step = (slope_curvature * by_intercept - mixed * by_slope) / determinant
        excess = max(1.0, 2 * abs(slope_step) / slope, abs(intercept_step) / 2)
        slope, intercept = slope + slope_step / excess, intercept + intercept_step / excess
    return slope, intercept
