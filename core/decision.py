"""From a model's margins to scores and verdicts."""

from dataclasses import astuple, dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy.special import expit

from core.arrays import Arrays, Flags, Floats


@dataclass(frozen=True)
class Goal:
    """What a profile's threshold aims at."""

    kind: Literal["balanced", "precision", "recall", "per_day"] = "balanced"
    target: float = 0.0
    eligible: Flags | None = None
    """Which documents of the space's sample pass the profile's rules. By default, all."""


def probabilities(
    margins: Floats, slope: Floats | float, intercept: Floats | float, flattening: Floats | float
) -> Floats:
    """A logistic curve (Platt, 1999) that loses a share of its slope, `flattening`, above even odds."""
    linear = slope * margins.astype(np.float64) + intercept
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

    def scores(self, margins: Floats) -> Floats:
        return probabilities(margins, self.slope, self.intercept, self.flattening)

    @property
    def threshold(self) -> float:
        """The least score that is delivered."""
        return float(self.scores(np.array([self.margin_threshold]))[0])

    def moved_to(self, margin_threshold: float) -> Decision:
        """Another threshold, with the curve moved along so that the same score is delivered."""
        shift = margin_threshold - self.margin_threshold
        return replace(self, intercept=self.intercept - self.slope * shift, margin_threshold=margin_threshold)

    def to_arrays(self) -> Arrays:
        return {"decision": np.array(astuple(self))}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*arrays["decision"].tolist())
