"""From component scores to probabilities of relevance, by networks fitted on replayed episodes.

Labels alone cannot calibrate a profile: at first there are none, and later they cover only what was
delivered. So the calibrator predicts the curve from what profiles in a like state went on to find.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from scipy.special import expit

from core.arrays import Floats
from core.decision import Decision
from core.evidence import Evidence
from core.hyperparameters import fitted_data
from core.network import Network


def softplus(values: Floats) -> Floats:
    positive: Floats = np.logaddexp(0, values).astype(np.float32)
    return positive


@dataclass(frozen=True, eq=False)
class Calibrator:
    """Three networks, each from a profile's statistics to a few numbers."""

    blending: Network
    """Gives each component's weight in the margin, through a softplus so that none counts against itself."""
    curve: Network
    """Gives the margin at even odds, above the sample's median, and the logarithm of the slope. A third
    output, where there is one, is the logit of the flattening."""
    threshold: Network
    """Gives the log odds, before flattening, from which delivery has the highest F-measure."""

    def blend(self, evidence: Evidence) -> Floats:
        return softplus(self.blending(evidence.component_statistics))

    def decide(self, evidence: Evidence, blend: Floats) -> Decision:
        """For margins that are the blended components."""
        statistics = evidence.margin_statistics(blend)
        midpoint, log_slope, *flattening = self.curve(statistics).tolist()
        slope, midpoint = float(np.exp(log_slope)), midpoint + evidence.margins(blend)[2]
        margin_threshold = midpoint + self.threshold(statistics).item() / slope
        return Decision(slope, -slope * midpoint, margin_threshold, *expit(flattening).tolist())

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(**{name: Network.from_json(network) for name, network in data.items()})


@cache
def shipped(name: str) -> Calibrator:
    """The calibrator of the `adaptive` model, or of the `published` ones."""
    return Calibrator.from_json(fitted_data(f"{name}_calibrator"))
