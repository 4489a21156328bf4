"""How many documents a day a stream brings, whatever backlog it began with."""

import numpy as np

from core.arrays import Floats

DAY = 86_400
HOUR = 3600
DAYS = 7
OUTLIER = 3
"""A day so many times busier or quieter than the usual one is an import, a holiday or part of a backlog."""
REACH_DAYS = 90
MAX_BACKLOG_DAYS = 14


def _by_day(times: Floats, counts: Floats, latest: float, days: int) -> Floats:
    """The counts of so many days up to the latest time. They end an hour late, so no daily batch is split."""
    ages = ((latest + HOUR - times) // DAY).astype(int)
    inside = (ages >= 0) & (ages < days)
    return np.bincount(ages[inside], counts[inside], days).astype(float)


def _typical(days: Floats, usual: float) -> float:
    return float(days[(days <= OUTLIER * usual) & (days >= usual / OUTLIER)].mean())


def _by_arrival(days: Floats) -> float:
    """From each day's count, latest first. The last day of a young stream is its first, with the backlog."""
    active = np.flatnonzero(days)[: DAYS + 1]
    counts = days[active[:-1] if len(active) > 1 else active]
    # The median gap is that of a weekly or a daily source, and not that of a weekend or a pause.
    gap = np.sort(np.diff(active))[(len(active) - 2) // 2] if len(active) > 1 else 1
    return _typical(counts, np.sort(counts)[len(counts) // 2]) / int(gap)


def daily_rate(arrived: Floats, dated: Floats, counts: Floats) -> float:
    """From the times of some documents, each of which stands for a count of arrivals.

    Once a whole day has passed, it goes by arrival. Until then, the latest dates stand in.

    >>> backlog, day = np.linspace(-200, 0, 400), np.linspace(0.01, 1, 300)
    >>> round(daily_rate(np.repeat([0.0, 60.0], [400, 300]), np.append(backlog, day) * DAY, np.ones(700)), -2)
    300.0
    """
    if not len(counts):
        return 0.0
    if arrived.max() - arrived.min() >= DAY - HOUR:
        return _by_arrival(_by_day(arrived, counts, float(arrived.max()), REACH_DAYS))
    # Not the very latest date, which may be a mistake.
    latest = float(np.quantile(dated, 0.99, weights=counts, method="inverted_cdf"))
    days = _by_day(dated, counts, latest, min(int((latest - dated.min()) // DAY) + 1, DAYS))
    largest_batch = np.bincount(np.unique(arrived, return_inverse=True)[1], counts).max()
    return max(_typical(days, float(days.max())), float(largest_batch) / MAX_BACKLOG_DAYS)
