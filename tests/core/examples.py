"""A small stream of made-up stories, its space, and training sets from it."""

from functools import cache

import numpy as np

from app.domain.content import as_bytes, keys_of
from core.features.random_indexing import ContextVectors, RandomIndexing
from core.space import SAMPLE_SIZE, Sample, Space
from core.text.terms import read_terms
from core.training_set import Origin, TrainingSet
from core.vectors import Documents
from tests import news


def texts(topic, count, start=0):
    return [news.text(topic, number) for number in range(start, start + count)]


def others(topic, each, start=0):
    return [text for other in news.TOPICS if other != topic for text in texts(other, each, start)]


def read(some):
    contents = [("", text) for text in some]
    return read_terms(contents), keys_of(as_bytes(contents))


STREAM = [story["text"] for story in news.stream(40)]
UNLABELLED = read(STREAM)[0].counts


def space_from(stream, **settings):
    terms, keys = read(stream)
    context = ContextVectors(RandomIndexing(**{"dimension": 256, "max_terms": 4000} | settings))
    context.update(terms, keys)
    sample, context = np.argsort(keys)[:SAMPLE_SIZE], context.finished(lambda: [terms])
    documents, lower_case = Documents.of_terms(terms.counts).take(sample), terms.in_lower_case().take(sample)
    return Space.build(context, Sample(documents, keys[sample], sample, lower_case), per_day=100, clock=0)


@cache
def space_of(each=40, **settings):
    return space_from([story["text"] for story in news.stream(each)], **{"dimension": 1024} | settings)


def encode(space, some):
    return space.encode(Documents.of_terms(read(some)[0].counts))


def teach(space, relevant, irrelevant=()):
    both = [*relevant, *irrelevant]
    keys = read(both)[1]
    answers = np.arange(len(keys)) < len(relevant)
    return TrainingSet(
        encode(space, both), answers, np.ones(len(keys)), np.full(len(keys), Origin.LABEL), keys
    )


def unwatched(share):
    pass
