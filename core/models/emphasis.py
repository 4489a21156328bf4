"""How freely each weight of the default model may grow."""

import numpy as np

from core.arrays import Flags, Floats, kernel
from core.models.base import Lessons
from core.models.hinge import Features, Weights
from core.space import Space

KEYWORD = 15.0
"""How much more freely a term's weight grows when all relevant lessons hold it and nothing else does."""
UNSEEN_LESSONS = 2.0
"""Added to the count of relevant lessons, so that a term shared by the first two is not yet a keyword."""
SAMPLE_AS_LESSONS = 30.0
"""How many irrelevant lessons the sample is worth in telling how common a term is."""
FIRST_MEANING, LAST_MEANING, MEANING_HALVED_AT = 0.5, 0.15, 30.0
"""Meaning finds the topic, and terms its border: its emphasis falls as irrelevant lessons come."""
CONTESTED_MEANING = 0.03
"""The share of that emphasis which is left where the border runs through the topic."""
BIAS = 0.4


@kernel
def _tally(documents: Features, relevant: Flags, weights: Floats, width: int) -> Floats:
    """For each term, the summed weight of the irrelevant documents that hold it, and of the relevant."""
    tallies = np.zeros((2, width))
    for row in range(len(weights)):
        tally = tallies[int(relevant[row])]
        for at in range(documents.starts[row], documents.starts[row + 1]):
            tally[documents.columns[at]] += weights[row]
    return tallies


def for_topic(space: Space, lessons: Lessons, documents: Features, width: int) -> Weights:
    """Favour terms that recur in relevant lessons and are rare elsewhere: many topics hang on a keyword."""
    against, towards = _tally(documents, lessons.relevant, lessons.weights.astype(np.float64), width)
    relevant, irrelevant = lessons.weights[lessons.relevant], lessons.weights[~lessons.relevant].sum()
    rates = space.sample_terms.rates
    recurring = np.flatnonzero(towards > relevant.max())
    sampled = recurring[recurring < len(rates)]
    against[sampled] += SAMPLE_AS_LESSONS * rates[sampled]
    excess = (towards[recurring] - relevant.max()) / (relevant.sum() + UNSEEN_LESSONS)
    excess -= against[recurring] / (irrelevant + SAMPLE_AS_LESSONS)
    terms = np.ones(width, np.float32)
    # Before there is a stream, a keyword cannot be told from a word that every document holds.
    compared = len(space.sample) + irrelevant
    terms[recurring] += KEYWORD * compared / (compared + SAMPLE_AS_LESSONS) * np.maximum(excess, 0) ** 2
    meaning = LAST_MEANING + (FIRST_MEANING - LAST_MEANING) / (1 + irrelevant / MEANING_HALVED_AT)
    return Weights(
        terms, np.full(documents.meaning.shape[1], meaning, np.float32), np.full(1, BIAS, np.float32)
    )


def for_contest(space: Space, usual: Weights, contest: float) -> Weights:
    """Move a share of the way from the usual emphasis to one that tells apart documents on one topic.

    What parts a trial from a review of the same drug is everyday words, which idf all but silences.
    """
    share, levelling = np.float32(contest), space.sample_terms.levelling
    terms = usual.terms ** (1 - share)
    terms[: len(levelling)] *= levelling**share
    terms[len(levelling) :] *= levelling.min(initial=1) ** share
    return Weights(terms, usual.meaning * np.float32(CONTESTED_MEANING) ** share, usual.bias)
