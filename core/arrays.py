"""Array types, and the compiler setting that all hot loops share."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]
"""Learned state as it is stored: named arrays of plain numbers."""


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a loop to machine code that is cached on disk and runs without the interpreter lock."""
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))


def unit(vectors: Floats) -> Floats:
    """Scale vectors along the last axis to length one. Zero vectors stay zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    scaled: Floats = vectors / np.maximum(lengths, 1e-20)
    return scaled


def median(values: Floats) -> float:
    """`np.median` spends several times longer on getting ready than this does on a thousand values."""
    rising = np.sort(values)
    return float(rising[(len(rising) - 1) // 2] + rising[len(rising) // 2]) / 2


def within(rising: Ints, values: Ints) -> Flags:
    """`np.isin` for numbers that are in order already, at a fraction of its cost."""
    if not len(rising):
        return np.zeros(len(values), bool)
    found: Flags = rising.take(rising.searchsorted(values), mode="clip") == values
    return found


def nested(prefix: str, arrays: Arrays) -> Arrays:
    """Name a part's arrays so that they can be stored beside those of its owner."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Arrays) -> Arrays:
    """Take back what `nested` put under a prefix."""
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}
