"""How a profile has done, from labels on decisions that it made before they came."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

RECENT = 20
"""How many of the latest labels stand for the present."""
MAX_POINTS = 40
MIN_AUDITS = 30
"""With fewer randomly drawn documents than this, an estimate of recall says next to nothing."""

_Z = 1.96


class Estimate(NamedTuple):
    """A share, within its 95% interval."""

    value: float
    low: float
    high: float


def wilson(share: float, trials: int) -> Estimate:
    """Wilson's score interval, which holds with few trials and at 0 or 1.

    >>> [round(bound, 2) for bound in wilson(0.8, 10)]
    [0.8, 0.49, 0.94]
    """
    centre = share + _Z**2 / (2 * trials)
    spread = _Z * sqrt(share * (1 - share) / trials + _Z**2 / (4 * trials**2))
    scale = 1 + _Z**2 / trials
    return Estimate(share, max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale))


def precision(labels: Sequence[bool]) -> Estimate:
    """The share of one or more judged deliveries that were relevant."""
    # River takes seconds to import, and only stats need it.
    from river.metrics import Precision

    metric = Precision()
    for relevant in (True, False):
        metric.update(relevant, True, w=labels.count(relevant))
    return wilson(metric.get(), len(labels))


def precision_over_time(labels: Sequence[bool]) -> list[tuple[slice, Estimate]]:
    """Precision in consecutive stretches of at least ten labels, or in one if there are fewer."""
    points = min(MAX_POINTS, max(1, len(labels) // 10), len(labels))
    stretches = [slice(len(labels) * at // points, len(labels) * (at + 1) // points) for at in range(points)]
    return [(stretch, precision(labels[stretch])) for stretch in stretches]


def is_declining(labels: Sequence[bool]) -> bool:
    """Whether the latest deliveries are worse than those before by more than chance explains."""
    before, recent = labels[:-RECENT], labels[-RECENT:]
    return len(before) >= RECENT // 2 and precision(recent).high < precision(before).low


def has_drifted(labels: Sequence[bool]) -> bool:
    """Whether ADWIN (Bifet and Gavaldà, 2007) finds a fall in precision that still lasts."""
    if len(labels) < RECENT:
        return False
    from river.drift import ADWIN

    # People give tens of labels, not the thousands that ADWIN's defaults expect.
    detector, best_before = ADWIN(delta=0.05, clock=4), 0.0
    for relevant in labels:
        before = detector.estimation
        detector.update(relevant)
        if detector.drift_detected:
            best_before = max(best_before, before)
    return best_before > 0 and precision(labels[-RECENT:]).high < best_before


def recall(
    deliveries: Sequence[bool],
    unjudged_deliveries: int,
    known_misses: int,
    audits: Sequence[bool],
    unread: int,
) -> Estimate | None:
    """Recall, where a random sample of what was held back stands for the `unread` rest.

    None when nothing relevant has turned up on either side.
    """
    hit_rate, miss_rate = precision(deliveries), wilson(sum(audits) / len(audits), len(audits))

    def at(hit: float, miss: float) -> float:
        hits = sum(deliveries) + hit * unjudged_deliveries
        return hits / max(hits + known_misses + miss * unread, 1e-9)

    if not (any(deliveries) or known_misses):
        return None
    return Estimate(
        at(hit_rate.value, miss_rate.value),
        at(hit_rate.low, miss_rate.high),
        at(hit_rate.high, miss_rate.low),
    )
