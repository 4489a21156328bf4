import numpy as np
import pytest

from core.features.sums import Sums, add_signed, fill

ROWS, WIDTH = 12, 8
EVERY = np.arange(ROWS)


def add(sums, plain, rows, values, positions):
    add_signed(sums, np.array(rows, np.int32), np.array(values, np.float32), np.array(positions, np.uint32))
    for row, value in zip(rows, values, strict=True):
        plain[row, positions] += np.array([value, -value]) * (row >= 0)


@pytest.mark.parametrize("seed", range(5))
def test_sums_equal_plain_floats_through_spills_and_evictions(seed):
    rng, sums, plain = np.random.default_rng(seed), Sums.zeros(ROWS, WIDTH), np.zeros((ROWS, WIDTH))
    for step in range(1, 400):
        values = rng.choice([1, 1.5, 0.25, 40, 1000], 3, p=[0.45, 0.45, 0.01, 0.08, 0.01])
        add(sums, plain, rng.integers(-1, ROWS, 3), values, rng.choice(WIDTH, 2, replace=False))
        if step % 30 == 0:
            holes, movers = rng.choice(8, 2, replace=False), np.array([9, 11])
            sums.compact(holes, movers, 8)
            plain[holes], plain[8:] = plain[movers], 0
        assert np.array_equal(sums.take(EVERY), plain)


def test_only_a_row_that_outgrows_a_byte_takes_floats():
    sums = Sums.zeros(ROWS, WIDTH)
    for _ in range(63):
        add(sums, np.zeros((ROWS, WIDTH)), [0, 1], [1, 1.5], [0, 1])
    assert (sums.places[:2] >= 0).tolist() == [False, True]


def test_filled_rows_come_back_exactly_and_add_up():
    plain = np.zeros((ROWS, WIDTH), np.float32)
    plain[:4, 0] = 63.5, -60, 128, 0.1
    sums = Sums.zeros(ROWS, WIDTH)
    fill(sums, 0, plain)
    assert np.array_equal(sums.take(EVERY), plain)
    assert sums.spilled == 2
    total = sums.project(np.array([0, 3]), np.array([1, -1, 2], np.int32), np.full(3, 2, np.float32))
    assert total[0, 0] == 2 * (128 - 60)
