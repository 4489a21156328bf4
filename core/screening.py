"""The order in which to screen a collection: class-weighted ridge regression, solved in the dual.

Its features are words, pairs of words and pieces of words, with no stemming and no stop list, and a little of
the space's dense blocks. They are weighted by the collection itself, which has to be small.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg

from core.arrays import Flags, Floats, Ints
from core.hyperparameters import FITTED_SCREENING, ScreeningSettings
from core.text.terms import read_words

PIECE_LENGTH = 4
MAX_CHARACTERS = 5000
"""Of a text. An abstract is shorter."""
_BATCH_SIZE = 2000


def _counts(rows: Ints, features: Ints, height: int) -> csr_array:
    """With a column for each distinct feature, and sublinear counts."""
    columns = np.unique(features, return_inverse=True)[1].astype(np.int32)
    shape = height, int(columns.max(initial=0)) + 1
    found = csr_array((np.ones(len(rows), np.float32), (rows.astype(np.int32), columns)), shape)
    found.data = 1 + np.log(found.data)
    return found


def _idf(frequencies: Ints, documents: int) -> csr_array:
    return diags_array((1 + np.log((documents + 1) / (frequencies + 1))).astype(np.float32))


def _frequencies(counts: csr_array) -> Ints:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def _inverse_lengths(squares: Floats) -> csr_array:
    return diags_array((1 / np.sqrt(np.maximum(squares, 1e-9))).astype(np.float32))


def _pieces(words: Sequence[str]) -> csr_array:
    """Words by their character n-grams."""
    columns: dict[str, int] = {}
    pairs = [
        (row, columns.setdefault(f" {word} "[at : at + PIECE_LENGTH], len(columns)))
        for row, word in enumerate(words)
        for at in range(max(len(word) + 3 - PIECE_LENGTH, 1))
    ]
    rows, pieces = np.array(pairs, np.int64).reshape(-1, 2).T
    return _counts(rows, pieces, max(len(words), 1))


class _Rows(NamedTuple):
    """Some documents' features. Their pieces are `words @ pieces`, which is too large to keep."""

    phrases: csr_array
    words: csr_array
    dense: Floats

    def take(self, rows: Ints) -> _Rows:
        return _Rows(self.phrases[rows], self.words[rows], self.dense[rows])


class Collection:
    """Some documents, ready to be ranked by any labels on them."""

    def __init__(
        self,
        contents: Sequence[tuple[str, str]],
        dense: Floats,
        context_width: int,
        settings: ScreeningSettings = FITTED_SCREENING,
    ) -> None:
        """`dense` holds each document's vector of context, followed by the encoder's."""
        size, self._settings = len(contents), settings
        rows, sequence, vocabulary = read_words(
            [(title[:MAX_CHARACTERS], text[:MAX_CHARACTERS]) for title, text in contents]
        )
        follows = rows[1:] == rows[:-1]
        pairs = ((sequence[:-1] + 1) * len(vocabulary) + sequence[1:])[follows]
        phrases = _counts(np.append(rows, rows[1:][follows]), np.append(sequence, pairs), size)
        frequencies = _frequencies(phrases)
        phrases = phrases @ _idf(frequencies, size)
        phrases = _inverse_lengths(phrases.power(2).sum(axis=1)) @ phrases
        # A feature that one document alone has adds only to that document's product with itself.
        self._own = phrases[:, frequencies == 1].power(2).sum(axis=1)

        words, pieces = _counts(rows, sequence, size), _pieces(vocabulary)
        batches = [words[first : first + _BATCH_SIZE] for first in range(0, size, _BATCH_SIZE)]
        self._pieces = pieces @ _idf(
            np.sum([_frequencies(batch @ pieces) for batch in batches], axis=0), size
        )
        squares = np.concatenate([(batch @ self._pieces).power(2).sum(axis=1) for batch in batches])

        lengths = np.log1p(np.bincount(rows, minlength=size))
        length = (lengths - lengths.mean()) / max(lengths.std(), 0.5)
        scales = np.where(
            np.arange(dense.shape[1]) < context_width, settings.context_scale, settings.encoder_scale
        )
        others = np.column_stack(
            [dense * np.sqrt(scales), length * np.sqrt(settings.length_scale), np.ones(size)]
        )
        words = _inverse_lengths(squares / settings.piece_scale) @ words
        self._rows = _Rows(phrases[:, frequencies > 1].tocsr(), words.tocsr(), others.astype(np.float32))

    @property
    def nbytes(self) -> int:
        return int(8 * (self._rows.phrases.nnz + self._rows.words.nnz) + self._rows.dense.nbytes)

    def _products(self, documents: _Rows, labelled: _Rows, duals: Floats) -> Floats:
        """The kernel between two sets of documents, times the second's dual coefficients."""
        by_word = self._pieces @ (self._pieces.T @ (labelled.words.T @ duals))
        products: Floats = documents.phrases @ (labelled.phrases.T @ duals) + documents.words @ by_word
        return products + documents.dense @ (duals @ labelled.dense)

    def margins(self, rows: Ints, relevant: Flags) -> Floats:
        """Of every document, given labels of both kinds on some."""
        settings, labelled, size = self._settings, self._rows.take(rows), len(rows)
        weights = np.where(relevant, ((~relevant).sum() / relevant.sum()) ** settings.balance, 1)
        diagonal = (self._own[rows] + weights.mean() / (weights * settings.cost)).astype(np.float32)
        system = LinearOperator(
            (size, size),
            lambda duals: self._products(labelled, labelled, duals) + diagonal * duals,
            dtype=np.float32,
        )
        duals, _ = cg(system, np.where(relevant, 1, -1).astype(np.float32), rtol=0.003, maxiter=60)
        return self._products(self._rows, labelled, duals)
