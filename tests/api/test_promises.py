"""The promises of docs/design.md. tests/quality holds the last."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.jobs import maintenance, reindex
from app.storage import tables
from tests import news
from tests.news import PROBES
from tests.services import Service

IDS = [story["id"] for story in news.stream(3)]
_fresh_names = (f"fresh{number}" for number in itertools.count())


def scores_of_fresh(api, verdicts, **profile_settings):
    name = next(_fresh_names)
    api.profile(name, **profile_settings)
    api.label(name, verdicts)
    return pytest.approx(api.scores(name, *PROBES), abs=1e-3)


def test_a_killed_service_keeps_all_that_it_acknowledged(tmp_path, database_url):
    stories = news.stream(20)
    verdicts = list(news.verdicts("rates", stories[:20]).items())
    with Service(tmp_path, database_url=database_url) as service:
        api = service.api
        api.post(*stories)
        api.settle()
        api.profile("rates")
        api.label("rates", dict(verdicts[:10]))
        before = api.scores("rates", *PROBES)
        matched = [result["id"] for result in api.post(*news.stream(2, start=20)) if result["matches"]]
        term = api.get("/terms/wheat")
        service.kill()
        service.environment["PYTHONHASHSEED"] = "12345"
        service.start()
        assert api.get("/stats")["documents"] == 132
        assert api.matched("rates") == matched != []
        assert api.get("/terms/wheat") == term
        assert api.scores("rates", *PROBES) == pytest.approx(before, abs=1e-3)
        api.label("rates", dict(verdicts[10:]))
        assert api.scores("rates", *PROBES) == scores_of_fresh(api, dict(verdicts))


@settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    history=st.lists(st.tuples(st.sampled_from(IDS), st.sampled_from([True, False, None])), max_size=25),
    description=st.sampled_from([None, "bank interest rates"]),
)
def test_labels_leave_no_residue(stocked, history, description):
    name = next(_fresh_names)
    stocked.profile(name, description=description)
    for id, relevant in history:
        stocked.label(name, {id: relevant})
        stocked.scores(name, PROBES[0])
    current = {id: relevant for id, relevant in reversed(dict(history).items()) if relevant is not None}
    assert stocked.scores(name, *PROBES) == scores_of_fresh(stocked, current, description=description)
    assert stocked.stats(name)["labels"]["relevant"] == sum(current.values())


def test_each_state_of_a_label_scores_like_a_fresh_profile(taught):
    base = {f"rates-{number}": True for number in range(3)}
    seen = []
    for relevant in True, True, False, None, None:
        taught.label("rates", {"wheat-0": relevant})
        seen.append(taught.scores("rates", *PROBES))
        assert seen[-1] == scores_of_fresh(taught, base | ({} if relevant is None else {"wheat-0": relevant}))
    assert seen[1] != seen[2]


def test_documents_move_no_score_until_a_space_is_published(taught):
    before = taught.scores("rates", *PROBES)
    taught.post(*news.stream(20, start=20))
    assert taught.scores("rates", *PROBES) == before
    taught.settle()
    assert taught.scores("rates", *PROBES) != before


def test_feedback_counts_at_once_on_another_replica(taught, open_api):
    other, story = open_api(), news.story("rates", 5)
    (before,) = other.scores("rates", story)
    taught.label("rates", {story["id"]: False})
    assert other.scores("rates", story) == pytest.approx(taught.scores("rates", story), abs=1e-6)
    assert other.scores("rates", story)[0] < before


def test_eight_clients_at_once_give_the_model_of_all_their_labels(api):
    stories = news.stream(34)[:200]
    api.post(*stories)
    api.settle()
    api.profile("rates")
    verdicts = news.verdicts("rates", stories)

    def send(client):
        for id in list(verdicts)[client::8]:
            api.label("rates", {id: verdicts[id]})
            api.scores("rates", PROBES[0])

    with ThreadPoolExecutor(8) as clients:
        list(clients.map(send, range(8)))
    assert api.stats("rates")["labels"] == {"relevant": 34, "irrelevant": 166}
    assert api.scores("rates", *PROBES) == scores_of_fresh(api, verdicts)


def test_changes_during_a_reindex_are_in_the_swap(taught, monkeypatch):
    taught.profile("doomed", description="wheat harvest")
    before, refit, passes = taught.scores("rates", *PROBES), reindex._refit, []

    def refit_and_meddle(*arguments):
        refit(*arguments)
        passes.append(taught.scores("rates", *PROBES))
        if len(passes) == 2:
            taught.label("rates", {"film-0": False})
            taught.post({"id": "rates-0", "text": f"{news.text('rates', 0)} rocket orbit"})
            taught.call("DELETE", "/profiles/doomed")

    monkeypatch.setattr(reindex, "_refit", refit_and_meddle)
    taught.run_job("reindex")
    assert passes == [before, before]
    verdicts = {"rates-0": True, "rates-1": True, "rates-2": True, "film-0": False}
    assert taught.scores("rates", *PROBES) == scores_of_fresh(taught, verdicts)
    assert "doomed" not in {match["profile"] for match in taught.post("wheat harvest")[0]["matches"]}


def test_the_old_space_serves_on_when_a_reindex_fails(taught, monkeypatch):
    before = taught.scores("rates", *PROBES)
    taught.post(*news.stream(2, start=20))
    monkeypatch.setattr(reindex, "_refit", lambda *_: 1 / 0)
    for _ in range(3):
        taught.run_job("reindex", ends="failed")
    with taught.database.read() as connection:
        stored = set(connection.scalars(sa.select(tables.space_arrays.c.space)))
    assert sum(space > taught.get("/stats")["space"] for space in stored) == 1
    assert taught.scores("rates", *PROBES) == before


def test_a_document_scores_the_same_alone_in_a_batch_and_on_arrival(taught):
    together = taught.judge("rates", *PROBES)
    alone = [taught.scores("rates", probe)[0] for probe in PROBES]
    assert [score["score"] for score in together] == pytest.approx(alone, abs=1e-5)
    arrived = [[match["score"] for match in result["matches"]] for result in taught.post(*PROBES)]
    assert arrived == [[pytest.approx(s["score"], abs=1e-4)] if s["relevant"] else [] for s in together]
    assert any(arrived)


def test_one_user_neither_moves_nor_sees_another(stocked):
    first, second = (stocked.with_key("user", "ingest", user=name) for name in ("first", "second"))
    first.profile("same", description="bank interest rates")
    before = first.scores("same", *PROBES)
    second.profile("same", description="wheat harvest zebrafish", examples=["quokka grain"])
    second.label("same", {"rates-0": False, "wheat-0": True})
    stocked.run_job("reindex")
    assert first.scores("same", *PROBES) == pytest.approx(before, abs=1e-3)
    assert first.get("/profiles/same/labels")["items"] == []
    assert first.request("GET", "/terms/zebrafish").status_code == 404
    story = news.story("wheat", 99)
    assert first.post(story)[0]["matches"] == []
    assert [match["user"] for match in second.post(story)[0]["matches"]] == ["second"]


def test_the_vocabulary_levels_off(open_api):
    api = open_api(indexing_max_terms=500)
    for batch in range(5):
        api.post(*(" ".join(f"w{batch}x{row}y{n}" for n in range(20)) + " wheat" for row in range(100)))
    assert api.get("/terms/wheat")["frequency"] == 500
    assert len(api.runtime.context.context.vocabulary) <= 500


def test_retention_is_off_by_default_and_spares_labelled_documents(taught, open_api):
    assert taught.settings.retention_days is None
    maintenance.expire(taught.database, taught.settings)
    assert taught.get("/stats")["documents"] == 120
    before, api = taught.scores("rates", *PROBES), open_api(retention_days=1e-9)
    maintenance.expire(api.database, api.settings)
    assert taught.get("/stats")["documents"] == 0
    assert taught.document("rates-0")["text"] == news.text("rates", 0)
    assert taught.scores("rates", *PROBES) == before
    taught.run_job("reindex")


def test_a_damaged_model_is_rebuilt_from_its_labels(stocked, open_api):
    names = ["rates", "wheat", "film"]
    for name in names:
        stocked.profile(name)
        stocked.label(name, {f"{name}-{number}": True for number in range(3)})
    before = [stocked.scores(name, *PROBES) for name in names]
    stocked.runtime.models.save()
    with stocked.database.write() as connection:
        stored = connection.execute(sa.select(tables.models)).all()
        damage = sa.update(tables.models).where(tables.models.c.profile == stored[0].profile)
        connection.execute(damage.values(arrays=stored[0].arrays[:-9] + bytes(9)))
    assert len(stored) == 3
    restarted = open_api()
    assert [restarted.scores(name, *PROBES) for name in names] == [pytest.approx(s, abs=1e-4) for s in before]


@pytest.mark.parametrize("part", ["space", "checkpoint"])
def test_a_damaged_space_is_rebuilt_from_the_documents(taught, open_api, part):
    taught.profile("rates", model="centroid")
    before = taught.scores("rates", *PROBES)
    with taught.database.write() as connection:
        damage = sa.update(tables.space_arrays).where(tables.space_arrays.c.part == part)
        connection.execute(damage.values(array=b"\x01damaged"))
    restarted = open_api()
    assert restarted.request("POST", "/documents", {"text": "rates"}).status_code == 503
    restarted.settle()
    assert restarted.scores("rates", *PROBES) == pytest.approx(before, abs=1e-3)
