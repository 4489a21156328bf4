import numpy as np
import pytest
from scipy.stats import hypergeom

from benchmarks.stopping import ALPHA, RANKINGS, least_p_values
from core.stopping import uncorrected_p_value


def test_the_p_value_is_the_least_hypergeometric_probability_over_the_last_draws():
    draws = (np.random.default_rng(0).random(400) < np.geomspace(0.4, 0.01, 400)).tolist()
    included, left = sum(draws) + 3, 250
    needed = int(included / 0.95 + 1)
    expected = min(
        hypergeom.cdf(k := sum(draws[-m:]), left + m, needed - (included - k), m) for m in range(1, 401)
    )
    assert uncorrected_p_value(draws, included, left, 0.95) == pytest.approx(expected)


@pytest.mark.parametrize("ranking", RANKINGS)
def test_asked_after_every_paper_it_stops_too_soon_in_at_most_one_run_of_twenty(ranking):
    uncorrected, corrected = least_p_values(RANKINGS[ranking], records=1000, includes=61, runs=300, seed=2).T
    assert np.mean(corrected < ALPHA) <= ALPHA
    assert (corrected > uncorrected).all()
