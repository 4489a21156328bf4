"""Du, Ji, Wu and Wu (2014): self-training on the five comp.* newsgroups, against Naive Bayes and EM."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize

from benchmarks.corpora import load
from benchmarks.methods.corpus import classes_of, sequences
from benchmarks.tables import figure, table
from core.arrays import Ints
from core.measures import macro_f1
from core.methods.features import TermFeatures, highest, information_gains
from core.methods.pheromone import UNASSIGNED, JoiningRules, densities, self_train
from core.rows import Rows

TITLE = "Pheromone self-training: macro-F1 on the five comp.* newsgroups, by share labelled"
GROUPS = (
    *("comp.graphics", "comp.os.ms-windows.misc", "comp.sys.ibm.pc.hardware"),
    *("comp.sys.mac.hardware", "comp.windows.x"),
)
SHARES, DRAWS, SELECTED_TERMS, EM_ITERATIONS = (0.05, 0.1, 0.2, 0.3), 10, 1000, 15


def _split(classes: Ints, share: float, rng: np.random.Generator) -> list[Ints]:
    """Labelled, unlabelled and test rows. A fifth is test; of the rest, half is unlabelled."""
    parts = []
    for group in range(len(GROUPS)):
        rows = rng.permutation(np.flatnonzero(classes == group))
        test, rest = np.split(rows, [len(rows) // 5])
        parts.append((rest[: round(share * len(rest))], rest[len(rest) // 2 :], test))
    return [np.concatenate(rows) for rows in zip(*parts, strict=True)]


def _colonies(
    parts: list[sparse.csr_array], classes: Ints, rules: JoiningRules, rng: np.random.Generator
) -> Ints:
    labelled, unlabelled, test = parts
    joined = self_train(labelled, classes, unlabelled, rules, rng)
    recruited = joined != UNASSIGNED
    ants = sparse.vstack([labelled, unlabelled[recruited]], format="csr")
    return densities(test, ants, np.append(classes, joined[recruited]), rules.spread).argmax(axis=1)


def _naive_bayes(parts: list[sparse.csr_array], classes: Ints, iterations: int) -> Ints:
    """In EM each unlabelled document joins every class, weighted by the last model's belief."""
    labelled, unlabelled, test = parts
    model = MultinomialNB().fit(labelled, classes)
    everyone = sparse.vstack([labelled, *[unlabelled] * len(GROUPS)], format="csr")
    targets = np.append(classes, np.repeat(range(len(GROUPS)), unlabelled.shape[0]))
    for _ in range(iterations):
        beliefs = np.append(np.ones(len(classes)), model.predict_proba(unlabelled).T)
        model = MultinomialNB().fit(everyone, targets, sample_weight=beliefs)
    predicted: Ints = model.predict(test)
    return predicted


def _equal_lengths(parts: list[sparse.csr_array]) -> list[sparse.csr_array]:
    length = sparse.vstack(parts[:2]).sum(axis=1).mean()
    return [length * normalize(part, "l1") for part in parts]


def _predictions(parts: list[Rows], classes: Ints, rng: np.random.Generator) -> Iterator[tuple[str, Ints]]:
    seen = Rows.join(parts[:2])
    every, repeated = TermFeatures.of(seen), TermFeatures.of(seen, min_frequency=2)
    selected = every.select(highest(information_gains(every.matrix(parts[0]), classes), SELECTED_TERMS))
    vectors = [selected.matrix(part) for part in parts]
    paper = JoiningRules(joining="random")
    yield "Pheromone, the paper's reading", _colonies(vectors, classes, paper, rng)
    labelled, _, test = vectors
    yield "The same without self-training", densities(test, labelled, classes, paper.spread).argmax(axis=1)
    counts = [part.matrix(selected.vocabulary) for part in parts]
    yield "Naive Bayes, raw counts", _naive_bayes(counts, classes, 0)
    yield "NB+EM, raw counts", _naive_bayes(counts, classes, EM_ITERATIONS)
    yield "NB+EM, equal lengths", _naive_bayes(_equal_lengths(counts), classes, EM_ITERATIONS)
    vectors = [repeated.matrix(part) for part in parts]
    yield "Pheromone, the default reading", _colonies(vectors, classes, JoiningRules(), rng)
    counts = _equal_lengths([part.matrix(repeated.vocabulary) for part in parts])
    yield "NB+EM, equal lengths, the default's terms", _naive_bayes(counts, classes, EM_ITERATIONS)


def run(folder: Path) -> None:
    records = load(folder, "20newsgroups", GROUPS)
    counts, classes = sequences(records).merged(), classes_of(records, GROUPS)
    results: defaultdict[str, defaultdict[float, list[float]]] = defaultdict(lambda: defaultdict(list))
    for share, draw in product(SHARES, range(DRAWS)):
        rng = np.random.default_rng(draw)
        labelled, _, test = split = _split(classes, share, rng)
        for name, predicted in _predictions([counts.take(rows) for rows in split], classes[labelled], rng):
            results[name][share].append(macro_f1(classes[test], predicted))
    rows = {name: [figure(float(np.mean(row[share]))) for share in SHARES] for name, row in results.items()}
    published = {"Published": ["under .60", *[".60 or more"] * 3]}
    table(["Method", *(f"{share:.0%}" for share in SHARES)], published | rows)
