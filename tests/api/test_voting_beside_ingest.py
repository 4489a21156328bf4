"""A slow fit holds up its own vote, and nobody else."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.domain.cursors import Selection
from app.runtime.fitting import Fitter
from app.runtime.model_cache import ModelCache
from app.storage import models, profiles
from tests import news
from tests.services import on_sqlite

WHEAT = "wheat harvest and grain farmers"


def matches(api, text):
    return [match["profile"] for match in api.post(text)[0]["matches"]]


@on_sqlite
def test_documents_are_judged_during_a_votes_fit_and_by_it_once_it_is_answered(taught, monkeypatch):
    assert matches(taught, WHEAT) == []
    began, may_end, fit = threading.Event(), threading.Event(), Fitter.fit

    def slow(*arguments):
        began.set()
        assert may_end.wait(60)
        return fit(*arguments)

    monkeypatch.setattr(Fitter, "fit", slow)
    with ThreadPoolExecutor(1) as voter:
        vote = voter.submit(taught.label, "rates", {f"wheat-{number}": True for number in range(10)})
        assert began.wait(60)
        assert matches(taught, f"{WHEAT} today") == []
        assert not vote.done()
        may_end.set()
        vote.result()
    assert matches(taught, f"{WHEAT} tomorrow") == ["rates"]


@on_sqlite
def test_an_rbf_fit_is_stored_without_its_hidden_layer_and_read_back(taught, monkeypatch):
    taught.label("rates", {story["id"]: story["id"].startswith("rates") for story in news.stream(12)})
    taught.call("PATCH", "/profiles/rates", {"model": "rbf"})
    taught.settle()
    cache = taught.runtime.models
    with taught.database.read() as connection:
        (number,) = profiles.numbers(connection, Selection(taught.runtime.stream))
    fitted = cache.snapshot([number]).models[number]
    cache.save()
    with taught.database.read() as connection:
        stored = models.of_profiles(connection, cache.fitter.number, [number])[number]
    assert (stored.kind, len(stored.arrays) < 5000) == ("rbf", True)

    monkeypatch.delattr(Fitter, "fit")
    restored = ModelCache(taught.database, taught.runtime.stream).snapshot([number]).models[number]
    sample = cache.fitter.space.sample
    assert restored.margins(sample) == pytest.approx(fitted.margins(sample))
