"""Spaces built from any texts."""

import numpy as np

from core.context import ContextVectors, RandomIndexing
from core.space import SAMPLE_SIZE, Space
from tests.core.classroom import read


def space_from(stream):
    context = ContextVectors(RandomIndexing(dimension=256, max_terms=4000))
    terms, keys = read(stream)
    context.update(terms, keys)
    sample = np.argsort(keys)[:SAMPLE_SIZE]
    return Space.build(context, terms.counts.take(sample), keys[sample], per_day=100, clock=0)
