"""The sentence encoder in the service: its job, its settings and what happens without it."""

import shutil

import pytest
import sqlalchemy as sa

from app.encoder import cache, files
from app.encoder import model as encoder_model
from app.encoder.cache import encoders
from app.jobs import maintenance, reindex
from app.services import encoder_use
from app.storage import tables
from tests import news
from tests.encoder import tiny
from tests.services import Service, free_port, on_sqlite, wait_until

WHEAT, FILM = news.text("wheat", 500), news.text("film", 500)


@pytest.fixture
def start(open_api, model):
    def start_one(encoder="auto", folder=model):
        return open_api(encoder=encoder, encoder_model=str(folder))

    return start_one


def stock(api):
    """Add a stream, and a profile that only the encoder understands."""
    api.post(*news.stream(20))
    api.settle()
    api.profile("trigo", description="cosecha de trigo")
    return api


def state(api):
    return api.get("/stats")["encoder"]


def understands(api):
    wheat, film = api.scores("trigo", WHEAT, FILM)
    return wheat > 1.5 * film


def stored_embeddings(api):
    with api.database.read() as connection:
        return dict(
            connection.execute(sa.select(tables.embeddings.c.document, tables.embeddings.c.vector)).all()
        )


def chore(api):
    maintenance.resume_encoder(api.database, api.settings)
    api.settle()


@pytest.fixture
def encoded(monkeypatch):
    """Every text that the model is run on."""
    texts, embed = [], encoder_model.SentenceEncoder.embed
    monkeypatch.setattr(
        encoder_model.SentenceEncoder, "embed", lambda self, some: (texts.extend(some), embed(self, some))[1]
    )
    return texts


def test_the_service_filters_while_the_encoder_is_fetched_and_then_uses_it(start):
    api = start()
    assert [job["kind"] for job in api.get("/jobs", state="active")["items"]] == ["encoder"]
    assert not state(api)["active"]
    assert "fetching" in state(api)["note"]
    api.profile("rates", description="bank interest rates")
    assert api.delivers("rates", "The bank cut interest rates", FILM) == [True, False]
    stock(api)
    assert state(api) == api.stats("trigo")["encoder"] == {"mode": "auto", "active": True, "note": None}
    assert understands(api)
    reasons = api.call("POST", "/profiles/trigo/reasons", {"document": "wheat-3"})
    assert (reasons["relevant"], reasons["decided_by"]) == (True, "meaning")
    assert reasons["nearest"][0]["title"] == "cosecha de trigo"


@on_sqlite
def test_a_first_batch_is_judged_with_the_encoder(start):
    api = start()
    api.settle()
    api.profile("trigo", description="cosecha de trigo")
    delivered = [result["id"] for result in api.post(*news.stream(20)) if result["matches"]]
    assert sum(id.startswith("wheat") for id in delivered) >= max(0.5 * len(delivered), 10)


@on_sqlite
def test_off_fetches_nothing_and_takes_effect_at_once(start, tmp_path):
    api = stock(start("off"))
    assert not (tmp_path / "cache").exists()
    assert "TAMIZ_ENCODER is off" in state(api)["note"]
    assert not understands(api)
    start("on").settle()
    assert understands(api)
    api.runtime.models.save()
    assert not understands(start("off"))


def test_each_document_is_embedded_once_and_again_only_when_revised(start, encoded):
    api = stock(start())
    api.post(*news.stream(2, start=20))
    encoders.__init__()
    restarted = start()
    restarted.label("trigo", {"wheat-0": True, "wheat-21": True})
    restarted.run_job("reindex")
    restarted.get("/profiles/trigo/queue")
    assert sorted(text for text in encoded if "trigo" not in text) == sorted(
        s["text"] for s in news.stream(22)
    )
    before = stored_embeddings(api)
    api.post({"id": "rates-0", "text": FILM}, {"id": "rates-0", "text": WHEAT})
    api.call("DELETE", "/documents/wheat-0")
    after = stored_embeddings(api)
    assert (before.keys() - after.keys(), after.keys() - before.keys()) == ({1, 2}, {134})
    assert after[134] == encoders.fetched(api.settings.encoder_model)([("", WHEAT)]).tobytes()


@on_sqlite
def test_a_score_is_the_same_alone_in_a_batch_and_once_stored(start):
    api = stock(start())
    together = api.scores("trigo", *news.PROBES)
    encoders.__init__()
    assert [api.scores("trigo", probe)[0] for probe in news.PROBES] == pytest.approx(together, abs=1e-5)
    ids = [result["id"] for result in api.post(*news.PROBES)]
    verdicts = api.call("POST", "/profiles/trigo/verdicts", {"documents": ids})["items"]
    assert [verdict["score"] for verdict in verdicts] == pytest.approx(together, abs=1e-5)


def test_a_large_request_turns_auto_off_until_the_worker_has_caught_up(start, encoded):
    api = stock(start())
    assert understands(api)
    encoded.clear()
    api.post(*news.stream(167, start=20))
    assert (encoded, state(api)["active"], understands(api)) == ([], False, False)
    api.settle()
    assert state(api)["active"]
    assert understands(api)
    assert len(stored_embeddings(api)) == api.get("/stats")["documents"]


@on_sqlite
def test_an_import_counts_as_one_request(start, monkeypatch):
    api = stock(start())
    monkeypatch.setattr(encoder_use, "MAX_IN_REQUEST", 10)
    id, active = None, []
    for first in 20, 21:
        records = news.stream(1, start=first)
        id = api.call("POST", "/imports", {"id": id, "records": records})["id"]
        active.append(state(api)["active"])
    api.settle()
    assert [*active, state(api)["active"]] == [True, False, True]


@on_sqlite
@pytest.mark.parametrize(("mode", "stays_on"), [("auto", False), ("on", True)])
def test_a_busy_hour_turns_auto_off_until_the_stream_is_calm(start, monkeypatch, mode, stays_on):
    monkeypatch.setattr(encoder_use, "MAX_PER_HOUR", 60)
    api = stock(start(mode))
    api.post(*news.stream(10, start=20))
    assert state(api)["active"]
    api.post(news.STORY)
    chore(api)
    assert state(api)["active"] == stays_on
    assert stays_on or "too busy" in state(api)["note"]
    with api.database.write() as connection:
        connection.execute(sa.update(tables.documents).values(arrived_at=tables.documents.c.arrived_at - 400))
    chore(api)
    api.post(FILM)
    assert state(api)["active"]


@on_sqlite
@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_damaged_file_is_named_and_the_encoder_tried_again(start, model, monkeypatch, file):
    (model / file).write_bytes((model / file).read_bytes()[:50])
    api = stock(start())
    assert "damaged" in api.stats("trigo")["encoder"]["note"]
    api.profile("wheat", description="wheat harvest")
    assert api.delivers("wheat", "wheat harvest grain", FILM) == [True, False]
    tiny.write(model)
    chore(api)
    assert not state(api)["active"]
    monkeypatch.setattr(encoder_use, "RETRY_SECONDS", 0)
    chore(api)
    assert understands(api)


@on_sqlite
def test_a_reindex_that_fails_does_not_leave_the_encoder_off(start, monkeypatch):
    monkeypatch.setattr(encoder_use, "RETRY_SECONDS", 0)
    with monkeypatch.context() as broken:
        broken.setattr(reindex, "_refit", lambda *_: 1 / 0)
        api = stock(start())
    assert not state(api)["active"]
    chore(api)
    assert understands(api)


@on_sqlite
def test_a_damaged_cache_is_converted_again(start, tmp_path):
    before = stock(start()).scores("trigo", WHEAT)
    (converted,) = (tmp_path / "cache").rglob("model.bin")
    converted.write_bytes(converted.read_bytes()[:-100] + bytes(100))
    encoders.__init__()
    api = start()
    wait_until(lambda: state(api)["active"])
    assert api.scores("trigo", WHEAT) == pytest.approx(before, abs=1e-5)


@on_sqlite
def test_a_replica_that_cannot_have_the_model_filters_without_it(start, model, tmp_path):
    stock(start()).profile("wheat", description="wheat harvest")
    shutil.rmtree(tmp_path / "cache")
    (model / "config.json").unlink()
    encoders.__init__()
    api = start()
    wait_until(lambda: "damaged" in state(api)["note"])
    assert [bool(result["matches"]) for result in api.post("wheat harvest grain", FILM)] == [True, False]
    api.run_job("reindex")
    assert "damaged" in state(api)["note"]


def test_another_model_takes_over_whole(start, tmp_path):
    api = stock(start())
    before, old = api.scores("trigo", WHEAT), stored_embeddings(api)
    api = start(folder=tiny.write(tmp_path / "other", seed=1))
    assert api.scores("trigo", WHEAT) == before
    api.settle()
    assert understands(api)
    assert not set(old.values()) & set(stored_embeddings(api).values())


def test_offline_the_service_starts_filters_and_says_why(tmp_path):
    service = Service(tmp_path, encoder="auto")
    nowhere = f"http://127.0.0.1:{free_port()}"
    service.environment |= {"XDG_CACHE_HOME": str(tmp_path), "HF_HOME": str(tmp_path), "HF_ENDPOINT": nowhere}
    with service:
        service.api.profile("rates", description="bank interest rates")
        service.api.settle()
        assert service.api.delivers("rates", "The bank cut interest rates", FILM) == [True, False]
        assert "could not be downloaded" in state(service.api)["note"]


@on_sqlite
def test_the_encoder_is_each_streams_own(open_api, model):
    api = open_api(encoder="auto", encoder_model=str(model))
    api.stream("plain", encoder="off"), api.stream("busy")
    api.settle()
    api.post(*(f"wheat {number}" for number in range(1001)), stream="busy")

    def active():
        return [api.get("/stats", stream=name)["encoder"]["active"] for name in ("default", "plain", "busy")]

    assert active() == [True, False, False]
    api.call("PATCH", "/streams/plain", {"encoder": None})
    api.settle()
    assert active() == [True, True, True]


def test_an_idle_encoder_is_unloaded_and_comes_back(model, monkeypatch):
    embedder, loads, load = encoders.fetched(str(model)), [], files.load
    monkeypatch.setattr(files, "load", lambda name: loads.append(name) or load(name))
    first = embedder([("", "wheat one")])
    monkeypatch.setattr(cache, "MAX_IDLE_SECONDS", 0)
    loads.clear()
    encoders.unload_if_idle()
    assert embedder([("", "wheat two")]).shape == first.shape
    assert loads == [str(model)]
