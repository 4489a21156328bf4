"""The sparse block of log-TF-IDF term weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats, Ints, kernel
from core.hyperparameters import TermSettings
from core.rows import Rows, Vocabulary
from core.vectors import Documents


@kernel
def log_tf_idf(counts: Floats, columns: Ints, idf: Floats) -> Floats:
    """A column of -1 takes the last idf."""
    weights = np.empty(len(counts), np.float32)
    for at in range(len(counts)):
        weights[at] = idf[columns[at]] * (counts[at] if counts[at] <= 1 else 1 + np.log(counts[at]))
    return weights


@dataclass(frozen=True)
class TermBlock:
    """Lengths are pivoted, so that a bare title does not outweigh a whole text.

    Singhal, Buckley and Mitra, "Pivoted document length normalization" (1996).
    """

    vocabulary: Vocabulary
    idf: Floats
    """By column. One more entry, the last, serves every term outside the vocabulary."""
    pivot: float = 0.0
    usual_square: float = 0.0
    idf_power: float = 1.0

    @classmethod
    def build(
        cls, terms: Ints, frequencies: Ints, documents: int, sample: Rows, settings: TermSettings
    ) -> Self:
        idf = np.log((max(documents, 1) + 1) / np.append(frequencies, 1)) ** settings.idf_power
        block = cls(Vocabulary(terms), idf.astype(np.float32), idf_power=settings.idf_power)
        if not len(sample):
            return block
        return replace(
            block, pivot=settings.pivot, usual_square=float(np.median(block.weigh(sample)[1].squares()))
        )

    def idf_of(self, terms: Ints) -> Floats:
        return self.idf[self.vocabulary.columns(terms)]

    def flattening(self, terms: Ints) -> Floats:
        """What some terms' weights are multiplied by, to have `1 + ln(N / df)` in place of their idf."""
        return self._flattening[self.vocabulary.columns(terms)]

    @cached_property
    def _flattening(self) -> Floats:
        # A term that nearly every document holds has next to no idf to divide by.
        factors: Floats = (1 + self.idf ** (1 / self.idf_power)) / np.maximum(self.idf, 0.2)
        return factors

    def weigh(self, counts: Rows) -> tuple[Ints, Rows]:
        """Each entry's column, and the weights before normalisation."""
        columns = self.vocabulary.columns(counts.terms)
        return columns, counts.valued(log_tf_idf(counts.values, columns, self.idf))

    def encode(self, documents: Documents, *, as_query: bool = False) -> Rows:
        weighted = self.weigh(documents.counts)[1]
        squares = weighted.squares()
        return weighted.normalised(
            squares if as_query else squares + self.pivot * (self.usual_square - squares)
        )

    def to_arrays(self) -> Arrays:
        weighting = np.array([self.pivot, self.usual_square, self.idf_power])
        return {"terms": self.vocabulary.terms, "idf": self.idf, "weighting": weighting}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Vocabulary(arrays["terms"]), arrays["idf"], *arrays["weighting"].tolist())
