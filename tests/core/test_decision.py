import numpy as np
import pytest
from scipy.special import expit

from core.decision import Decision

MARGINS = np.linspace(-10, 10, 81)
FLATTENED = Decision(slope=2, intercept=-1, margin_threshold=0.75, flattening=0.6)


def test_flattening_lowers_high_scores_and_keeps_their_order():
    scores, plain = FLATTENED.scores(MARGINS), expit(2 * MARGINS - 1)
    assert (np.diff(scores) > 0).all()
    assert scores[MARGINS < -3] == pytest.approx(plain[MARGINS < -3], rel=1e-3)
    assert FLATTENED.scores(np.array([5.0])) == pytest.approx(expit(0.4 * 9), rel=1e-3)


def test_the_threshold_is_the_least_delivered_score_wherever_it_is_moved():
    assert FLATTENED.threshold == FLATTENED.scores(np.array([0.75]))[0]
    assert FLATTENED.moved_to(3).threshold == pytest.approx(FLATTENED.threshold)


def test_a_decision_is_read_as_it_was_stored():
    assert Decision.from_arrays(FLATTENED.to_arrays()) == FLATTENED


def test_a_stored_decision_of_three_numbers_is_a_plain_logistic_curve():
    decision = Decision.from_arrays({"decision": np.array([2, -1, 0.75])})
    assert decision.scores(MARGINS) == pytest.approx(expit(2 * MARGINS - 1))
    assert decision.margin_threshold == 0.75


@pytest.mark.parametrize(("relevant", "is_lowered"), [(0, True), (3, False)])
def test_labels_on_low_scores_lower_only_those_and_only_if_too_few_are_relevant(relevant, is_lowered):
    labelled = np.full(100, -1.5, np.float32)
    corrected = FLATTENED.with_tail_from(labelled, np.arange(100) < relevant, np.ones(100, np.float32))
    margins = np.linspace(-3, 3, 61)
    before, after = FLATTENED.scores(margins), corrected.scores(margins)
    assert (after < before / 2)[margins < -1].all() == is_lowered
    assert after[margins > -0.4] == pytest.approx(before[margins > -0.4])
    assert (np.diff(after) > 0).all()
    assert Decision.from_arrays(corrected.to_arrays()) == corrected
