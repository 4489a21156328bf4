"""Cut examples into folds, the same way whatever their order."""

import numpy as np

from core.arrays import Ints
from core.training_set import Origin, TrainingSet

NEVER_HELD_OUT = -1


def folds_of(training: TrainingSet, count: int, seed: int = 0) -> Ints:
    """Each example's fold. Both classes are spread evenly, and copies of a document stay together.

    Descriptions and implicit feedback are nobody's judgement of a document, so they only ever teach.
    """
    judged = np.isin(training.origins, [Origin.LABEL, Origin.EXAMPLE])
    keys, copies = np.unique(training.keys[judged], return_inverse=True)
    relevant = np.bincount(copies, training.relevant[judged], len(keys)) > 0
    order = np.lexsort([np.random.default_rng(seed).random(len(keys)), relevant])
    folds = np.full(len(training), NEVER_HELD_OUT)
    folds[judged] = np.argsort(order)[copies] % count
    return folds
