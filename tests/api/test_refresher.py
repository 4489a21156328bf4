"""Background work that gives way to ingest: search indexing, and encoding documents for queues."""

from types import SimpleNamespace

import pytest

from app.runtime import arrival_rate, refresher, vector_cache
from app.storage import streams
from tests import news
from tests.services import on_sqlite


@pytest.fixture
def step(api, monkeypatch):
    """Gives the pause after one step, which comes a second after the one before."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(arrival_rate, "time", SimpleNamespace(monotonic=lambda: clock.now))
    background = refresher.Refresher(api.database, api.runtimes, prefetches=True)

    def take():
        clock.now += 1
        return background.step()

    take()
    return take


@pytest.fixture
def prefetched(api, step, monkeypatch):
    """Gives how many blocks are encoded before the refresher rests."""
    monkeypatch.setattr(vector_cache, "BLOCK", 16)
    api.post(*news.stream(10))
    api.profile("wheat", description="wheat harvest")

    def count():
        api.settle()
        return list(iter(step, refresher.PAUSE_SECONDS)).count(refresher.PREFETCH_PAUSE_SECONDS)

    return count


def test_a_small_installation_prefetches_once_a_queue_was_asked_for(api, prefetched, monkeypatch):
    assert prefetched() == 0
    api.get("/profiles/wheat/queue")
    api.post(*news.stream(6, start=10))
    assert prefetched() == 6

    ready = api.get("/profiles/wheat/queue", limit=100)
    monkeypatch.setattr(api.runtime, "vectors", vector_cache.VectorCache())
    assert ready == api.get("/profiles/wheat/queue", limit=100)
    assert ready["considered"] == 96


def test_a_large_one_prefetches_unasked_but_only_while_few_documents_arrive(prefetched, monkeypatch):
    monkeypatch.setattr(refresher, "MANY_PROFILES", 1)
    monkeypatch.setattr(refresher, "MAX_RATE_FOR_PREFETCHING", 50)
    assert prefetched() == 0
    assert prefetched() == 3


@on_sqlite
def test_indexing_waits_for_a_batch_and_a_quiet_stream(api, step):
    def searchable_after(arriving):
        api.post(*(f"document {number} of {arriving}" for number in range(arriving)))
        step()
        with api.database.read() as connection:
            return streams.read(connection, 0).searchable

    assert list(map(searchable_after, [10, 600, 0])) == [0, 0, 610]
