import numpy as np
import pytest

from core.rate import DAY, daily_rate


def rate_by_arrival(counts):
    """Each day's documents come in one batch, a few minutes early or late, and all with one old date."""
    times = np.arange(len(counts)) * DAY + np.random.default_rng(0).uniform(-600, 600, len(counts))
    counts = np.array(counts, float)
    return daily_rate(times[counts > 0], np.zeros(len(counts))[counts > 0], counts[counts > 0])


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([5000, 300, 300], 300),
        ([300, 300, 300, 20_000, 300, 300], 300),
        ([300, 300, 300, 300, 300, 10, 0, 300, 300], 300),
        ([2, 0, 3, 1, 2, 0, 2, 1, 2, 1], 1.4),
        ([70, 0, 0, 0, 0, 0, 0, 70, 0, 0, 0, 0, 0, 0, 70], 10),
        ([300, 0, 0, 300, 0, 0, 300, 0, 0, 300], 100),
        ([300, 300, 300, 300, *[0] * 10, 12], 300),
        ([100, 100, 100, 5000, 5000, 100], 100),
    ],
    ids=[
        "a backlog",
        "an import",
        "a weekend",
        "a trickle",
        "a weekly",
        "every third day",
        "a pause",
        "two imports",
    ],
)
def test_the_rate_is_that_of_a_usual_day(counts, expected):
    assert rate_by_arrival(counts) == pytest.approx(expected, rel=0.3)


def test_a_stray_date_changes_nothing_on_the_first_day():
    dated = np.append(np.linspace(0, 10, 1000), 9000) * DAY
    assert daily_rate(np.zeros(1001), dated, np.ones(1001)) == pytest.approx(100, rel=0.05)
