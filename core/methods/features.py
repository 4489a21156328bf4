"""A vocabulary with its idf, and the papers' two ways of choosing terms."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from core.arrays import Arrays, Floats, Ints
from core.features.terms import log_tf_idf
from core.rows import Rows, Vocabulary


@dataclass(frozen=True, eq=False)
class TermFeatures:
    """Turns term counts into vectors, whatever becomes of the stream's own statistics."""

    vocabulary: Vocabulary
    idf: Floats

    def __len__(self) -> int:
        return len(self.vocabulary)

    @classmethod
    def of(cls, counts: Rows, *, min_frequency: int = 1, limit: int | None = None) -> Self:
        """The `limit` commonest terms among those in at least `min_frequency` documents."""
        terms, frequencies = np.unique(counts.terms, return_counts=True)
        kept = highest(frequencies, limit)
        kept = kept[frequencies[kept] >= min_frequency]
        # With N + 1, a term that is in all of a few documents still counts.
        return cls(Vocabulary(terms[kept]), np.log((len(counts) + 1) / frequencies[kept]).astype(np.float32))

    def select(self, columns: Ints) -> TermFeatures:
        return TermFeatures(Vocabulary(self.vocabulary.terms[columns]), self.idf[columns])

    def idf_of(self, terms: Ints) -> Floats:
        return self._idf_and_zero[self.vocabulary.columns(terms)]

    @cached_property
    def _idf_and_zero(self) -> Floats:
        return np.append(self.idf, np.float32(0))

    def weigh(self, counts: Rows) -> Rows:
        """Unit log-TF-IDF vectors, in which unknown terms weigh nothing."""
        columns = self.vocabulary.columns(counts.terms)
        return counts.valued(log_tf_idf(counts.values, columns, self._idf_and_zero)).unit()

    def matrix(self, counts: Rows) -> sparse.csr_array:
        return self.weigh(counts).matrix(self.vocabulary)

    def to_arrays(self) -> Arrays:
        return {"terms": self.vocabulary.terms, "idf": self.idf}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Vocabulary(arrays["terms"]), arrays["idf"])


def highest(values: Floats | Ints, count: int | None) -> Ints:
    """The places of the highest values, highest first. Of equal values the earlier wins."""
    return np.argsort(-values, kind="stable")[:count]


def variances(documents: sparse.csr_array) -> Floats:
    """Each column's variance."""
    documents = documents.astype(np.float64)
    spread: Floats = np.maximum(documents.power(2).mean(axis=0) - documents.mean(axis=0) ** 2, 0)
    return spread


def information_gains(documents: sparse.csr_array, classes: Ints) -> Floats:
    """For each column, how much its presence tells of a document's class, in nats."""
    members = (classes[:, None] == np.unique(classes)).astype(np.float64)
    present = (documents != 0).T @ members
    sizes = members.sum(axis=0)
    gains: Floats = (_total_entropy(sizes) - _total_entropy(present) - _total_entropy(sizes - present)) / len(
        classes
    )
    return gains


def _total_entropy(counts: Floats) -> Floats:
    """The entropy of counts along the last axis, times their total."""
    total = counts.sum(axis=-1)
    entropy: Floats = xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)
    return entropy
