import random

import pytest

from core import track_record


def verdicts(rng, share, count):
    return [rng.random() < share for _ in range(count)]


def test_precision_over_time_covers_every_verdict():
    points = track_record.precision_over_time([True] * 10 + [False] * 11)
    assert [(stretch, estimate.value) for stretch, estimate in points] == [
        (slice(0, 10), 1),
        (slice(10, 21), 0),
    ]


def test_recall_scales_the_sample_up_to_what_was_held_back():
    # 8 judged and 8 expected hits; 1 known and 10 expected misses.
    estimate = track_record.recall([True] * 8 + [False] * 2, 10, 1, [True] + [False] * 49, 500)
    assert estimate.low < estimate.value == pytest.approx(16 / 27)


@pytest.mark.parametrize("alarm", [track_record.is_declining, track_record.has_drifted])
def test_a_collapse_raises_the_alarm_and_noise_seldom_does(alarm):
    rng = random.Random(0)
    assert all(alarm(verdicts(rng, 0.85, 80) + verdicts(rng, 0.1, 40)) for _ in range(20))
    assert sum(alarm(verdicts(rng, 0.7, 120)) for _ in range(100)) <= 3
    assert not alarm(verdicts(rng, 0.1, 80) + verdicts(rng, 0.9, 80))
