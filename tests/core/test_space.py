import numpy as np
import pytest

from core import space as spaces
from core.space import Space, is_due
from tests.core.examples import STREAM, encode, read, space_from, space_of, texts


@pytest.mark.parametrize(("published_at", "first_due"), [(0, 30), (100, 140), (1_000_000, 1_100_000)])
def test_a_space_is_due_as_the_stream_grows(published_at, first_due):
    assert not is_due(published_at, first_due - 1)
    assert is_due(published_at, first_due)


def test_words_that_share_documents_lie_together():
    wheat, barley, rocket = encode(space_of(), ["wheat", "barley", "rocket"]).dense
    assert wheat @ barley > 0.7
    assert wheat @ rocket < 0.2


def test_a_term_first_seen_after_the_space_counts_at_once():
    vectors = encode(space_of(), ["zeppelin", "zeppelin wheat"])
    assert vectors.weights[1] > vectors.weights[2] > 0
    assert not vectors.dense[0].any()


def test_a_document_is_encoded_alike_alone_in_a_batch_and_after_storage():
    some = texts("film", 5, 500)
    together = encode(space_of(), some).take(np.array([3]))
    alone = encode(Space.from_arrays(space_of().to_arrays()), [some[3]])
    assert np.array_equal(alone.weights, together.weights)
    assert np.allclose(alone.dense, together.dense, atol=1e-6)


@pytest.mark.parametrize(
    "stream",
    [
        [],
        ["wheat"],
        ["wheat harvest"] * 50,
        ["🚀" * n for n in range(50)],
        [f"w{n}" for n in range(50)],
        [f"wheat harvest {n}" for n in range(500)],
    ],
    ids=["nothing", "one", "copies", "no terms", "no term twice", "the same terms"],
)
def test_any_stream_gives_finite_vectors(stream):
    vectors = encode(space_from(stream), ["wheat harvest", "", "w1"])
    assert np.isfinite(vectors.dense).all()
    assert 1 < vectors.weights @ vectors.weights < 3


def test_a_bare_title_weighs_less_than_a_whole_text():
    title, whole = encode(space_of(), ["wheat", texts("wheat", 1, 500)[0]]).weighted.squares()
    assert title < 0.5 < 0.9 < whole < 1.1


def test_long_documents_make_a_smaller_sample(monkeypatch):
    monkeypatch.setattr(spaces, "MAX_KEPT_SAMPLE_TERMS", 1000)
    space = space_from(STREAM)
    assert 950 < len(space.sample.counts.terms) <= 1000
    assert len(space.sample_keys) == len(space.sample)


def test_the_unjudged_rows_are_those_without_a_label():
    space = space_of()
    keys = read([STREAM[0], STREAM[7], "not in the stream"])[1]
    left = space.sample_keys[space.unjudged(keys)]
    assert set(space.sample_keys) - set(left) == set(keys[:2])
