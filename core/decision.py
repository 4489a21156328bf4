"""From a model's margins to scores and verdicts."""

from dataclasses import dataclass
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


@dataclass(frozen=True)
class Decision:
    """How a model's margin becomes a probability of relevance and a verdict."""

    slope: float
    intercept: float
    margin_threshold: float
    """The least margin that is delivered."""

    def scores(self, margins: Floats) -> Floats:
        probabilities: Floats = expit(self.slope * margins.astype(np.float64) + self.intercept)
        return probabilities

    @property
    def threshold(self) -> float:
        """The least score that is delivered."""
        return float(expit(self.slope * self.margin_threshold + self.intercept))

    def moved_to(self, margin_threshold: float) -> "Decision":
        """Another threshold, with the curve moved along so that the same score is delivered."""
        shift = margin_threshold - self.margin_threshold
        return Decision(self.slope, self.intercept - self.slope * shift, margin_threshold)

    def to_arrays(self) -> Arrays:
        return {"decision": np.array([self.slope, self.intercept, self.margin_threshold])}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*arrays["decision"].tolist())
