"""How much of a description a document holds, word for word."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats, Ints
from core.rows import Rows, Vocabulary, project
from core.space import Space
from core.training_set import Origin, TrainingSet

MAX_TERMS = 64
WHOLE = 0.9999
"""The shares of all the terms reach this, whatever the rounding."""


@dataclass(frozen=True)
class Coverage:
    """A description's terms, with shares by idf that sum to 1. Those that it only excludes sum to -1."""

    terms: Ints
    shares: Floats

    @classmethod
    def of(cls, space: Space, training: TrainingSet) -> Self:
        rows = np.flatnonzero(training.origins == Origin.DESCRIPTION)
        terms, shares = np.empty(0, np.uint32), np.empty(0, np.float32)
        for side in (True, False) if len(rows) else ():
            new = np.setdiff1d(
                training.documents.counts.take(rows[training.relevant[rows] == side]).terms, terms
            )
            new = new[np.argsort(-space.terms.idf_of(new), kind="stable")[:MAX_TERMS]]
            idf = space.terms.idf_of(new)
            terms, shares = np.append(terms, new), np.append(shares, (idf if side else -idf) / idf.sum())
        return cls(terms, shares)

    def scores(self, counts: Rows) -> Floats:
        """For each document, the share that it holds, and 1 if that is the whole."""
        if not len(self.terms):
            return np.zeros((len(counts), 2), np.float32)
        columns = Vocabulary(self.terms).columns(counts.terms)
        held = project(counts.starts, columns, np.ones(len(columns), np.float32), self.shares[:, None].copy())
        return np.hstack([held, held >= WHOLE])

    def to_arrays(self) -> Arrays:
        return {"terms": self.terms, "shares": self.shares}
