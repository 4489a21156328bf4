"""Random Indexing's sums: how one batch of documents adds to the context vectors.

The variants are those of Fonseca Bruzón, López López and Medina Pagola, "Preliminary assessment of Random
Indexing variants for Text Categorization in Online Learning Context" (2015). In each kernel, `columns` gives
every entry's row of `sums`, or -1 for a term that has none.
"""

import numpy as np

from core.arrays import Floats, Ints, kernel
from core.features.sums import Sums, add_signed, spill_of


@kernel
def _draw(key: int, dimension: int, positions: Ints) -> None:
    """Fill in the distinct positions of a key's index vector: +1 at the even ones and -1 at the odd ones."""
    state, count = np.uint64(key), 0
    while count < len(positions):
        # SplitMix64, so that a key gives the same vector on every machine and in every release.
        state += np.uint64(0x9E3779B97F4A7C15)
        mixed = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        positions[count] = ((mixed >> np.uint64(32)) * np.uint64(dimension)) >> np.uint64(32)
        fresh = True
        for earlier in range(count):
            fresh &= positions[earlier] != positions[count]
        count += fresh


@kernel
def _add(vector: Floats, positions: Ints, weight: float) -> None:
    for at in range(0, len(positions), 2):
        vector[positions[at]] += weight
        vector[positions[at + 1]] -= weight


@kernel
def add_documents(sums: Sums, nonzeros: int, starts: Ints, columns: Ints, values: Floats, keys: Ints) -> None:
    """RI: each term gains the index vector of the document that it is in."""
    positions = np.empty(nonzeros, np.uint32)
    for row in range(len(starts) - 1):
        first, end = starts[row], starts[row + 1]
        _draw(keys[row], sums.halves.shape[1], positions)
        add_signed(sums, columns[first:end], values[first:end], positions)


@kernel
def remove_index_vectors(vectors: Floats, nonzeros: int, keys: Ints) -> None:
    """Take from each vector its component along its key's index vector."""
    positions = np.empty(nonzeros, np.uint32)
    for row, key in enumerate(keys):
        _draw(key, vectors.shape[1], positions)
        product = vectors[row][positions[::2]].sum() - vectors[row][positions[1::2]].sum()
        _add(vectors[row], positions, -product / nonzeros)


@kernel
def add_windows(
    sums: Sums, nonzeros: int, starts: Ints, columns: Ints, values: Floats, terms: Ints, window: int
) -> None:
    """wRI: each occurrence gains the index vectors of the terms within `window` places of it."""
    positions, repeated = np.empty(nonzeros, np.uint32), np.empty(window, np.float32)
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            _draw(terms[at], sums.halves.shape[1], positions)
            repeated[:] = values[at]
            add_signed(sums, columns[max(starts[row], at - window) : at], repeated, positions)
            add_signed(sums, columns[at + 1 : min(starts[row + 1], at + window + 1)], repeated, positions)


@kernel
def sum_index_vectors(dimension: int, nonzeros: int, starts: Ints, terms: Ints, values: Floats) -> Floats:
    """For each document, the weighted sum of its terms' index vectors."""
    sums, positions = np.zeros((len(starts) - 1, dimension), np.float32), np.empty(nonzeros, np.uint32)
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            _draw(terms[at], dimension, positions)
            _add(sums[row], positions, values[at])
    return sums


@kernel
def add_vectors(sums: Sums, starts: Ints, columns: Ints, values: Floats, documents: Floats) -> None:
    """RRI: each term gains the dense vector of the document that it is in."""
    for row in range(len(starts) - 1):
        document = documents[row]
        for at in range(starts[row], starts[row + 1]):
            if columns[at] >= 0:
                vector, value = spill_of(sums, columns[at]), values[at]
                for dimension in range(len(vector)):
                    vector[dimension] += value * document[dimension]


@kernel
def add_companions(
    sums: Sums, nonzeros: int, starts: Ints, columns: Ints, values: Floats, terms: Ints
) -> None:
    """TRI: each term gains the index vectors of all the other terms in its document."""
    positions, dimension = np.empty(nonzeros, np.uint32), sums.halves.shape[1]
    for row in range(len(starts) - 1):
        span = starts[row : row + 2]
        add_vectors(sums, span, columns, values, sum_index_vectors(dimension, nonzeros, span, terms, values))
        for at in range(span[0], span[1]):
            if columns[at] >= 0:
                _draw(terms[at], dimension, positions)
                _add(spill_of(sums, columns[at]), positions, -values[at] * values[at])
