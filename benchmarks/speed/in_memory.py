"""Raw text to decisions on one core, with nothing stored."""

from itertools import batched
from pathlib import Path

import numpy as np

from app.domain.content import as_bytes, keys_of
from app.runtime.jit_warm_up import warm_up
from benchmarks.speed import peers
from benchmarks.speed.workload import BATCH, CORPORA, Workload, seconds, workload
from benchmarks.tables import header, row
from core.decision import Goal
from core.features.random_indexing import ContextVectors, RandomIndexing
from core.models import adaptive
from core.scorer import Scorer
from core.space import Sample, Space
from core.text import terms
from core.text.terms import read_terms
from core.training_set import Origin, TrainingSet
from core.vectors import Documents


def _tamiz(work: Workload, profiles: int) -> float:
    # As in a service, only the history's words are known when the stream begins.
    terms._known_words[:] = 0
    contents = [(document["title"], document["text"]) for document in work.history]
    history, keys = read_terms(contents), keys_of(as_bytes(contents))
    context = ContextVectors(RandomIndexing())
    context.update(history, keys)
    documents = Documents.of_terms(history.counts)
    space = Space.build(context, Sample(documents, keys, keys, history.in_lower_case()), per_day=1, clock=0)
    taught = TrainingSet(
        space.encode(documents),
        np.ones(len(keys), bool),
        np.ones(len(keys)),
        np.full(len(keys), Origin.LABEL),
        keys,
    )
    models = [
        adaptive.fit(space, taught.take(np.array(places)), Goal()) for places in work.examples(profiles)
    ]
    scorer = Scorer().changed(dict(enumerate(models, 1)))
    batches = list(batched(((document["title"], document["text"]) for document in work.stream), BATCH))
    return len(work.stream) / seconds(
        lambda: [
            len(scorer.match(space.encode(Documents.of_terms(read_terms(batch).counts))).scores)
            for batch in batches
        ]
    )


def run(folder: Path) -> None:
    warm_up()
    header("Documents", "Profiles", "Tamiz", "scikit-learn", "Vowpal Wabbit", "Ratio to scikit-learn")
    for name, kind in CORPORA.items():
        work = workload(folder, name)
        for profiles in (1, 100, 1000, 10_000) if name == "reuters21578" else (1000,):
            ours, theirs = _tamiz(work, profiles), peers.scikit_learn(work.stream, profiles)
            row(kind, profiles, ours, theirs, peers.vowpal_wabbit(work.stream, profiles), ours / theirs)
