"""The profile of Fonseca Bruzón, López López and Medina Pagola (2015): two sums, compared by cosine."""

import numpy as np

from core.arrays import Floats, unit


def direction(relevant: Floats, irrelevant: Floats, balance: float = 1.0) -> Floats:
    """The vector whose product with a unit document is its margin."""
    return unit(relevant) - balance * unit(irrelevant)


def margins(documents: Floats, relevant: Floats, irrelevant: Floats, balance: float = 1.0) -> Floats:
    """cos(x, P) - balance · cos(x, Q). The paper accepts above 0. Stacked sums give one column each."""
    return unit(documents) @ direction(relevant, irrelevant, balance).T


def held_out_cosines(documents: Floats, shares: Floats, total: Floats) -> Floats:
    """Each unit document's cosine with a sum, once its own share is taken out; 0 where nothing is left."""
    total = total.astype(np.float64)
    products = documents @ total.astype(documents.dtype)
    own = shares * np.einsum("ij,ij->i", documents, documents)
    squares = total @ total - 2 * shares * products + shares * own
    # Rounding leaves a little of a sum that held this document alone.
    left = squares > 1e-4 * (total @ total)
    cosines: Floats = np.where(left, (products - own) / np.sqrt(np.where(left, squares, 1)), 0)
    return cosines
