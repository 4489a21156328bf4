"""Why a model scores as it does, found by asking it, so that one method serves every model."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.arrays import Flags, Floats, Ints
from core.model import Model
from core.rows import Rows, Vocabulary, project
from core.space import Space
from core.vectors import Documents, Vectors

CANDIDATES = 100
"""Only the heaviest terms are tried: a light one cannot move a score far."""
MAX_TERMS = 3000
"""Each try is a copy of the document, so a book is cut to this many terms."""


class Effects(NamedTuple):
    """How far one document's log odds, before flattening, fall when a part of it is taken out."""

    terms: Ints
    by_term: Floats
    by_field: Floats
    all_terms: float
    embedding: float


def _leaving_out(row: Rows, kept: Flags) -> Rows:
    """One copy of a row for each row of `kept`."""
    columns = np.nonzero(kept)[1]
    return Rows(np.append(0, kept.sum(axis=1).cumsum()), row.terms[columns], row.values[columns])


def effects(space: Space, model: Model, document: Vectors) -> Effects:
    places, fields = np.argsort(-document.weights, kind="stable")[:MAX_TERMS], document.documents.fields
    counts = replace(
        document.counts, terms=document.counts.terms[places], values=document.counts.values[places]
    )
    tried = min(len(places), CANDIDATES)
    # The copies lack: nothing, all terms, the embedding, each term in turn, and each field in turn.
    copies = np.arange(-3, tried + len(fields.terms))[:, None]
    kept_terms = (copies != -2) & ((np.arange(len(places)) != copies) | (copies >= tried))
    kept_fields = np.arange(len(fields.terms)) + tried != copies
    embeddings = document.documents.embeddings * (copies != -1)
    margins = model.margins(
        space.encode(
            Documents(_leaving_out(counts, kept_terms), _leaving_out(fields, kept_fields), embeddings)
        )
    )
    falls = model.decision.slope * (margins[0] - margins[1:])
    return Effects(counts.terms[:tried], falls[2 : 2 + tried], falls[2 + tried :], *falls[:2].tolist())


def _with_terms_alone(space: Space, counts: Rows) -> Vectors:
    no_embeddings = np.zeros((len(counts), len(space.sentences.centre)), np.int8)
    return space.encode(Documents(counts, Rows.empty(len(counts)), no_embeddings))


def term_pulls(space: Space, model: Model, counts: Rows) -> tuple[Ints, Floats]:
    """Some documents' heaviest terms, each with its mean weight times what it adds to an empty text."""
    vocabulary, documents = Vocabulary(counts.terms), _with_terms_alone(space, counts)
    weights = np.bincount(vocabulary.columns(counts.terms), documents.weights) / max(len(documents), 1)
    columns = np.argsort(-weights, kind="stable")[:CANDIDATES]
    starts = np.concatenate([[0], np.arange(len(columns) + 1)])
    empty_then_each = Rows(starts, vocabulary.terms[columns], np.ones(len(columns), np.float32))
    margins = model.margins(_with_terms_alone(space, empty_then_each))
    return vocabulary.terms[columns], model.decision.slope * (margins[1:] - margins[0]) * weights[columns]


def similarities(space: Space, document: Vectors, others: Vectors) -> Floats:
    """One document's cosine with each of some others, by terms or by embeddings, whichever is higher."""
    columns, encoder = Vocabulary(document.counts.terms).columns(others.counts.terms), space.dense_blocks[1]
    own = document.weighted.unit().values[:, None].copy()
    by_terms = project(others.counts.starts, columns, others.weighted.unit().values, own)[:, 0]
    cosines: Floats = np.maximum(by_terms, others.dense[:, encoder] @ document.dense[0, encoder])
    return cosines
