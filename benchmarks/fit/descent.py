"""Fit one network by Adam with weight decay (Loshchilov and Hutter, 2019)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from core.arrays import Floats, Ints
from core.network import Network

BATCH, RATE = 128, 0.007
NOISE = 0.1
"""Added to the standardised inputs, so that the network cannot tell one stream by their exact values."""

Gradient = Callable[[Ints, Floats], Floats]
"""The gradient of the loss of some rows, by the network's outputs for them."""


class Schedule(NamedTuple):
    units: int
    decay: float
    steps: int
    runs: int = 1
    """From different seeds. Their mean is one network with all their hidden units."""


def _descend(
    inputs: Floats, start: Floats, gradient: Gradient, schedule: Schedule, seed: int
) -> list[Floats]:
    """The hidden and the output weights, for standardised inputs whose last column is 1."""
    rng, width = np.random.default_rng(seed), inputs.shape[1]
    hidden = rng.normal(0, 0.7 * width**-0.5, (width, schedule.units)).astype(np.float32)
    weights = [hidden, np.zeros((width + schedule.units, len(start)), np.float32)]
    weights[1][width - 1] = start
    means, squares = ([np.zeros_like(layer) for layer in weights] for _ in range(2))
    for step in range(1, schedule.steps + 1):
        rows = rng.integers(len(inputs), size=BATCH)
        given = inputs[rows]
        given[:, :-1] += NOISE * rng.standard_normal((BATCH, width - 1), np.float32)
        active = np.tanh(given @ weights[0])
        both = np.hstack([given, active])
        errors = (gradient(rows, both @ weights[1]) / BATCH).astype(np.float32)
        slopes = given.T @ (errors @ weights[1][width:].T * (1 - active**2)), both.T @ errors
        rate = RATE * min(step / 100, 1) * (1 - step / schedule.steps)
        for values, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            bias = values[width - 1].copy()
            values *= 1 - rate * schedule.decay
            values[width - 1] = bias
            values -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return weights


def fit_network(inputs: Floats, start: Floats, gradient: Gradient, schedule: Schedule) -> Network:
    """A network over the inputs as they are, whose outputs began at `start`."""
    low, high = np.quantile(inputs, [0.001, 0.999], axis=0)
    clipped = np.clip(inputs, low, high)
    mean, spread = clipped.mean(axis=0), np.maximum(clipped.std(axis=0), 1e-3)
    standard = np.column_stack([(clipped - mean) / spread, np.ones(len(inputs))]).astype(np.float32)
    found, width = (
        [_descend(standard, start, gradient, schedule, seed) for seed in range(schedule.runs)],
        standard.shape[1],
    )

    def unstandardised(layer: Floats) -> Floats:
        scaled = layer[:-1] / spread[:, None]
        return np.vstack([scaled, layer[-1] - mean @ scaled])

    linear = unstandardised(np.mean([output[:width] for _, output in found], axis=0))
    hidden = unstandardised(np.hstack([hidden for hidden, _ in found]))
    return Network(
        low, high, hidden, np.vstack([linear, *(output[width:] / schedule.runs for _, output in found)])
    )
