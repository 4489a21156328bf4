"""Reduce context vectors to a short vector a term, such that documents on one topic lie together."""

import numpy as np
from scipy import linalg, sparse

from core.arrays import Floats, Ints, unit
from core.features.sums import Sums
from core.hyperparameters import ContextSettings

MAX_DIMENSIONS = 192
DOCUMENTS_PER_DIMENSION = 3
"""A small stream gets fewer dimensions, or they would describe single documents."""
MAX_LINK_FREQUENCY = 400
"""A term in more documents than this says little about who is a neighbour, and takes most of the time."""
RIDGE_STEPS = 4
_TERM_BLOCK, _DOCUMENT_BLOCK = 1024, 128


def reduce(
    vectors: Sums, rows: Ints, strengths: Floats, documents: sparse.csr_array, settings: ContextSettings
) -> Floats:
    """One short vector for each of some `rows` of the context vectors.

    `strengths` says how much each of those terms matters, and `documents` are unit vectors over them.
    """
    width = min(MAX_DIMENSIONS, documents.shape[0] // DOCUMENTS_PER_DIMENSION, len(rows))
    embeddings = documents @ _leading(vectors, rows, strengths, width)
    for _ in range(settings.reflections):
        embeddings = _reflected(embeddings, documents)
    if not embeddings.size:
        return np.empty((len(rows), 0), np.float32)
    embeddings = unit(embeddings)
    return _term_vectors(
        _smoothed(unit(embeddings - embeddings.mean(axis=0)), documents, settings), documents, settings.ridge
    )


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


def _reflected(embeddings: Floats, documents: sparse.csr_array) -> Floats:
    """Pass from documents to terms, orthonormalise there, and pass back."""
    table = documents.T @ embeddings
    variances, directions = _principal(table)
    reflected: Floats = documents @ table @ (directions / np.sqrt(variances))
    return reflected


def _neighbour_graph(documents: sparse.csr_array, neighbours: int) -> sparse.csr_array:
    """Links between each document and those closest to it by their terms, itself among them."""
    count = documents.shape[0]
    linking = documents[:, np.bincount(documents.indices, minlength=documents.shape[1]) <= MAX_LINK_FREQUENCY]
    by_term, rank, blocks = linking.T.tocsr(), min(neighbours, count // DOCUMENTS_PER_DIMENSION), []
    for at in range(0, count, _DOCUMENT_BLOCK):
        cosines = (linking[at : at + _DOCUMENT_BLOCK] @ by_term).toarray()
        nearest = np.argpartition(-cosines, rank - 1, axis=1)[:, :rank]
        linked = (np.take_along_axis(cosines, nearest, axis=1) > 0).astype(np.float32)
        starts = np.arange(len(cosines) + 1) * rank
        blocks.append(sparse.csr_array((linked.ravel(), nearest.ravel(), starts), cosines.shape))
    links = sparse.vstack(blocks)
    return links + links.T


def _smoothed(embeddings: Floats, documents: sparse.csr_array, settings: ContextSettings) -> Floats:
    """Draw each document towards its neighbourhood: topics are clusters, which three examples cannot span."""
    graph = _neighbour_graph(documents, settings.neighbours)
    degrees = np.maximum(graph.sum(axis=1), 1)[:, None]
    around = embeddings
    for _ in range(settings.hops):
        around = graph @ around / degrees
    return settings.smoothing * unit(around) + (1 - settings.smoothing) * embeddings


def _term_vectors(embeddings: Floats, documents: sparse.csr_array, ridge: float) -> Floats:
    """The term vectors whose sums come closest to the embeddings: ridge regression by conjugate gradients."""
    coefficients, residual, step = np.zeros_like(embeddings), embeddings.copy(), embeddings
    error = (residual**2).sum(axis=0)
    for _ in range(RIDGE_STEPS):
        effect = documents @ (documents.T @ step) + ridge * step
        length = error / np.maximum((step * effect).sum(axis=0), 1e-20)
        coefficients += length * step
        residual -= length * effect
        error, previous = (residual**2).sum(axis=0), error
        step = residual + error / np.maximum(previous, 1e-20) * step
    return np.ascontiguousarray(documents.T @ coefficients, np.float32)
