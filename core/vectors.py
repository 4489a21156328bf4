"""Documents as the models see them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats, Ints, nested, part
from core.rows import Rows


@dataclass(frozen=True)
class Vectors:
    """Some documents, encoded by one space."""

    counts: Rows
    """Term counts, the same in every space. Models with a vocabulary of their own start from these."""
    weights: Floats
    """Each document's log-TF-IDF vector, of about unit length, aligned with `counts.terms`."""
    meaning: Floats
    """Each document's dense vector, from the condensed context vectors of its terms."""

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def weighted(self) -> Rows:
        return self.counts.valued(self.weights)

    @classmethod
    def join(cls, parts: Sequence["Vectors"]) -> Self:
        """Stack one or more sets of documents from the same space."""
        return cls(
            Rows.join([vectors.counts for vectors in parts]),
            np.concatenate([vectors.weights for vectors in parts]),
            np.concatenate([vectors.meaning for vectors in parts]),
        )

    def take(self, rows: Ints) -> "Vectors":
        return Vectors(self.counts.take(rows), self.weighted.take(rows).values, self.meaning[rows])

    def slices(self, size: int) -> Iterator[tuple[int, "Vectors"]]:
        """The documents, at most `size` at a time, each lot with the row that it starts at."""
        for first in range(0, len(self), size):
            yield (
                first,
                self if len(self) <= size else self.take(np.arange(first, min(first + size, len(self)))),
            )

    def to_arrays(self) -> Arrays:
        return nested("counts", self.counts.to_arrays()) | {"weights": self.weights, "meaning": self.meaning}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Rows(**part("counts", arrays)), arrays["weights"], arrays["meaning"])
