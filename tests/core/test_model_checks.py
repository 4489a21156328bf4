"""The checks that every model passes."""

from dataclasses import replace

import numpy as np
import pytest

from app.storage.packing import pack, unpack
from core.decision import Goal
from core.measures import f1
from core.models.catalog import LEARNERS, LOADERS, METHODS
from core.space import Space
from tests import news
from tests.core.examples import UNLABELLED, encode, others, space_of, teach, texts, unwatched

WHEAT, OTHERS = texts("wheat", 12), others("wheat", 4)
UNSEEN = texts("wheat", 20, 500) + others("wheat", 20, 500)


@pytest.fixture(params=[*LEARNERS, *METHODS])
def name(request):
    return request.param


@pytest.fixture
def fit(name):
    def fit_training(training, space=None, goal=None, unlabelled=UNLABELLED):
        learner = LEARNERS.get(name) or METHODS[name].learner(unlabelled, METHODS[name].params(), unwatched)
        return learner(space or space_of(), training, goal or Goal())

    return fit_training


@pytest.fixture
def training():
    return teach(space_of(), WHEAT, OTHERS)


@pytest.fixture
def probes():
    return encode(space_of(), news.PROBES)


def test_it_delivers_unseen_stories_on_its_topic(name, fit, training):
    model = fit(training)
    assert model.name == name
    assert f1(np.arange(len(UNSEEN)) < 20, model.accepts(encode(space_of(), UNSEEN))) > 0.9


def test_a_verdict_is_a_score_at_or_over_the_threshold(fit, training, probes):
    model = fit(training)
    scores = model.scores(probes)
    assert ((scores >= 0) & (scores <= 1)).all()
    assert ((scores >= model.decision.threshold) == model.accepts(probes)).all()


def test_a_batch_scores_like_its_documents_alone(fit, training, probes):
    model = fit(training)
    alone = [model.scores(encode(space_of(), [text]))[0] for text in news.PROBES]
    assert alone == pytest.approx(model.scores(probes), abs=1e-5)


def test_a_long_batch_and_an_empty_one(fit, training, probes):
    model = fit(training)
    rows = np.arange(2500) % len(probes)
    assert model.margins(probes.take(rows)) == pytest.approx(model.margins(probes)[rows], abs=1e-5)
    assert model.margins(encode(space_of(), [])).shape == (0,)


def stored(learned):
    return unpack(pack(learned.to_arrays()))


def test_a_stored_model_scores_the_same(name, fit, training, probes):
    if method := METHODS.get(name):
        trained = method.train(training, UNLABELLED, method.params(), unwatched)
        model = trained.fit(space_of(), training, Goal())
        loaded = method.load(stored(trained)).restore(stored(model))
    else:
        model = fit(training)
        loaded = LOADERS[name](stored(model), space_of())
    assert loaded.decision == model.decision
    assert loaded.scores(probes) == pytest.approx(model.scores(probes), abs=1e-6)


def test_the_same_examples_give_the_same_model(fit, training, probes):
    assert (fit(training).scores(probes) == fit(training).scores(probes)).all()


def test_the_order_of_examples_and_of_the_stream_does_not_matter(fit, training, probes):
    rng = np.random.default_rng(0)
    unlabelled = UNLABELLED.take(rng.permutation(len(UNLABELLED)))
    shuffled = fit(training.take(rng.permutation(len(training))), unlabelled=unlabelled)
    assert shuffled.scores(probes) == pytest.approx(fit(training).scores(probes), abs=1e-4)


def test_a_document_without_known_terms_is_not_delivered(fit, training):
    model, blanks = fit(training), encode(space_of(), ["", "🚀🚀", "zzyzx qwertz"])
    assert np.isfinite(model.scores(blanks)).all()
    assert not model.accepts(blanks).any()


def test_examples_without_terms_do_no_harm(fit, probes):
    model = fit(teach(space_of(), [*WHEAT, "🚀"], [*OTHERS, "!"]))
    assert model.accepts(probes).tolist() == [topic == "wheat" for topic in [*news.TOPICS] * 2]


def test_relevant_examples_alone_are_enough(fit, probes):
    model = fit(teach(space_of(), WHEAT))
    assert model.accepts(probes).tolist() == [topic == "wheat" for topic in [*news.TOPICS] * 2]


@pytest.mark.parametrize(
    ("relevant", "irrelevant"),
    [(WHEAT[:1], []), (WHEAT[:1] * 12, []), (WHEAT[:1] * 12, WHEAT[:1] * 6), (["wheat " * 100_000], ["🚀"])],
    ids=["one", "copies", "contradiction", "huge"],
)
@pytest.mark.parametrize("with_stream", [True, False])
def test_degenerate_examples_give_finite_scores(fit, relevant, irrelevant, with_stream):
    space, unlabelled = (space_of(), UNLABELLED) if with_stream else (Space.empty(), UNLABELLED.take([]))
    model = fit(teach(space, relevant, irrelevant), space, unlabelled=unlabelled)
    assert np.isfinite([*model.scores(encode(space, news.PROBES)), model.decision.threshold]).all()


def test_it_learns_before_there_is_a_stream(fit):
    space = Space.empty()
    model = fit(teach(space, WHEAT, OTHERS), space, unlabelled=UNLABELLED.take([]))
    assert f1(np.arange(len(UNSEEN)) < 20, model.accepts(encode(space, UNSEEN))) > 0.8


def test_a_faded_example_counts_for_less(fit):
    training = teach(space_of(), WHEAT + texts("film", 12), texts("rates", 8))
    faded = replace(training, weights=np.where(np.arange(len(training)) < 12, 0.05, 1))
    wheat = encode(space_of(), UNSEEN[:20])
    assert fit(faded).margins(wheat).mean() < fit(training).margins(wheat).mean()


def test_a_recall_goal_delivers_no_less_than_a_precision_goal(fit, training):
    eager, careful = (fit(training, goal=Goal(kind, 0.99)) for kind in ("recall", "precision"))
    unseen = encode(space_of(), UNSEEN)
    assert eager.decision.margin_threshold != careful.decision.margin_threshold
    assert eager.accepts(unseen).sum() >= careful.accepts(unseen).sum()


def test_a_daily_budget_limits_what_it_delivers(fit, training):
    unseen = encode(space_of(), UNSEEN)
    assert fit(training, goal=Goal("per_day", 3)).accepts(unseen).mean() < 0.12
