"""Self-training by aggregation pheromone: each class is a colony, and each document an ant.

Du, Ji, Wu and Wu, "Semi-supervised Text Classification Algorithm Based on Ant Colony Aggregation Pheromone"
(2014), after Halder, Ghosh and Ghosh, "Aggregation pheromone metaphor for semi-supervised classification"
(2013). The papers' equations were not available: docs/methods.md says which formulas are reconstructions.
Documents are rows of length one, or zero, without negative entries.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from core.arrays import Floats, Ints, kernel

UNASSIGNED = -1
BLOCK = 2**17
"""How many cosines exist at a time. They fit a processor's cache."""


@kernel
def _cosines(
    starts: Ints, columns: Ints, values: Floats, term_starts: Ints, ants: Ints, loads: Floats, count: int
) -> Floats:
    cosines = np.zeros((len(starts) - 1, count), np.float32)
    for row in range(len(starts) - 1):
        total = cosines[row]
        for at in range(starts[row], starts[row + 1]):
            first, stop, value = term_starts[columns[at]], term_starts[columns[at] + 1], values[at]
            for posting in range(np.uint64(first), np.uint64(stop)):
                total[np.uint32(ants[posting])] += value * loads[posting]
    return cosines


def deposits(documents: sparse.csr_array, ants: sparse.csc_array, weights: Floats, spread: float) -> Floats:
    """The pheromone at each document: the sum over the ants of weight · cos · exp(-‖x - y‖² / 2δ²).

    `weights` has a row for each ant, and may have a column for each colony. `spread` is δ.
    """
    count = ants.shape[0]
    sums = np.zeros((documents.shape[0], *weights.shape[1:]))
    step, weights = max(BLOCK // max(count, 1), 1), weights.astype(np.float32, copy=False)
    for first in range(0, len(sums), step):
        block = documents.indptr[first : first + step + 1], documents.indices, documents.data
        cosines = _cosines(*block, ants.indptr, ants.indices, ants.data, count)
        # Between unit vectors, ‖x - y‖² = 2 - 2 cos.
        sums[first : first + step] = (cosines * np.exp((cosines - 1) / spread**2)) @ weights
    return sums


@dataclass(frozen=True, kw_only=True)
class JoiningRules:
    """How unlabelled ants choose a colony. The numbers are the published ones."""

    spread: float = 1.0
    evaporation: float = 0.3
    """ρ: the share of the pheromone that is lost between generations."""
    closeness: float = 0.9
    """α: a colony is a candidate when it has this share of the strongest one's pheromone."""
    confidence: float = 0.6
    """β: an ant joins when no more than this share of the colonies are candidates."""
    joining: Literal["random", "strongest"] = "strongest"
    """The paper joins a random candidate; the strongest one classifies better."""


def densities(documents: sparse.csr_array, ants: sparse.csr_array, colonies: Ints, spread: float) -> Floats:
    """Each colony's mean deposit at each document. The densest colony is the predicted class."""
    members = colonies[:, None] == np.arange(colonies.max() + 1)
    return deposits(documents, ants.tocsc(), members / np.maximum(members.sum(axis=0), 1), spread)


def self_train(
    labelled: sparse.csr_array,
    classes: Ints,
    unlabelled: sparse.csr_array,
    rules: JoiningRules,
    rng: np.random.Generator,
) -> Ints:
    """The colony that each unlabelled ant has joined, or `UNASSIGNED`, once no more will join."""
    colonies = np.arange(classes.max() + 1)
    joined = np.full(unlabelled.shape[0], UNASSIGNED)
    sums, pheromone = np.zeros((2, len(joined), len(colonies)))
    sizes, newcomers = np.zeros(len(colonies)), labelled
    while len(classes):
        # Joining is for good, so each generation has only the newcomers' deposits to add.
        free, members = np.flatnonzero(joined == UNASSIGNED), (classes[:, None] == colonies).astype(float)
        sums[free] += deposits(unlabelled[free], newcomers.tocsc(), members, rules.spread)
        sizes += members.sum(axis=0)
        pheromone[free] = (1 - rules.evaporation) * pheromone[free] + sums[free] / np.maximum(sizes, 1)
        strongest = pheromone[free].max(axis=1, keepdims=True)
        candidates = pheromone[free] >= rules.closeness * strongest
        confident = (candidates.mean(axis=1) <= rules.confidence) & (strongest[:, 0] > 0)
        appeal = pheromone[free] if rules.joining == "strongest" else 1 + rng.random(candidates.shape)
        classes = (appeal * candidates).argmax(axis=1)[confident]
        joined[free[confident]], newcomers = classes, unlabelled[free[confident]]
    return joined
