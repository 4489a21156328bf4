"""Condense context vectors to a short vector a term, such that documents on one topic lie together."""

import numpy as np
from scipy import linalg, sparse

from core.arrays import Floats, Ints, unit
from core.sums import Sums

DIMENSIONS = 192
"""128 lose narrow topics, and 256 gain nothing."""
DOCUMENTS_A_DIMENSION = 3
"""A small stream gets fewer dimensions, or they would describe single documents."""
REFLECTIONS = 2
BREADTH = 0.25
"""Each direction is weighted by its variance to this power: from few examples, broad themes carry further."""
NEIGHBOURS = 10
HOPS = 5
NEIGHBOURHOOD_SHARE = 0.6
"""How much of a document's meaning comes from the documents within `HOPS` of it."""
COMMONEST_LINK = 400
"""A term in more documents than this says little about who is a neighbour, and takes most of the time."""
RIDGE = 2.0
RIDGE_STEPS = 4
_TERM_BLOCK, _DOCUMENT_BLOCK = 1024, 128


def condense(vectors: Sums, rows: Ints, strengths: Floats, documents: sparse.csr_array) -> Floats:
    """One short vector for each of some `rows` of the context vectors.

    `strengths` says how much each of those terms matters, and `documents` are unit vectors over them.
    """
    width = min(DIMENSIONS, documents.shape[0] // DOCUMENTS_A_DIMENSION, len(rows))
    meanings = documents @ _leading(vectors, rows, strengths, width)
    for _ in range(REFLECTIONS):
        meanings = _reflected(meanings, documents)
    if not meanings.size:
        return np.empty((len(rows), 0), np.float32)
    variances, directions = _principal(meanings)
    meanings = unit(meanings @ (directions * variances**BREADTH))
    return _explain(_smoothed(unit(meanings - meanings.mean(axis=0)), documents), documents)


def _leading(vectors: Sums, rows: Ints, strengths: Floats, width: int) -> Floats:
    """The context vectors along their leading directions, worked in blocks so that they are never copied."""

    def scaled(block: slice) -> Floats:
        some = vectors.take(rows[block])
        some *= (strengths[block] / np.maximum(np.sqrt(np.vecdot(some, some)), 1e-20))[:, None]
        return some

    blocks = [slice(at, at + _TERM_BLOCK) for at in range(0, len(rows), _TERM_BLOCK)]
    gram = np.zeros((vectors.halves.shape[1],) * 2, np.float32)
    for block in blocks:
        some = scaled(block)
        gram += some.T @ some
    leading = len(gram) - np.clip(width, 1, len(gram)), len(gram) - 1
    directions = linalg.eigh(gram, subset_by_index=leading, overwrite_a=True)[1][:, ::-1][:, :width].copy()
    table = np.empty((len(rows), directions.shape[1]), np.float32)
    for block in blocks:
        table[block] = scaled(block) @ directions
    return table


def _principal(vectors: Floats) -> tuple[Floats, Floats]:
    """The variances and directions of some vectors, without those that are only rounding error."""
    variances, directions = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    real = variances > 1e-6 * variances.max(initial=0)
    return variances[real].astype(np.float32), directions[:, real].astype(np.float32)


def _reflected(meanings: Floats, documents: sparse.csr_array) -> Floats:
    """Pass from documents to terms, orthonormalise there, and pass back."""
    table = documents.T @ meanings
    variances, directions = _principal(table)
    reflected: Floats = documents @ table @ (directions / np.sqrt(variances))
    return reflected


def _neighbour_graph(documents: sparse.csr_array) -> sparse.csr_array:
    """Links between each document and those closest to it by their terms, itself among them."""
    count = documents.shape[0]
    linking = documents[:, np.bincount(documents.indices, minlength=documents.shape[1]) <= COMMONEST_LINK]
    by_term, rank, blocks = linking.T.tocsr(), min(NEIGHBOURS, count // DOCUMENTS_A_DIMENSION), []
    for at in range(0, count, _DOCUMENT_BLOCK):
        cosines = (linking[at : at + _DOCUMENT_BLOCK] @ by_term).toarray()
        nearest = np.argpartition(-cosines, rank - 1, axis=1)[:, :rank]
        linked = (np.take_along_axis(cosines, nearest, axis=1) > 0).astype(np.float32)
        starts = np.arange(len(cosines) + 1) * rank
        blocks.append(sparse.csr_array((linked.ravel(), nearest.ravel(), starts), cosines.shape))
    links = sparse.vstack(blocks)
    return links + links.T


def _smoothed(meanings: Floats, documents: sparse.csr_array) -> Floats:
    """Draw each document towards its neighbourhood: topics are clusters, which three examples cannot span."""
    graph = _neighbour_graph(documents)
    degrees = np.maximum(graph.sum(axis=1), 1)[:, None]
    around = meanings
    for _ in range(HOPS):
        around = graph @ around / degrees
    return NEIGHBOURHOOD_SHARE * unit(around) + (1 - NEIGHBOURHOOD_SHARE) * meanings


def _explain(meanings: Floats, documents: sparse.csr_array) -> Floats:
    """The term vectors whose sums come closest to the meanings: ridge regression by conjugate gradients."""
    shares, residual, step = np.zeros_like(meanings), meanings.copy(), meanings
    error = (residual**2).sum(axis=0)
    for _ in range(RIDGE_STEPS):
        effect = documents @ (documents.T @ step) + RIDGE * step
        length = error / np.maximum((step * effect).sum(axis=0), 1e-20)
        shares += length * step
        residual -= length * effect
        error, previous = (residual**2).sum(axis=0), error
        step = residual + error / np.maximum(previous, 1e-20) * step
    return np.ascontiguousarray(documents.T @ shares, np.float32)
