"""From a model's margins to scores and verdicts."""

from dataclasses import astuple, dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy.special import expit

from core.arrays import Arrays, Flags, Floats
from core.hyperparameters import HAND_SET


@dataclass(frozen=True)
class Goal:
    """What a profile's threshold aims at."""

    kind: Literal["balanced", "precision", "recall", "per_day"] = "balanced"
    target: float = 0.0
    eligible: Flags | None = None
    """Which documents of the space's sample pass the profile's rules. By default, all."""


def probabilities(
    margins: Floats,
    slope: Floats | float,
    intercept: Floats | float,
    flattening: Floats | float,
    tail_drop: Floats | float = 0.0,
) -> Floats:
    """A logistic curve (Platt, 1999) that loses a share of its slope, `flattening`, above even odds."""
    linear = slope * margins.astype(np.float64) + intercept
    linear -= tail_drop * np.clip(HAND_SET.tail_log_odds + 1 - linear, 0, 1)
    scores: Floats = expit(linear - flattening * np.logaddexp(0, linear))
    return scores


@dataclass(frozen=True)
class Decision:
    """How a model's margin becomes a probability of relevance and a verdict."""

    slope: float
    intercept: float
    margin_threshold: float
    """The least margin that is delivered."""
    flattening: float = 0.0
    """From 0 to below 1. A high margin rules out chance, but not that the profile has the wrong topic."""
    tail_drop: float = 0.0
    """How far the log odds of the lowest scores are lowered, by what the labels there have shown."""

    def scores(self, margins: Floats) -> Floats:
        return probabilities(margins, self.slope, self.intercept, self.flattening, self.tail_drop)

    @property
    def threshold(self) -> float:
        """The least score that is delivered."""
        return float(self.scores(np.array([self.margin_threshold]))[0])

    def moved_to(self, margin_threshold: float) -> Decision:
        """Another threshold, with the curve moved along so that the same score is delivered."""
        shift = margin_threshold - self.margin_threshold
        return replace(self, intercept=self.intercept - self.slope * shift, margin_threshold=margin_threshold)

    def with_tail_from(self, margins: Floats, relevant: Flags, weights: Floats) -> Decision:
        """Lower the lowest scores where held-out labels show fewer relevant documents than they predict.

        The calibrator learned mostly from labels on deliveries, and makes too little of these.
        The rate has a gamma prior with Jeffreys's shape of a half.
        """
        in_tail = weights * (self.slope * margins + self.intercept < HAND_SET.tail_log_odds + 1)
        expected, found = in_tail @ self.scores(margins), in_tail @ relevant
        return replace(self, tail_drop=max(float(np.log((expected + 0.5) / (found + 0.5))), 0))

    def to_arrays(self) -> Arrays:
        return {"decision": np.array(astuple(self))}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*arrays["decision"].tolist())
