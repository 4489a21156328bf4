"""The small regression network that the calibrator's numbers form."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from core.arrays import Floats


@dataclass(frozen=True)
class Network:
    """One tanh layer beside a linear one. Inputs are clipped to the range that the fit has seen."""

    low: Floats
    high: Floats
    hidden: Floats
    """One row an input, and a last one for the bias."""
    output: Floats
    """One row an input, one for the bias, and then one for each hidden unit."""

    def __call__(self, inputs: Floats) -> Floats:
        clipped = np.append(np.minimum(np.maximum(inputs, self.low), self.high), 1)
        outputs: Floats = np.append(clipped, np.tanh(clipped @ self.hidden)) @ self.output
        return outputs

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(**{name: np.array(values) for name, values in data.items()})
