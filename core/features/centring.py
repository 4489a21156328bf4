"""Centre dense vectors on the mean of their stream."""

import numpy as np

from core.arrays import Floats, kernel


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
