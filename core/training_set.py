"""What a model learns from."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from core.arrays import Flags, Floats, Ints
from core.vectors import Vectors


class Origin(IntEnum):
    """Where a training example came from."""

    LABEL = 0
    EXAMPLE = 1
    DESCRIPTION = 2
    """Relevant for what a description asks for, and irrelevant for what it excludes."""
    IMPLICIT = 3
    """A delivery left unjudged by someone who only ever labels one way."""


@dataclass(frozen=True)
class TrainingSet:
    """One profile's labels, examples and description. Their order must not matter to a model."""

    documents: Vectors
    relevant: Flags
    weights: Floats
    """1 for a label at full strength, less for one that has faded."""
    origins: Ints
    keys: Ints
    """A stable 63-bit hash of each document's content: its random seed, and its id in a sample."""

    def __len__(self) -> int:
        return len(self.relevant)

    def joined(self, other: TrainingSet) -> TrainingSet:
        return TrainingSet(
            Vectors.join([self.documents, other.documents]),
            np.append(self.relevant, other.relevant),
            np.append(self.weights, other.weights),
            np.append(self.origins, other.origins),
            np.append(self.keys, other.keys),
        )

    def take(self, rows: Ints) -> TrainingSet:
        return TrainingSet(
            self.documents.take(rows),
            self.relevant[rows],
            self.weights[rows],
            self.origins[rows],
            self.keys[rows],
        )

    def ordered(self) -> TrainingSet:
        """The same examples in order of key, which is as good as random and forgets their history."""
        return self.take(self.order())

    def order(self) -> Ints:
        return np.lexsort([self.weights, self.origins, self.relevant, self.keys])
