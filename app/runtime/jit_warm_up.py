"""Run the hot loops once on made-up text, so that no request waits for them to be compiled."""

import numpy as np

from app.domain.content import Readable, as_bytes, contents_of, keys_of
from app.domain.json_size import check_json_size
from app.runtime.profile_index import ProfileIndex
from app.runtime.vectorizer import read_documents
from app.storage import matches
from core import copies
from core.decision import Goal
from core.features.random_indexing import ContextVectors, RandomIndexing
from core.models import adaptive
from core.query.parsing import parse
from core.query.percolator import Percolator
from core.query.values import Subject
from core.scorer import Scorer
from core.space import Sample, Space
from core.text.terms import read_terms
from core.training_set import Origin, TrainingSet


def warm_up() -> None:
    texts = (f"word{number % 7} word{number % 11} word{number % 13}" for number in range(60))
    readable = [Readable("", text, "source") for text in texts]
    terms, contents, rows = read_terms(contents_of(readable)), as_bytes(contents_of(readable)), np.arange(4)
    signatures = copies.sign(contents)
    copies.RecentSignatures().add(signatures, np.arange(len(contents)) + 1)
    copies.resemble(*signatures[:2])
    context, keys = ContextVectors(RandomIndexing(dimension=32, max_terms=100)), keys_of(contents)
    context.update(terms, keys)
    documents = read_documents(readable, None, terms)
    space = Space.build(context, Sample(documents, keys, keys, terms.in_lower_case()), per_day=1, clock=0)
    vectors, origins = space.encode(documents), np.where(rows, Origin.LABEL, Origin.DESCRIPTION)
    model = adaptive.fit(
        space, TrainingSet(vectors.take(rows), rows < 3, np.ones(len(rows)), origins, keys[rows]), Goal()
    )
    model.margins(vectors)
    found = Scorer().changed({1: model}).match(vectors)
    ProfileIndex([], {}).render(matches.pack(found, len(vectors)), None)
    percolator, subject = Percolator.of([parse('"two words"')]), Subject("", "two words")
    percolator.match([subject])
    percolator.spans(subject, 1)
    check_json_size(b"{}")
