"""What `rbf` and `pheromone` do between one job and the next."""

from itertools import pairwise

import numpy as np
import pytest

from app.storage.packing import pack, unpack
from core.decision import Goal
from core.models import pheromone, rbf
from core.models.catalog import METHODS
from core.models.trained import draw_pool, fingerprints
from tests import news
from tests.core.examples import UNLABELLED, encode, others, read, space_of, teach, texts, unwatched

WHEAT, OTHERS = texts("wheat", 12), others("wheat", 4)


@pytest.fixture(params=METHODS)
def method(request):
    return METHODS[request.param]


def train(method, progress=unwatched, **params):
    return method.train(teach(space_of(), WHEAT, OTHERS), UNLABELLED, method.params(**params), progress)


def margins(trained, relevant, irrelevant, probes=news.PROBES):
    model = trained.fit(space_of(), teach(space_of(), relevant, irrelevant), Goal())
    return model.margins(encode(space_of(), probes))


def test_a_stored_result_fits_the_same_model(method):
    trained = train(method)
    loaded = method.load(unpack(pack(trained.to_arrays())))
    assert loaded.measures == trained.measures
    assert margins(loaded, WHEAT, OTHERS) == pytest.approx(margins(trained, WHEAT, OTHERS))


def test_it_serves_in_a_later_space(method):
    later = space_of(60, variant="TRI", dimension=256)
    model = train(method).fit(later, teach(later, WHEAT, OTHERS), Goal())
    assert model.accepts(encode(later, news.PROBES)).tolist() == [t == "wheat" for t in [*news.TOPICS] * 2]


def test_a_new_label_counts_without_a_job(method):
    trained, story = train(method), texts("wheat", 1, 900)
    disliked, unjudged, liked = (
        margins(trained, WHEAT + yes, OTHERS + no, story)[0]
        for yes, no in [([], story), ([], []), (story, [])]
    )
    assert disliked < unjudged < liked


def test_flipped_labels_do_not_live_on(method):
    film = texts("film", 12)
    flipped = margins(train(method), film, WHEAT, [news.text("film", 900), news.text("wheat", 900)])
    assert flipped[0] > flipped[1] + 0.1


def test_progress_rises_to_one_and_can_stop_the_job(method):
    told = []
    train(method, told.append)
    assert told[-1] == 1
    assert all(0 <= earlier <= later for earlier, later in pairwise(told))

    def cancel(share):
        if share > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        train(method, cancel)


def test_the_seed_chooses_the_centres():
    first, second = (train(METHODS["rbf"], seed=seed, centres=20).centres.positions for seed in (1, 2))
    assert not np.array_equal(first, second)


def test_a_variance_threshold_drops_terms():
    counts = [train(METHODS["rbf"], variance_threshold=value).measures["terms"] for value in (0, 0.002, 0.25)]
    assert counts[0] > counts[1] > counts[2] == rbf.MIN_TERMS


def test_the_search_rejects_a_network_that_is_too_small():
    training = teach(space_of(), WHEAT + texts("film", 12), texts("rates", 12) + texts("space", 12))
    params = rbf.Params(search_centres=[2, 40], search_variance_thresholds=[0.25, 0], runs=2)
    measures = rbf.train(training, UNLABELLED, params, unwatched).measures
    assert (measures["candidates"], measures["variance_threshold"]) == (4, 0)
    assert measures["validation_average_precision"] > 0.95


def test_a_search_says_how_many_labels_it_needs():
    with pytest.raises(ValueError, match="at least 4 relevant"):
        rbf.train(teach(space_of(), WHEAT[:1], OTHERS), UNLABELLED, rbf.Params(search_centres=[5]), unwatched)


def test_recruits_are_relevant_and_half_of_those_expected():
    recruits = train(METHODS["pheromone"], prevalence=0.1).recruits
    assert len(recruits) == (len(UNLABELLED) - len(WHEAT + OTHERS)) // 20
    assert np.isin(fingerprints(recruits), fingerprints(read(texts("wheat", 40))[0].counts)).all()


def test_a_recruit_that_is_marked_irrelevant_leaves_the_relevant_colony():
    trained = train(METHODS["pheromone"], prevalence=0.1)
    training = teach(space_of(), WHEAT, texts("wheat", 28, 12))
    assert (trained.fit(space_of(), training, Goal()).trail.weights > 0).sum() == len(WHEAT)


def test_information_gain_keeps_the_terms_of_the_topic():
    kept = train(METHODS["pheromone"], max_terms=10).features.vocabulary.terms
    assert np.isin(kept, read([news.TOPICS["wheat"]])[0].counts.terms).all()


def test_the_pool_holds_no_example_copy_or_blank():
    counts = read(["wheat corn", "corn wheat", "", "crude oil", "ship"])[0].counts
    assert len(draw_pool(counts, teach(space_of(), ["ship"]), 10, 0)) == 2


@pytest.mark.parametrize(
    ("params", "values"),
    [
        (rbf.Params, {"centres": 10**6}),
        (rbf.Params, {"centres": 2.5}),
        (rbf.Params, {"variance_threshold": float("nan")}),
        (rbf.Params, {"search_centres": 5}),
        (rbf.Params, {"search_centres": [10] * 7, "runs": 10}),
        (rbf.Params, {"seed": -1}),
        (pheromone.Params, {"generations": True}),
        (pheromone.Params, {"prevalence": "2%"}),
        (pheromone.Params, {"spread": 0}),
    ],
)
def test_bad_params_say_what_to_do(params, values):
    with pytest.raises(ValueError, match=r"; (give|shorten)"):
        params(**values)
