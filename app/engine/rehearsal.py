"""Run the hot loops once on made-up text, so that no request waits for them to be compiled."""

import numpy as np

from app.engine.directory import Directory
from app.engine.encoding import as_bytes, keys_of
from app.storage import matches
from app.storage.packing import pack, unpack
from core import copies
from core.context import ContextVectors, RandomIndexing
from core.models import adaptive
from core.models.base import Goal, Lessons, Origin
from core.scorer import Scorer
from core.space import Space
from core.text.terms import read_terms


def rehearse() -> None:
    contents = [("", f"word{number % 7} word{number % 11} word{number % 13}") for number in range(60)]
    terms, texts, rows = read_terms(contents), as_bytes(contents), np.arange(4)
    signatures = copies.sign(texts)
    copies.RecentSignatures().add(signatures, np.arange(len(texts)) + 1)
    copies.resemble(*signatures[:2])
    context, keys = ContextVectors(RandomIndexing(dimension=32, max_terms=100)), keys_of(texts)
    context.update(terms, keys)
    ContextVectors.from_arrays(unpack(pack(dict(context.named_arrays()))))
    space = Space.build(context, terms.counts, keys, per_day=1, clock=0)
    vectors = space.encode(terms)
    lessons = Lessons(
        vectors.take(rows), rows < 3, np.ones(len(rows)), np.full(len(rows), Origin.LABEL), keys[rows]
    )
    model = adaptive.fit(space, lessons, Goal())
    model.margins(vectors)
    found = Scorer().changed({1: model}).match(vectors)
    Directory([]).render(matches.pack(found, found.profiles > 0, len(vectors)), None)
