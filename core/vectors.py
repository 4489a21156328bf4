"""Documents before and after a space has encoded them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats, Ints, nested, part
from core.rows import Rows


@dataclass(frozen=True)
class Documents:
    """What is read from some documents. It is the same in every space that has the same encoder."""

    counts: Rows
    """Term counts. Models with a vocabulary of their own start from these."""
    fields: Rows
    """The ids of each document's source, author, tags and short metadata values."""
    embeddings: Ints
    """The sentence encoder's, as int8. Without an encoder there are no columns."""

    def __len__(self) -> int:
        return len(self.counts)

    @classmethod
    def of_terms(cls, counts: Rows) -> Self:
        return cls(counts, Rows.empty(len(counts)), np.empty((len(counts), 0), np.int8))

    @classmethod
    def join(cls, parts: Sequence[Documents]) -> Self:
        counts, fields = Rows.join([p.counts for p in parts]), Rows.join([p.fields for p in parts])
        return cls(counts, fields, np.concatenate([p.embeddings for p in parts]))

    def take(self, rows: Ints) -> Documents:
        return Documents(self.counts.take(rows), self.fields.take(rows), self.embeddings[rows])

    def to_arrays(self) -> Arrays:
        others = nested("fields", self.fields.to_arrays()) | {"embeddings": self.embeddings}
        return self.counts.to_arrays() | others

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        counts = Rows(arrays["starts"], arrays["terms"], arrays["values"])
        return cls(counts, Rows(**part("fields", arrays)), arrays["embeddings"])


@dataclass(frozen=True)
class Vectors:
    """Some documents, encoded by one space."""

    documents: Documents
    weights: Floats
    """Each document's log-TF-IDF vector, of about unit length, aligned with `counts.terms`."""
    dense: Floats
    """Each document's unit vector of context, followed by that of the sentence encoder."""

    def __len__(self) -> int:
        return len(self.documents)

    @property
    def counts(self) -> Rows:
        return self.documents.counts

    @property
    def weighted(self) -> Rows:
        return self.counts.valued(self.weights)

    @property
    def sparse(self) -> Rows:
        """The weighted terms, and the fields."""
        return self.weighted.beside(self.documents.fields)

    @classmethod
    def join(cls, parts: Sequence[Vectors]) -> Self:
        """Stack one or more sets of documents from the same space."""
        return cls(
            Documents.join([vectors.documents for vectors in parts]),
            np.concatenate([vectors.weights for vectors in parts]),
            np.concatenate([vectors.dense for vectors in parts]),
        )

    def take(self, rows: Ints) -> Vectors:
        return Vectors(self.documents.take(rows), self.weighted.take(rows).values, self.dense[rows])

    def slices(self, size: int) -> Iterator[tuple[int, Vectors]]:
        """The documents, at most `size` at a time, each batch with the row that it starts at."""
        for first in range(0, len(self), size):
            yield (
                first,
                self if len(self) <= size else self.take(np.arange(first, min(first + size, len(self)))),
            )
