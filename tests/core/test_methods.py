"""The published algorithms, on more than two classes and against their formulas."""

import numpy as np
import pytest
from scipy import sparse

from core.arrays import unit
from core.methods import profiles, trails
from core.methods.features import TermFeatures, information_gains, variances
from core.methods.pheromone import UNASSIGNED, JoiningRules, densities, deposits, self_train
from core.methods.rbf import Centres, fit_output, median_squared_distance, place_centres
from tests import news
from tests.core.examples import UNLABELLED

DOCUMENTS = TermFeatures.of(UNLABELLED).matrix(UNLABELLED)
CLASSES = np.arange(len(UNLABELLED)) % len(news.TOPICS)


def rows(*vectors):
    return sparse.csr_array(unit(np.array(vectors, np.float32)))


def test_variances_and_information_gains():
    documents = sparse.csr_array([[2.0, 1, 1], [2, 1, 0], [0, 1, 1], [0, 1, 0]])
    assert variances(documents) == pytest.approx([1, 0, 0.25])
    assert information_gains(documents, np.array([0, 0, 1, 1])) == pytest.approx([np.log(2), 0, 0])


def test_a_held_out_cosine_is_that_with_the_sum_of_the_others():
    documents, shares = DOCUMENTS[:5].toarray(), np.array([1, 0.5, 2, 0, 1])
    total = shares @ documents
    expected = [
        document @ unit(total - share * document) for document, share in zip(documents, shares, strict=True)
    ]
    assert profiles.held_out_cosines(documents, shares, total) == pytest.approx(expected, abs=1e-5)
    assert profiles.held_out_cosines(documents[:1], shares[:1], documents[0]) == 0


def test_activations_are_normalised_gaussians():
    positions = DOCUMENTS[10:14].toarray() * [[1], [0.5], [2], [0]]
    gaussians = np.exp(-np.square(DOCUMENTS[:3].toarray()[:, None] - positions).sum(axis=2) / (2 * 0.7))
    expected = gaussians / gaussians.sum(axis=1, keepdims=True)
    assert Centres(positions.T, 0.7).activations(DOCUMENTS[:3]) == pytest.approx(expected, abs=1e-6)


def test_the_network_tells_six_classes_apart():
    centres = place_centres(DOCUMENTS[:120], DOCUMENTS[:30])
    output, _ = fit_output(centres.activations(DOCUMENTS[:120]), np.eye(6)[CLASSES[:120]], np.ones(120))
    assert (output(centres.activations(DOCUMENTS[120:])).argmax(axis=1) == CLASSES[120:]).mean() > 0.95


def test_centres_collapse_at_the_serving_width_and_not_at_the_settling_width():
    centres, spread = place_centres(DOCUMENTS, DOCUMENTS[:110]), variances(DOCUMENTS).sum()
    assert centres.positions.var(axis=1).sum() > 0.5 * spread
    assert centres.settled(DOCUMENTS).positions.var(axis=1).sum() < 0.01 * spread


def test_a_centre_without_documents_stays_and_copies_have_a_width():
    copies = rows([1, 0], [1, 0])
    assert median_squared_distance(copies) == 1
    assert Centres(np.array([[1.0, 0], [0, 9]]), 0.01).settled(copies).positions[:, 1].tolist() == [0, 9]


def test_held_out_outputs_are_those_of_a_fit_without_the_document():
    rng = np.random.default_rng(0)
    activations, unseen, targets = rng.random((3, 12, 3))
    weights = rng.random(12) + 0.5
    _, held_out = fit_output(activations, targets, weights, ridge=0, unseen=unseen)
    without, _ = fit_output(activations[1:], targets[1:], weights[1:], ridge=0)
    assert held_out[0] == pytest.approx(without(unseen[0]))


def test_a_deposit_is_a_cosine_times_a_gaussian():
    sums = deposits(rows([1, 0], [0, 0]), rows([3, 4], [1, 0]).tocsc(), np.array([2.0, 1]), 0.5)
    assert sums == pytest.approx([2 * 0.6 * np.exp(-(0.4**2 + 0.8**2) / (2 * 0.5**2)) + 1, 0])


def test_self_training_beats_the_labels_alone():
    joined = self_train(
        DOCUMENTS[:6], CLASSES[:6], DOCUMENTS[6:120], JoiningRules(), np.random.default_rng(0)
    )
    assert (joined == CLASSES[6:120]).mean() > 0.9

    def lead(ants, colonies):
        found = np.sort(densities(DOCUMENTS[120:], ants, colonies, 1), axis=1)
        return (found[:, -1] / found[:, -2]).min()

    assert lead(DOCUMENTS[:120], np.append(CLASSES[:6], joined)) > lead(DOCUMENTS[:6], CLASSES[:6])


def test_an_ant_joins_at_random_among_few_candidates_and_waits_among_many():
    labelled, classes = rows(*np.eye(5)[:4]), np.arange(4)
    rng, rules = np.random.default_rng(0), JoiningRules(joining="random")
    torn = rows(*[[1, 0.99, 0, 0, 0]] * 30)
    assert set(self_train(labelled, classes, torn, rules, rng)) == {0, 1}
    assert set(self_train(labelled, classes, torn, JoiningRules(), rng)) == {0}
    undecided = rows([1, 1, 1, 0, 0], [0, 0, 0, 0, 1])
    assert set(self_train(labelled, classes, undecided, rules, rng)) == {UNASSIGNED}


def test_a_sampled_trail_is_close_to_the_exact_one(monkeypatch):
    monkeypatch.setattr(trails, "MAX_ANTS", 30)
    ants, weights = DOCUMENTS[:180], np.full(180, 0.1)
    trail, _ = trails.Trail.lay(ants, weights, 1)
    assert trail.ants.shape[0] == 30
    assert trail.at(DOCUMENTS[180:]) == pytest.approx(
        deposits(DOCUMENTS[180:], ants.tocsc(), weights, 1), rel=0.2
    )


def test_each_ant_knows_its_own_deposit(monkeypatch):
    monkeypatch.setattr(trails, "MAX_ANTS", 2)
    strangers = rows([1, 0, 0], [0, 0, 0], [0, 1, 0], [0, 0, 1])
    trail, own = trails.Trail.lay(strangers, np.array([1, 1, 0.5, 2]), 1)
    assert own == pytest.approx(trail.at(strangers))
