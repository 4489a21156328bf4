"""Simulate screening with the stopping test asked after every paper, and count how often it stops too soon.

uv run python -m benchmarks.stopping
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from benchmarks.tables import header, row
from core.arrays import Flags, Floats
from core.stopping import correction, uncorrected_p_value

RECALL, ALPHA = 0.95, 0.05
SIZES = [(1000, 21), (2000, 101), (4000, 401)]
"""Records and includes. At these counts the least shortfall in recall is only just under its target."""

Ranking = Callable[[Flags, np.random.Generator], Floats]
RANKINGS: dict[str, Ranking] = {
    "random": lambda truth, rng: rng.normal(size=len(truth)),
    "weak": lambda truth, rng: rng.normal(0.3 * truth),
    "blind to a fifth": lambda truth, rng: rng.normal(9 * truth * (rng.random(len(truth)) < 0.8)),
    "blind to a tenth": lambda truth, rng: rng.normal(9 * truth * (rng.random(len(truth)) < 0.9)),
    "reversed": lambda truth, rng: rng.normal(-1.0 * truth),
}
OUTSIDE_THE_ASSUMPTION: dict[str, Ranking] = {
    "buries a tenth": lambda truth, rng: rng.normal(np.where(rng.random(len(truth)) < 0.9, 3, -3) * truth),
}


def _least_p_values(draws: Flags) -> Floats:
    """Uncorrected and corrected, over the moments at which recall is below its target.

    Each is lowest just before an include, and far from stopping until the last few dozen.
    """
    places = np.flatnonzero(draws)[: int(np.ceil(RECALL * draws.sum() - 1e-9))]
    found = [
        (
            p := uncorrected_p_value(draws[:place], included, len(draws) - place, RECALL),
            p * correction(included, RECALL, 1 - ALPHA),
        )
        for included, place in list(enumerate(places.tolist()))[-30:]
    ]
    return np.min(found, axis=0)


def least_p_values(ranking: Ranking, records: int, includes: int, runs: int, seed: int) -> Floats:
    truth, rng = np.arange(records) < includes, np.random.default_rng(seed)
    return np.array([_least_p_values(truth[np.argsort(-ranking(truth, rng))]) for _ in range(runs)])


def main() -> None:
    header("Ranking", "Records", "Includes", "Correction needed", "Stops too soon, uncorrected", "Corrected")
    for (name, ranking), size in product((RANKINGS | OUTSIDE_THE_ASSUMPTION).items(), SIZES):
        found = least_p_values(ranking, *size, runs=400, seed=1)
        needed = ALPHA / max(np.quantile(found[:, 0], ALPHA), 1e-3)
        row(name, *size, f"{needed:.1f}", *map("{:.1%}".format, (found < ALPHA).mean(axis=0)))


if __name__ == "__main__":
    main()
