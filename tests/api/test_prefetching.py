"""Documents that are made ready for queues before anyone asks."""

import pytest

from app.runtime import prefetching, vector_cache
from tests import news


@pytest.fixture
def warm(api, monkeypatch):
    """Gives how many blocks there were to make ready."""
    monkeypatch.setattr(vector_cache, "BLOCK", 16)
    runtime = api.runtime
    steps = prefetching.Prefetcher(runtime.models, runtime.context, runtime.vectors)
    api.post(*news.stream(10))
    api.profile("wheat", description="wheat harvest")

    def count(*, busy_rate=1e9):
        monkeypatch.setattr(prefetching, "BUSY_RATE", busy_rate)
        api.settle()
        runtime.models.refresh()
        runtime.context.step()
        return len(list(iter(steps.step, False)))

    return count


def test_a_small_installation_makes_queues_ready_once_one_was_asked_for(api, warm, monkeypatch):
    assert warm() == 0
    api.get("/profiles/wheat/queue")
    api.post(*news.stream(6, start=10))
    assert warm() == 6

    ready = api.get("/profiles/wheat/queue", limit=100)
    monkeypatch.setattr(api.runtime, "vectors", vector_cache.VectorCache())
    assert ready == api.get("/profiles/wheat/queue", limit=100)
    assert ready["considered"] == 96


def test_a_large_one_makes_them_ready_unasked_but_only_in_a_lull(warm, monkeypatch):
    monkeypatch.setattr(prefetching, "MANY_PROFILES", 1)
    assert warm(busy_rate=0) == 0
    assert warm() == 3
