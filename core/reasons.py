"""Why a model scores as it does, found by asking it, so that one method serves every model."""

import numpy as np

from core.arrays import Floats, Ints
from core.models.base import Model
from core.rows import Rows, Vocabulary, project
from core.space import Space
from core.vectors import Vectors

CANDIDATES = 100
"""Only the heaviest terms are tried: a light one cannot move a score far."""
KEPT = 3000
"""Each try is a copy of the document, so a book is cut to this many terms."""


def term_effects(space: Space, model: Model, document: Vectors) -> tuple[Ints, Floats]:
    """One document's heaviest terms, and how far its log-odds fall when each is taken out."""
    places = np.argsort(-document.weights, kind="stable")[:KEPT]
    terms, counts = document.counts.terms[places], document.counts.values[places]
    tried = min(len(terms), CANDIDATES)
    # The first row leaves nothing out.
    kept = np.arange(len(terms)) != np.arange(-1, tried)[:, None]
    columns, starts = np.nonzero(kept)[1], np.append(0, kept.sum(axis=1).cumsum())
    margins = model.margins(space.encode_counts(Rows(starts, terms[columns], counts[columns])))
    return terms[:tried], model.decision.slope * (margins[0] - margins[1:])


def term_pulls(space: Space, model: Model, documents: Vectors) -> tuple[Ints, Floats]:
    """Some documents' heaviest terms, each with its mean weight times what it adds to an empty text."""
    vocabulary = Vocabulary(documents.counts.terms)
    weights = np.bincount(vocabulary.columns(documents.counts.terms), documents.weights) / max(
        len(documents), 1
    )
    columns = np.argsort(-weights, kind="stable")[:CANDIDATES]
    starts = np.concatenate([[0], np.arange(len(columns) + 1)])
    empty_then_each = Rows(starts, vocabulary.terms[columns], np.ones(len(columns), np.float32))
    margins = model.margins(space.encode_counts(empty_then_each))
    return vocabulary.terms[columns], model.decision.slope * (margins[1:] - margins[0]) * weights[columns]


def similarities(document: Vectors, others: Vectors) -> Floats:
    """The cosine between one document's terms and each of some others'."""
    columns = Vocabulary(document.counts.terms).columns(others.counts.terms)
    own = document.weighted.unit().values[:, None].copy()
    return project(others.counts.starts, columns, others.weighted.unit().values, own)[:, 0]
