"""Linström and Täckström (2004), on five newsgroups in place of their Swedish news."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from benchmarks.corpora import load
from benchmarks.methods.corpus import classes_of, sequences
from benchmarks.tables import figure, table
from core.arrays import Floats, Ints
from core.methods.features import TermFeatures, highest, variances
from core.methods.rbf import MAX_ITERATIONS, SETTLED, Centres, fit_output, place_centres
from core.rows import Rows

TITLE = "RBF network: accuracy on five newsgroups"
GROUPS = ("comp.graphics", "rec.sport.hockey", "sci.med", "soc.religion.christian", "talk.politics.mideast")
TRAINING, TEST, DRAWS, CENTRES = 90, 10, 20, 220
PUBLISHED_OFFSET = 0.2


def _network(
    training: sparse.csr_array,
    targets: Floats,
    test: sparse.csr_array,
    seeds: Ints,
    iterations: int = MAX_ITERATIONS,
) -> Ints:
    centres = place_centres(training, training[seeds], iterations=iterations)
    output, _ = fit_output(centres.activations(training), targets, np.ones(len(targets)))
    return output(centres.activations(test)).argmax(axis=1)


def _literal_network(
    training: sparse.csr_array, targets: Floats, test: sparse.csr_array, seeds: Ints
) -> Ints:
    """One width throughout, offset starting centres, and plain least squares."""
    terms = training.shape[1]
    width = terms * (training.max() - training.min()) ** 2 / CENTRES
    start = Centres(training[seeds].T.toarray() + PUBLISHED_OFFSET, width)
    centres = start.settled(training, tolerance=SETTLED * terms / CENTRES)
    weights = np.linalg.lstsq(centres.activations(training), targets)[0]
    predicted: Ints = (centres.activations(test) @ weights).argmax(axis=1)
    return predicted


def _predictions(training: Rows, classes: Ints, test: Rows, seeds: Ints) -> Iterator[tuple[str, Ints]]:
    features, targets = TermFeatures.of(training), np.eye(len(GROUPS))[classes]
    known, unknown = features.matrix(training), features.matrix(test)
    yield "Two widths, all terms", _network(known, targets, unknown, seeds)
    few = features.select(highest(variances(known), 2000))
    yield (
        "Two widths, 2,000 highest variances",
        _network(few.matrix(training), targets, few.matrix(test), seeds),
    )
    yield "Two widths, without EM", _network(known, targets, unknown, seeds, iterations=0)
    shares = [
        normalize(rows.matrix(features.vocabulary).astype(np.float64), "l1") for rows in (training, test)
    ]
    kept = highest(variances(shares[0]), 1000)
    literal = _literal_network(shares[0][:, kept], targets, shares[1][:, kept], seeds)
    yield "Literal, relative frequencies, 1,000 highest variances", literal
    yield "LinearSVC", LinearSVC(random_state=0).fit(known, classes).predict(unknown)


def run(folder: Path) -> None:
    records = load(folder, "20newsgroups", GROUPS)
    counts, classes = sequences(records).merged(), classes_of(records, GROUPS)
    accuracies = defaultdict(list)
    for draw in range(DRAWS):
        rng = np.random.default_rng(draw)
        drawn = [rng.permutation(np.flatnonzero(classes == group)) for group in range(len(GROUPS))]
        training = np.concatenate([rows[:TRAINING] for rows in drawn])
        test = np.concatenate([rows[-TEST:] for rows in drawn])
        seeds = rng.permutation(len(training))[:CENTRES]
        for name, predicted in _predictions(
            counts.take(training), classes[training], counts.take(test), seeds
        ):
            accuracies[name].append(np.mean(predicted == classes[test]))
    rows = {name: [figure(np.mean(draws)), figure(np.std(draws))] for name, draws in accuracies.items()}
    table(["Reading", "Accuracy", "SD"], {"Published, at best, on Swedish news": [".90–.95", ""]} | rows)
