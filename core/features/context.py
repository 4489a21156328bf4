"""The dense block of reduced context vectors, in which documents on one topic lie together."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats, Ints, unit
from core.features.centring import centred
from core.features.random_indexing import ContextVectors
from core.features.reduction import reduce
from core.features.terms import TermBlock
from core.hyperparameters import ContextSettings
from core.rows import Rows, project
from core.vectors import Documents

TABLE_SLICES = 6
"""The table is stored in slices, since storing an array takes several copies of it."""


@dataclass(frozen=True)
class ContextBlock:
    """A document is the weighted sum of its terms' reduced context vectors."""

    terms: TermBlock
    table: Floats
    """One row for each column of `terms`."""
    centre: Floats

    @classmethod
    def build(
        cls, terms: TermBlock, context: ContextVectors, rows: Ints, sample: Rows, settings: ContextSettings
    ) -> Self:
        """`rows` are the context vectors of the columns of `terms`."""
        documents = terms.weigh(sample)[1].unit().matrix(terms.vocabulary)
        strengths = np.sqrt(context.frequencies[rows], dtype=np.float32) * terms.idf[:-1]
        table = reduce(context.sums, rows, strengths, documents, settings)
        return cls(terms, table, unit(documents @ table).sum(axis=0) / max(len(sample), 1))

    def encode(self, documents: Documents, *, as_query: bool = False) -> Floats:
        columns, weighted = self.terms.weigh(documents.counts)
        vectors = centred(project(weighted.starts, columns, weighted.values, self.table), self.centre)
        if as_query:
            # If "knitting" is unknown to the stream, "knitting patterns" would mean "patterns".
            vectors *= weighted.unit().where(columns >= 0).squares()[:, None]
        return vectors

    def to_arrays(self) -> Arrays:
        slices = {f"table.{at:02}": rows for at, rows in enumerate(np.array_split(self.table, TABLE_SLICES))}
        return slices | {"centre": self.centre}

    @classmethod
    def from_arrays(cls, arrays: Arrays, terms: TermBlock) -> Self:
        table = np.concatenate([arrays[name] for name in sorted(arrays) if name.startswith("table")])
        return cls(terms, table, arrays["centre"])
