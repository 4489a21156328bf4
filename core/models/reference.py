"""The part of the stream that a profile is compared with.

Among documents of another field, everything in the profile's own field would look relevant. So the periods
in which the usual document was far less like the relevant examples are left out.
"""

from itertools import pairwise

import numpy as np

from core.arrays import Flags
from core.hyperparameters import HAND_SET
from core.space import Space
from core.training_set import TrainingSet

PERIODS = 8
MIN_PERIOD_SIZE = 30


def _period_ends(size: int) -> list[int]:
    """Equal periods, with the first one halved again and again: a young stream is the easiest to swamp."""
    ends = [size * number // PERIODS for number in range(1, PERIODS + 1)]
    while ends[0] >= 2 * MIN_PERIOD_SIZE:
        ends.insert(0, ends[0] // 2)
    return ends


def reference_rows(space: Space, training: TrainingSet) -> Flags:
    """Which documents of the sample count. Medians ignore how common the topic itself was in a period."""
    rows = np.ones(len(space.sample), bool)
    if len(rows) < PERIODS * MIN_PERIOD_SIZE:
        return rows
    centroid = (training.weights * training.relevant).astype(np.float32) @ training.documents.dense
    similarities, ends = (space.sample.dense @ centroid)[space.sample_by_arrival], _period_ends(len(rows))
    periods = [np.sort(similarities[start:end]) for start, end in pairwise([0, *ends])]
    # A sixth of a normal distribution lies over one deviation below its median.
    lows, medians = np.array([(period[len(period) // 6], period[len(period) // 2]) for period in periods]).T
    best = medians.argmax()
    kept = medians >= medians[best] - HAND_SET.period_distance * (medians[best] - lows[best])
    rows[space.sample_by_arrival] = np.repeat(kept, np.diff([0, *ends]))
    return rows
