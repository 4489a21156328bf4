"""Goals, on margins drawn so that the true probability is known."""

import numpy as np
import pytest
from scipy.special import expit

from core.decision import Decision, Goal
from core.evidence import Evidence
from core.measures import precision, recall
from core.thresholds import aimed
from core.training_set import Origin

TRUE_CURVE = Decision(slope=10, intercept=-5, margin_threshold=0.45)


def true_probability(margins):
    return expit((margins - 0.5) / 0.1)


def draw(count, seed):
    rng = np.random.default_rng(seed)
    margins = rng.exponential(0.25, count)
    return margins, rng.random(count) < true_probability(margins)


def threshold_for(goal, per_day=200, judged=200):
    """From a sample of 2,000, of which the best-ranked are judged."""
    margins, relevant = draw(2000, seed=0)
    rows = np.argsort(-margins)[:judged]
    labels = relevant[rows], np.ones(judged), np.full(judged, Origin.LABEL), rows
    evidence = Evidence(margins[:, None], margins[rows, None], np.ones(1), *labels, np.empty(0))
    return aimed(TRUE_CURVE, evidence, np.ones(1), goal, per_day).margin_threshold


MARGINS, TRUTH = draw(50_000, seed=1)


@pytest.mark.parametrize("target", [0.6, 0.8, 0.9])
@pytest.mark.parametrize("measure", [precision, recall])
def test_a_goal_is_met(measure, target):
    delivered = threshold_for(Goal(measure.__name__, target)) <= MARGINS
    assert measure(TRUTH, delivered) == pytest.approx(target, abs=0.05)


@pytest.mark.parametrize("wanted", [5, 60])
def test_a_daily_goal_is_met(wanted):
    assert 200 * np.mean(threshold_for(Goal("per_day", wanted)) <= MARGINS) == pytest.approx(wanted, rel=0.2)


def test_a_daily_goal_counts_only_what_passes_the_rules():
    threshold = threshold_for(Goal("per_day", 10, eligible=np.arange(2000) % 2 == 0))
    assert 100 * np.mean(threshold <= MARGINS) == pytest.approx(10, rel=0.2)


def test_a_daily_goal_waits_until_the_stream_has_a_rate():
    assert threshold_for(Goal("per_day", 5), per_day=0) == TRUE_CURVE.margin_threshold
