"""When screening may stop.

The test is that of Callaghan and Müller-Hansen, "Statistical stopping criteria for automated screening in
systematic reviews" (2020), with a correction for being asked again and again.
"""

from collections.abc import Sequence
from math import log, sqrt

import numpy as np
from scipy.special import gammaln

from core.arrays import Floats, Ints

MAX_WINDOW_RATIO, MAX_YIELD = 9, 0.5
"""A window holds at most so many draws for each unscreened record, and includes at no more than this share of
the rate among all draws. Otherwise a ranking that is worse than chance would stop before its includes."""
MAX_INCLUDES_IN_WINDOW = 30
"""Longer windows are not tried, which bounds the time and can only raise the p-value."""


def _log_choose(n: Ints, k: Ints) -> Floats:
    is_possible = (k >= 0) & (k <= n)
    n, k = n * is_possible, k * is_possible
    return np.where(is_possible, gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1), -np.inf)


def _least_missing(included: int, recall: float) -> int:
    """How many includes must be unfound for the recall to be below its target."""
    return int(included / recall + 1e-9) + 1 - included


def uncorrected_p_value(draws: Sequence[bool], included: int, unscreened: int, recall: float) -> float:
    """How likely the last draws are to hold so few includes, if the recall is in fact below its target.

    `draws` are decisions in the order of screening. `included` also counts the includes that were no draws.

    >>> round(uncorrected_p_value([False] * 50, included=19, unscreened=50, recall=0.95), 3)
    0.247
    """
    missing = _least_missing(included, recall)
    if missing > unscreened:
        return 0.0
    usual = sum(draws) / max(len(draws), 1)
    draws = draws[-MAX_WINDOW_RATIO * unscreened :]
    # Of the windows that hold k includes, the longest has the least probability.
    sizes = np.append(np.flatnonzero(draws[::-1]), len(draws))[: MAX_INCLUDES_IN_WINDOW + 1, None]
    found, held = np.arange(len(sizes))[:, None], np.arange(len(sizes))
    relevant, others = missing + found, unscreened + sizes - missing - found
    logs = (
        _log_choose(relevant, held)
        + _log_choose(others, sizes - held)
        - _log_choose(unscreened + sizes, sizes)
    )
    have_dried_up = found[:, 0] <= MAX_YIELD * usual * sizes[:, 0]
    return min(float(np.exp(logs).sum(axis=1, where=held <= found)[have_dried_up].min()), 1.0)


def correction(included: int, recall: float, confidence: float) -> float:
    """Multiplies the p-value. The more includes could be missing, the more chances to stop too soon.

    It lies above what `python -m benchmarks.stopping` finds to be needed.
    """
    strictness = max(log(1 - confidence) / log(0.05), 1)
    return (0.4 + 1.7 * sqrt(_least_missing(included, recall))) * strictness
