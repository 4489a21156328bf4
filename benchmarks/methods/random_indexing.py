"""Fonseca Bruzón, López López and Medina Pagola (2015): eight variants on eight Reuters topics."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.corpora import load
from benchmarks.methods.corpus import sequences
from benchmarks.tables import figure, table
from core.arrays import Flags, Floats, Ints, unit
from core.features.random_indexing import VARIANTS, ContextVectors, RandomIndexing
from core.measures import f1
from core.methods import profiles
from core.methods.features import TermFeatures
from core.rows import Rows
from core.text.terms import Terms

TITLE = "Random Indexing: macro-F1 on eight Reuters topics"
TOPICS = ("wheat", "money-fx", "corn", "trade", "grain", "interest", "crude", "ship")
PUBLISHED = {
    **{"RI": 0.7626, "RI-MV": 0.7604, "wRI": 0.6964, "wRI-MV": 0.6964},
    **{"TRI": 0.6942, "TRI-MV": 0.6958, "RRI": 0.7078, "RRI-MV": 0.7068},
}
DIMENSION, FOLDS = 5000, 5


def _context(
    settings: RandomIndexing, sequence: Rows, counts: Rows, keys: Ints, *, weighed: bool
) -> ContextVectors:
    terms = Terms(sequence, counts, "", np.zeros((len(sequence.terms), 2), np.int32))
    context = ContextVectors(settings)
    context.update(terms, keys)
    if weighed and settings.variant == "RRI":
        return context.reflected(lambda: [terms], np.ones(len(context.vocabulary), np.float32))
    return context.finished(lambda: [terms])


def _readings(settings: RandomIndexing, sequence: Rows, training: Ints) -> Iterator[tuple[str, Floats]]:
    """Every document's vector, under each way to fill in the weighting that the paper leaves open."""
    counts = sequence.merged()
    features = TermFeatures.of(counts.take(training))
    idf = features.idf_of(counts.terms)
    tf_idf, log_tf_idf = counts.valued(counts.values * idf), counts.valued((1 + np.log(counts.values)) * idf)
    context = _context(settings, sequence.take(training), counts.take(training), training, weighed=False)
    yield "Literal", context.embed(tf_idf, unit_terms=False)
    yield "Normalised", unit(context.embed(tf_idf))
    neighbours = sequence.valued(features.idf_of(sequence.terms)).take(training)
    context = _context(settings, neighbours, log_tf_idf.unit().take(training), training, weighed=True)
    yield "Matching", context.embed(log_tf_idf, unit_terms=False)


def _macro_f1(documents: Floats, truth: Flags, training: Flags) -> float:
    relevant, irrelevant = (side.T @ documents[training] for side in (truth[training], ~truth[training]))
    accepted = profiles.margins(documents[~training], relevant, irrelevant) > 0
    return float(np.mean([f1(*topic) for topic in zip(truth[~training].T, accepted.T, strict=True)]))


def run(folder: Path) -> None:
    records = load(folder, "reuters21578", TOPICS)
    sequence = sequences(records)
    truth = np.array([[topic in record.topics for topic in TOPICS] for record in records])
    folds = np.random.default_rng(0).permutation(len(records)) % FOLDS
    results = defaultdict(list)
    for variant, subtract_mean, fold in product(VARIANTS, (False, True), range(FOLDS)):
        settings = RandomIndexing(variant, subtract_mean, DIMENSION)
        for reading, documents in _readings(settings, sequence, np.flatnonzero(folds != fold)):
            results[variant + "-MV" * subtract_mean, reading].append(
                _macro_f1(documents, truth, folds != fold)
            )
    rows = {}
    for name, published in PUBLISHED.items():
        matching, *others = (
            float(np.mean(results[name, reading])) for reading in ("Matching", "Literal", "Normalised")
        )
        rows[name] = [
            f"{published:.4f}"[1:],
            figure(matching),
            f"{matching - published:+.3f}",
            *map(figure, others),
        ]
    table(["Variant", "Published", "Matching", "Difference", "Literal", "Normalised"], rows)
