from dataclasses import replace

import numpy as np
import pytest

from core import scorer
from core.coverage import Coverage
from core.decision import Decision
from core.linear import Linear
from core.rows import Rows, Vocabulary
from core.scorer import Scorer
from core.vectors import Documents, Vectors

DENSE = 4


def some_terms(rng, count):
    # A few terms are common to most profiles, so that both halves of the index are used.
    return np.unique(rng.zipf(1.3, count) % 500 + 1).astype(np.uint32)


def documents(rng, count):
    rows = [some_terms(rng, 12) for _ in range(count)]
    weights = rng.random(sum(map(len, rows)), np.float32)
    counts = Rows(np.cumsum([0, *map(len, rows)]), np.concatenate(rows), weights)
    fields = Rows(np.arange(count + 1), rng.integers(501, 504, count, np.uint32), np.ones(count, np.float32))
    return Vectors(
        replace(Documents.of_terms(counts), fields=fields), weights, rng.random((count, DENSE), np.float32)
    )


def model(rng):
    terms, described = (
        np.append(some_terms(rng, 20), np.uint32(502)),
        some_terms(rng, rng.integers(4)),
    )
    relevant, irrelevant = rng.random((2, len(terms) + DENSE), np.float32)
    coverage = Coverage(described, np.full(len(described), 1 / max(len(described), 1), np.float32))
    return Linear(
        terms,
        relevant,
        irrelevant,
        rng.normal(),
        coverage,
        rng.random(2, np.float32),
        Decision(2, -1, rng.normal(), rng.random()),
    )


def test_after_any_changes_the_scorer_agrees_with_each_model(monkeypatch):
    monkeypatch.setattr(scorer, "STACK_WIDTH", 32)
    monkeypatch.setattr(scorer, "SLICE", 7)
    rng, stacked, models = np.random.default_rng(0), Scorer(), {}
    batch, numbers = documents(rng, 20), np.arange(1, 101, dtype=np.uint32)
    for size in [80, *rng.integers(1, 12, 40)]:
        changes = {n: model(rng) if rng.random() < 0.8 else None for n in rng.choice(numbers, size).tolist()}
        stacked, models = stacked.changed(changes), models | changes
        scores, accepted = stacked.judge(batch, Vocabulary(numbers))
        for number in numbers.tolist():
            own = models.get(number)
            assert scores[:, number - 1] == pytest.approx(own.scores(batch) if own else 0, abs=1e-5)
            assert (accepted[:, number - 1] == (own.accepts(batch) if own else False)).all()
        matches = stacked.match(batch)
        assert len(matches.scores) == accepted.sum() > 0
        assert matches.scores == pytest.approx(scores[matches.documents, matches.profiles - 1])


def test_a_change_leaves_the_earlier_scorer_as_it_was():
    rng = np.random.default_rng(1)
    batch, first = documents(rng, 30), Scorer().changed({n: model(rng) for n in range(1, 9)})
    before = first.match(batch).profiles.tolist()
    assert first.changed(dict.fromkeys(range(1, 9))).match(batch).profiles.tolist() == []
    assert first.match(batch).profiles.tolist() == before != []
