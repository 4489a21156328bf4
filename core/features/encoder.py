"""The dense block of sentence embeddings, which knows synonyms and other languages."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Arrays, Floats, Ints, unit
from core.features.centring import centred
from core.vectors import Documents

PRIOR_DOCUMENTS = 10
"""Shrinks the centre of a tiny stream, which would be little but its first topic."""


@dataclass(frozen=True)
class EncoderBlock:
    """Embeddings less the stream's mean. A space without an encoder has a block of no columns."""

    centre: Floats

    @classmethod
    def build(cls, embeddings: Ints) -> Self:
        return cls(unit(embeddings.astype(np.float32)).sum(axis=0) / (len(embeddings) + PRIOR_DOCUMENTS))

    def encode(self, documents: Documents, *, as_query: bool = False) -> Floats:
        # A description shares the stream's subjects but not its style, so only half of the mean applies.
        centre = self.centre / 2 if as_query else self.centre
        return centred(documents.embeddings[:, : len(centre)].astype(np.float32), centre)

    def to_arrays(self) -> Arrays:
        return {"encoder_centre": self.centre}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(arrays["encoder_centre"])
