"""Documents that are made ready for queues before anyone asks."""

from app.engine import recent
from tests import news


def test_a_small_installation_makes_queues_ready_once_one_was_asked_for(api, monkeypatch):
    monkeypatch.setattr(recent, "BLOCK", 16)
    api.post(*news.stream(10))
    api.profile("wheat", description="wheat harvest")
    api.settle()
    cache, fitter = api.engine.recent, api.engine.roster.lineup().fitter
    assert not cache.warm(fitter, 60, profiles=1)

    api.get("/profiles/wheat/queue")
    api.post(*news.stream(6, start=10))
    api.settle()
    fitter = api.engine.roster.lineup().fitter
    assert [cache.warm(fitter, 96, profiles=1) for _ in range(7)] == [True] * 6 + [False]

    ready = api.get("/profiles/wheat/queue", limit=100)
    monkeypatch.setattr(api.engine, "recent", recent.Recent(api.engine.database))
    assert ready == api.get("/profiles/wheat/queue", limit=100)
    assert ready["considered"] == 96
