from dataclasses import replace

import numpy as np
import pytest

from core.coverage import Coverage
from core.decision import Decision, Goal
from core.linear import Linear
from core.models import adaptive
from core.models.comparison import compare
from core.models.folds import NEVER_HELD_OUT, folds_of
from core.training_set import Origin
from tests import news
from tests.core.examples import others, read, space_of, teach, texts, unwatched

WHEAT, OTHERS = texts("wheat", 15), others("wheat", 4)


def silent(space, training, goal):
    model = adaptive.fit(space, training, goal)
    return replace(model, decision=replace(model.decision, margin_threshold=np.inf))


def duel(challenger, incumbent, relevant=WHEAT, irrelevant=OTHERS, goal=None):
    training = teach(space_of(), relevant, irrelevant)
    return compare(space_of(), training, goal or Goal(), challenger, incumbent, unwatched)


def test_only_the_better_model_wins():
    result = duel(adaptive.fit, silent)
    assert result.clear_win
    assert (result.labels, result.incumbent_f1) == (35, 0)
    assert not duel(silent, adaptive.fit).clear_win


def test_a_tie_is_no_win():
    assert not duel(adaptive.fit, adaptive.fit).clear_win


def test_under_a_set_goal_only_the_ranking_counts():
    assert not duel(adaptive.fit, silent, goal=Goal("recall", 0.9)).clear_win


@pytest.mark.parametrize("count", [1, 4])
def test_a_few_labels_show_no_clear_win(count):
    assert not duel(adaptive.fit, silent, WHEAT[:count]).clear_win


def test_a_flood_that_the_labels_cannot_see_is_no_win():
    def delivering(*words):
        """A learner whose model delivers whatever holds one of some words."""
        terms = read([" ".join(words)])[0].counts.terms
        weights = np.pad(np.ones(len(terms), np.float32), (0, space_of().sample.dense.shape[1]))
        no_coverage = Coverage(terms[:0], weights[:0]), np.zeros(2, np.float32)
        return lambda *_: Linear(terms, weights, 0 * weights, 0, *no_coverage, Decision(1, 0, 1e-6))

    wheat, rates, incumbent = texts("wheat", 30), texts("rates", 10), delivering("barley")
    assert duel(delivering(news.TOPICS["wheat"]), incumbent, wheat, rates).clear_win
    result = duel(delivering(*(news.TOPICS[topic] for topic in ("wheat", "film"))), incumbent, wheat, rates)
    assert result.challenger_f1 > result.incumbent_f1
    assert result.confidence > 0.95
    assert not result.clear_win


def test_each_label_is_held_out_once():
    taught = []

    def spy(space, training, goal):
        taught.extend(training.keys.tolist())
        return adaptive.fit(space, training, goal)

    duel(spy, adaptive.fit)
    assert np.unique(taught, return_counts=True)[1].tolist() == [4] * 35


def test_folds_share_out_each_class_whatever_the_order():
    training = teach(space_of(), WHEAT, OTHERS)
    folds, backwards = folds_of(training, 5), np.arange(len(training))[::-1]
    assert np.bincount(folds[training.relevant]).tolist() == [3] * 5
    assert (folds_of(training.take(backwards), 5) == folds[backwards]).all()


def test_copies_share_a_fold_and_a_description_has_none():
    training = teach(space_of(), ["wheat prices", *WHEAT, WHEAT[0]])
    training.origins[0] = Origin.DESCRIPTION
    folds = folds_of(training, 5)
    assert (folds[0], folds[1]) == (NEVER_HELD_OUT, folds[-1])
