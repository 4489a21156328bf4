from collections import Counter
from collections.abc import Mapping

import numpy as np
import pytest

from core.arrays import unit
from core.features.index_vectors import sum_index_vectors
from core.features.random_indexing import VARIANTS, ContextVectors, RandomIndexing
from core.text.words import classify
from tests import news
from tests.core.examples import STREAM, read


def context_of(texts, batch=1000, context=None, **settings):
    context = context or ContextVectors(RandomIndexing(**{"dimension": 256, "max_terms": 1000} | settings))
    for first in range(0, len(texts), batch):
        context.update(*read(texts[first : first + batch]))
    return context


def column(context, word):
    return context.vocabulary.columns(np.array([classify(word)[0]], np.uint32))[0]


def vectors(context):
    return context.sums.take(np.arange(len(context.names)))


def vector(context, word):
    return vectors(context)[column(context, word)]


def index_vector(word):
    terms = np.array([classify(word)[0]], np.uint32)
    return sum_index_vectors(256, 10, np.array([0, 1]), terms, np.ones(1, np.float32))[0]


def assert_same(one, other):
    assert (one.settings, one.documents, one.names) == (other.settings, other.documents, other.names)
    assert np.array_equal(one.frequencies, other.frequencies)
    assert np.array_equal(vectors(one), vectors(other))


def test_ri_adds_the_documents_index_vector_once_an_occurrence():
    context = context_of(["wheat corn corn"])
    assert Counter(vector(context, "wheat").tolist()) == {1: 5, -1: 5, 0: 246}
    assert (vector(context, "corn") == 2 * vector(context, "wheat")).all()
    assert context.frequencies.tolist() == [1, 1]


def test_index_vectors_never_change():
    """Stored sums go on growing after an upgrade, and on other machines."""
    context = ContextVectors(RandomIndexing(dimension=1000, nonzeros=2, max_terms=10))
    context.update(read(["wheat"])[0], np.array([0]))
    # SplitMix64's first two outputs for seed 0, as shares of their range.
    places = [0xE220A8397B1DCDAF * 1000 >> 64, 0x6E789E6AA1B965F4 * 1000 >> 64]
    assert vectors(context)[0, places].tolist() == [1, -1]


def test_wri_adds_the_neighbours_within_the_window_and_the_document():
    context = context_of(["oil wheat the corn barley", "ship"], variant="wRI", window=1)
    assert (vector(context, "wheat") == index_vector("oil") + index_vector("corn")).all()
    assert (vector(context, "barley") == index_vector("corn")).all()


def test_tri_adds_all_the_other_terms():
    context = context_of(["oil wheat wheat corn"], variant="TRI")
    assert (vector(context, "wheat") == 2 * (index_vector("oil") + index_vector("corn"))).all()


def test_rri_adds_the_unit_vectors_of_a_terms_documents():
    texts = ["wheat corn", "oil"]
    context = context_of(texts, variant="RRI").finished(lambda: [read(texts)[0]])
    assert vector(context, "wheat") == pytest.approx(unit(index_vector("wheat") + index_vector("corn")))


def test_more_reflections_relate_terms_that_never_meet():
    texts = ["wheat grain", "grain cereal", "cereal corn", "oil crude"]

    def closeness(iterations):
        context = context_of(texts, variant="RRI", iterations=iterations).finished(lambda: [read(texts)[0]])
        return unit(vector(context, "wheat")) @ unit(vector(context, "corn"))

    assert closeness(3) > closeness(1) + 0.2


@pytest.mark.parametrize("subtract_mean", [False, True])
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_nearest_terms_share_a_topic(variant, subtract_mean):
    context = context_of(STREAM, variant=variant, subtract_mean=subtract_mean, dimension=1024)
    names, cosines = zip(
        *context.finished(lambda: [read(STREAM)[0]]).nearest(classify("wheat")[0], 3), strict=True
    )
    assert set(names) <= set(news.TOPICS["wheat"].split()) - {"wheat"}
    assert 1 >= cosines[0] >= cosines[1] >= cosines[2] > 0


def test_an_unknown_term_has_no_neighbours_and_adds_nothing():
    for context in context_of([], subtract_mean=True), context_of(STREAM, subtract_mean=True):
        assert context.nearest(classify("zzyzx")[0], 3) == []
        assert not context.embed(read(["zzyzx"])[0].counts).any()


def test_the_mean_is_subtracted_after_scaling():
    context = context_of(STREAM, subtract_mean=True)
    expected = 2 * (unit(vector(context, "wheat")) - unit(vectors(context)).mean(axis=0))
    assert context.embed(read(["wheat wheat"])[0].counts)[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("variant", VARIANTS)
def test_batches_change_nothing_even_while_terms_are_evicted(variant):
    assert_same(*(context_of(STREAM, batch, variant=variant, max_terms=150) for batch in (1, 77)))


def test_noise_neither_fills_memory_nor_keeps_a_new_frequent_term_out():
    noise = [" ".join(f"w{number}x{word}" for word in range(20)) for number in range(600)]
    context = context_of(STREAM + noise[:300] + [f"tsunami {text}" for text in noise[300:]])
    assert len(context.names) == len(context.vocabulary) <= 1000
    assert context.frequencies[column(context, "tsunami")] > 290
    assert context.names[column(context, "tsunami")] == "tsunami"
    assert (vector(context, "wheat") == vector(context_of(STREAM), "wheat")).all()
    assert np.count_nonzero(vector(context, "w599x0")) == 10


def test_one_huge_document_does_not_empty_the_vocabulary():
    context = context_of([*STREAM, " ".join(f"w{number}" for number in range(5000))], max_terms=200)
    assert len(context.vocabulary) == 200
    assert column(context, "wheat") >= 0


class ReadOnce(Mapping):
    def __init__(self, arrays):
        self.arrays = arrays

    def __getitem__(self, name):
        return self.arrays.pop(name)

    def __iter__(self):
        return iter(self.arrays)

    def __len__(self):
        return len(self.arrays)


@pytest.mark.parametrize("before", [0, 100])
def test_a_checkpoint_goes_on_as_if_unbroken(before, monkeypatch):
    monkeypatch.setattr("core.features.random_indexing.SLICE_ROWS", 64)
    settings = {"variant": "wRI", "subtract_mean": True, "window": 3, "max_terms": 150}
    texts = ["säd 小麦", *STREAM]
    loaded = ContextVectors.from_arrays(ReadOnce(dict(context_of(texts[:before], **settings).named_arrays())))
    assert_same(context_of(texts[before:], context=loaded), context_of(texts, **settings))


@pytest.mark.parametrize(
    "settings", [{"variant": "LSA"}, {"dimension": 0}, {"nonzeros": 7}, {"dimension": 8}, {"iterations": 99}]
)
def test_bad_settings_say_what_to_do(settings):
    with pytest.raises(ValueError, match=r"; (give|choose)"):
        RandomIndexing(**settings)
