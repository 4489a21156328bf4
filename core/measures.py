"""How good some verdicts or a ranking are. `truth` says which documents are relevant."""

import numpy as np

from core.arrays import Flags, Floats, Ints


def precision(truth: Flags, delivered: Flags) -> float:
    """The share of the delivered documents that are relevant; 0 when none was delivered."""
    return float((truth & delivered).sum() / max(int(delivered.sum()), 1))


def recall(truth: Flags, delivered: Flags) -> float:
    """The share of the relevant documents that were delivered; 0 when none is relevant."""
    return precision(delivered, truth)


def f1(truth: Flags, delivered: Flags) -> float:
    """The harmonic mean of precision and recall."""
    return float(2 * (truth & delivered).sum() / max(int(truth.sum() + delivered.sum()), 1))


def t11su(truth: Flags, delivered: Flags) -> float:
    """The TREC 2002 filtering track's scaled utility: +2 a hit, -1 a false alarm. Silence scores a third."""
    utility = (2 * (truth & delivered).sum() - (~truth & delivered).sum()) / max(2 * int(truth.sum()), 1)
    return float((max(utility, -0.5) + 0.5) / 1.5)


def macro_f1(classes: Ints, predicted: Ints) -> float:
    """The mean of each true class's F1."""
    return float(np.mean([f1(classes == one, predicted == one) for one in np.unique(classes)]))


def average_precision(truth: Flags, scores: Floats) -> float:
    """The mean, over the relevant documents, of the precision among all that score at least as high."""
    relevant = np.sort(scores[truth])
    if not len(relevant):
        return 0.0
    hits = len(relevant) - np.searchsorted(relevant, relevant)
    return float(np.mean(hits / (len(scores) - np.searchsorted(np.sort(scores), relevant))))


def cohen_kappa(one: Flags, other: Flags) -> float | None:
    """Agreement beyond chance (Cohen, 1960). None where chance explains any agreement.

    >>> cohen_kappa(np.array([1, 1, 0, 0]), np.array([1, 0, 0, 0]))
    0.5
    """
    by_chance = one.mean() * other.mean() + (1 - one.mean()) * (1 - other.mean())
    return float(((one == other).mean() - by_chance) / (1 - by_chance)) if by_chance < 1 else None
