"""The default model: a relevant vector minus an irrelevant one, fitted to lessons against the stream."""

import numpy as np

from core.arrays import Floats, Ints
from core.calibration import Span
from core.models.base import Goal, Lessons, Origin
from core.models.costs import reconsider
from core.models.emphasis import for_topic
from core.models.hinge import Features, Teacher, Weights, add_documents, margins
from core.models.linear import Linear
from core.rows import Vocabulary
from core.space import Space
from core.thresholds import decide

BACKGROUND = 300
"""How many documents of the space's sample count as irrelevant. More rank no better."""
BACKGROUND_COST = 0.1
IRRELEVANT_COST = 0.5
"""Both against 1 for a relevant lesson."""
FIRST_SWEEPS, LAST_SWEEPS = 4, 3
"""Between the two, the costs are set anew by how the first model sees the lessons and the background."""
FIRST_TERMS, TERMS_A_LESSON, MOST_TERMS = 1000, 10, 4000
"""How many term weights a model keeps. The faint ones find the last few relevant documents."""


def fit(space: Space, lessons: Lessons, goal: Goal) -> Linear:
    """Fit a profile's model to lessons of which at least one is relevant."""
    terms, documents = _numbered(space, lessons)
    emphasis = for_topic(space, lessons, documents, len(terms))
    order = np.lexsort([lessons.weights, lessons.origins, lessons.relevant, lessons.keys])
    costs = lessons.weights * np.where(lessons.relevant, 1, IRRELEVANT_COST)
    taught = Teacher(documents, order, lessons.relevant[order], costs[order], emphasis)
    sample = space.sample
    stream = Features(sample.counts.starts, space.sample_terms.columns, sample.weights, sample.meaning)
    rows = space.unjudged(lessons.keys)[:BACKGROUND]
    background = Teacher(
        stream, rows, np.zeros(len(rows), bool), np.full(len(rows), BACKGROUND_COST), emphasis
    )

    weights = emphasis.zeroed()
    _sweep(FIRST_SWEEPS, weights, taught, background)
    if len(rows):
        weights = reconsider(space, weights, taught, lessons.weights[order], background)
    _sweep(LAST_SWEEPS, weights, taught, background)

    held_out = np.empty(len(lessons))
    held_out[order] = taught.held_out(weights)
    sample_margins = margins(stream, np.arange(len(sample)), weights)
    sample_margins[rows] = background.held_out(weights)

    kept = _heaviest(terms, weights.terms, min(FIRST_TERMS + TERMS_A_LESSON * len(lessons), MOST_TERMS))
    weights = _pruned(weights, kept, space.sample_terms.mean_weights)
    bias = float(weights.bias[0])
    span = Span(bias, float(margins(documents, order[taught.relevant], weights).mean()))
    decision = decide(space, lessons, held_out, sample_margins, goal, span=span)

    relevant = emphasis.zeroed()
    add_documents(documents, order, np.maximum(taught.shares, 0), relevant, taught.emphasis)
    towards, net = (np.concatenate([some.terms[kept], some.meaning]) for some in (relevant, weights))
    return Linear(terms[kept], towards, towards - net, bias, decision)


def _numbered(space: Space, lessons: Lessons) -> tuple[Ints, Features]:
    """The terms of the sample and then the lessons' other terms, and the lessons over those columns."""
    known, documents = space.sample_terms.vocabulary, lessons.documents
    columns = known.columns(documents.counts.terms)
    unknown = np.flatnonzero(columns < 0)
    others = Vocabulary(documents.counts.terms[unknown])
    columns[unknown] = len(known) + others.columns(documents.counts.terms[unknown])
    values, meaning = documents.weights, documents.meaning
    for row in np.flatnonzero(lessons.origins == Origin.DESCRIPTION):
        # A description is short by design, not for want of anything to say.
        description = documents.weighted.take(np.array([row])).unit()
        values, meaning = values.copy(), meaning.copy()
        values[documents.counts.starts[row] : documents.counts.starts[row + 1]] = description.values
        # Where the stream does not know "knitting", the meaning of "knitting patterns" is that of "patterns".
        meaning[row] *= description.values**2 @ (space.vocabulary.columns(description.terms) >= 0)
    features = Features(documents.counts.starts, columns.view(np.uint32), values, meaning)
    return np.concatenate([known.terms, others.terms]), features


def _sweep(count: int, weights: Weights, *teachers: Teacher) -> None:
    for sweep in range(count):
        for teacher in teachers:
            teacher.sweep(weights, backwards=sweep % 2 == 1)


def _heaviest(terms: Ints, weights: Floats, count: int) -> Ints:
    """The columns of the weights that matter most, in order of term."""
    columns = np.flatnonzero(weights != 0)
    if len(columns) > count:
        # The term itself breaks ties, as its column depends on the order of the lessons.
        sizes = np.abs(weights[columns]).view(np.int32).astype(np.int64) << 32 | terms[columns]
        columns = columns[np.argpartition(-sizes, count)[:count]]
    return columns[np.argsort(terms[columns])]


def _pruned(weights: Weights, kept: Ints, usual_document: Floats) -> Weights:
    """Only the kept term weights. What the others add to the usual document goes into the bias."""
    terms = np.zeros_like(weights.terms)
    terms[kept] = weights.terms[kept]
    dropped = (weights.terms - terms)[: len(usual_document)] @ usual_document
    return Weights(terms, weights.meaning, weights.bias + dropped)
