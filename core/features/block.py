"""The interface of a feature block."""

from typing import Protocol

import numpy as np

from core.arrays import Arrays, Floats, kernel
from core.vectors import Documents


class Block[Features](Protocol):
    """One kind of feature, with the statistics of the stream that it needs. It never changes."""

    def encode(self, documents: Documents, *, as_query: bool = False) -> Features:
        """One sparse or dense row a document, from that document alone. A description is a query."""

    def to_arrays(self) -> Arrays: ...


@kernel
def _normalise(vector: Floats) -> bool:
    """Scale a vector to length one. False if it is zero."""
    square = np.float32(0)
    for at in range(len(vector)):
        square += vector[at] * vector[at]
    for at in range(len(vector) if square else 0):
        vector[at] /= np.sqrt(square)
    return bool(square)


@kernel
def centred(vectors: Floats, centre: Floats) -> Floats:
    """In place, each row's direction less the centre, at length one again. A row of zeros stays so."""
    for row in range(len(vectors)):
        if _normalise(vectors[row]):
            for at in range(len(centre)):
                vectors[row, at] -= centre[at]
            _normalise(vectors[row])
    return vectors
