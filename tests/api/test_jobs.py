import operator

import numpy as np
import pytest
from scipy.special import logit

from app.jobs import maintenance, run
from app.services import job_triggers
from app.storage import job_claims
from core.rate import DAY
from tests import news
from tests.news import PROBES
from tests.services import on_sqlite

VERDICTS = news.verdicts("rates", news.stream(12))
RATES = [probe in (PROBES[0], PROBES[6]) for probe in PROBES]


def active(api):
    return [job["kind"] for job in api.get("/jobs", state="active")["items"]]


@pytest.fixture
def labelled(taught):
    taught.label("rates", VERDICTS)
    return taught


def test_a_reindex_falls_due_as_the_stream_grows(api):
    api.post(*news.stream(2))
    assert active(api) == []
    api.post(*news.stream(18, start=2))
    assert active(api) == ["reindex"]
    api.settle()
    assert api.get("/stats")["indexed_arrivals"] == 120
    api.post(*news.stream(2, start=20))
    assert active(api) == []


@pytest.mark.parametrize("documents", [0, 1, 3])
@on_sqlite
def test_a_reindex_of_next_to_nothing_leaves_profiles_working(api, documents):
    api.post(*news.stream(1)[:documents])
    api.profile("rates", description="central bank interest rates")
    api.run_job("reindex")
    assert api.delivers("rates", "central bank interest rates", "football derby") == [True, False]


@pytest.mark.parametrize(("variant", "dimension"), [("wRI", 512), ("TRI", 2048), ("RRI", 512)])
@on_sqlite
def test_another_variant_is_built_while_the_old_space_serves(labelled, open_api, variant, dimension):
    labelled.profile("rates", model="centroid")
    before = labelled.scores("rates", *PROBES)
    changed = open_api(indexing_variant=variant, indexing_subtract_mean=True, indexing_dimension=dimension)
    assert (active(changed), changed.scores("rates", *PROBES)) == (
        ["reindex"],
        pytest.approx(before, abs=1e-4),
    )
    changed.settle()
    assert changed.scores("rates", *PROBES) != pytest.approx(before, abs=1e-6)
    assert changed.delivers("rates", *PROBES) == RATES
    assert (changed.stats("rates")["serving"], changed.get("/terms/wheat")["nearest"] != []) == (
        "centroid",
        True,
    )


@pytest.mark.parametrize("model", ["rbf", "pheromone"])
@on_sqlite
def test_a_model_is_trained_once_there_are_labels_enough(taught, open_api, model):
    assert taught.profile("rates", model=model)["serving"] == "adaptive"
    refusal = taught.request("POST", "/jobs", {"kind": model, "profile": "rates"})
    assert (refusal.status_code, active(taught)) == (422, [])
    assert "needs at least" in refusal.json()["detail"] == taught.stats("rates")["note"]
    taught.label("rates", VERDICTS)
    assert active(taught) == [model]
    taught.settle()
    assert taught.stats("rates")["serving"] == taught.get("/profiles/rates")["serving"] == model
    assert [bool(result["matches"]) for result in taught.post(*PROBES)] == RATES

    story = news.story("rates", 15)
    before = taught.scores("rates", story)
    taught.label("rates", {story["id"]: False})
    assert taught.scores("rates", story) < before
    taught.label("rates", {story["id"]: None})
    assert taught.scores("rates", story) == pytest.approx(before, abs=1e-3)
    taught.run_job("reindex")
    assert open_api().scores("rates", *PROBES) == pytest.approx(taught.scores("rates", *PROBES), abs=1e-4)
    assert taught.stats("rates")["serving"] == model


def test_promotion_and_rollback(labelled):
    untrained = labelled.scores("rates", *PROBES)
    for promote in "never", "if_better":
        result = labelled.run_job("rbf", profile="rates", promote=promote)["result"]
        assert (result["promoted"], labelled.scores("rates", *PROBES)) == (False, untrained)
        assert result["measures"]["incumbent_f1"] > 0.9
    first = labelled.run_job("rbf", profile="rates", promote="always")["result"]
    trained = labelled.scores("rates", *PROBES)
    labelled.run_job("pheromone", profile="rates", promote="always")
    versions = labelled.get("/profiles/rates/versions")["items"]
    assert [version["serving"] for version in versions] == [False, False, False, True]
    assert labelled.call("POST", "/profiles/rates/rollback")["serving"] == "rbf"
    assert not labelled.run_job("rbf", profile="rates")["result"]["promoted"]
    assert labelled.stats("rates")["serving_model"]["version"] == first["version"]
    assert labelled.scores("rates", *PROBES) == trained
    assert labelled.request("POST", "/profiles/rates/rollback", {"version": 10**6}).status_code == 404
    labelled.call("POST", "/profiles/rates/rollback", {"version": 0})
    assert labelled.scores("rates", *PROBES) == pytest.approx(untrained, abs=1e-3)


def test_a_job_asked_for_twice_is_one_job_and_can_be_cancelled(labelled):
    wanted = {"kind": "rbf", "profile": "rates", "promote": "always"}
    first, second = (labelled.request("POST", "/jobs", wanted) for _ in range(2))
    assert (first.status_code, first.json()["id"]) == (202, second.json()["id"])
    assert labelled.call("POST", f"/jobs/{first.json()['id']}/cancel")["state"] == "cancelled"
    labelled.settle()
    assert labelled.get("/profiles/rates/versions")["items"] == []


@pytest.mark.parametrize("interruption", ["cancel", "delete"])
def test_a_running_job_leaves_nothing_when_interrupted(labelled, monkeypatch, interruption):
    id = labelled.call("POST", "/jobs", {"kind": "rbf", "profile": "rates", "promote": "always"})["id"]
    stage = run.Run.stage

    def interrupt_training(self, name, *shares):
        if name == "training":
            assert labelled.get(f"/jobs/{id}")["state"] == "running"
            labelled.call(
                *{"cancel": ("POST", f"/jobs/{id}/cancel"), "delete": ("DELETE", "/profiles/rates")}[
                    interruption
                ]
            )
        return stage(self, name, *shares)

    monkeypatch.setattr(run.Run, "stage", interrupt_training)
    labelled.settle()
    assert labelled.get("/jobs", state="failed")["items"] == []
    assert labelled.profile("rates")["serving"] == "adaptive"
    assert labelled.get("/profiles/rates/versions")["items"] == []


def test_bad_params_are_refused(labelled):
    for params in {"magic": 1}, {"seed": "x"}, {"seed": -1}, {"variance_threshold": "0." + "0" * 10_000}:
        response = labelled.request("POST", "/jobs", {"kind": "rbf", "profile": "rates", "params": params})
        assert (response.status_code, response.json()["field"]) == (422, "params")


@on_sqlite
def test_asking_again_at_the_limit_gives_the_active_job_that_a_worker_just_claimed(open_api, monkeypatch):
    admin = open_api(user_jobs=1)
    admin.post(*news.stream(12))
    user, wanted = admin.with_key("user", user="ana"), {"kind": "rbf", "profile": "rates"}
    user.profile("rates")
    user.label("rates", VERDICTS)
    id, train = user.call("POST", "/jobs", wanted)["id"], job_triggers.train

    def train_after_claim(connection, *arguments, **options):
        job_claims.take(connection, id, "worker")
        return train(connection, *arguments, **options)

    monkeypatch.setattr(job_triggers, "train", train_after_claim)
    assert user.call("POST", "/jobs", wanted)["id"] == id


def test_schedules_train_by_count_and_by_night(labelled, move_clock):
    labelled.profile(
        "rates", schedule={"kind": "pheromone", "every_labels": 3, "nightly": True, "promote": "always"}
    )
    labelled.settle()
    labelled.label("rates", {"rates-15": True, "rates-16": True})
    assert active(labelled) == []
    labelled.label("rates", {"rates-17": True})
    assert active(labelled) == ["pheromone"]
    labelled.settle()
    move_clock(DAY)
    for queued in ["pheromone"], []:
        maintenance.nightly(labelled.database, labelled.settings)
        assert active(labelled) == queued
        labelled.settle()


@pytest.mark.parametrize(("vote", "count"), [(False, 5), (True, 12)])
@on_sqlite
def test_unjudged_deliveries_count_the_other_way_when_all_labels_agree(taught, vote, count):
    stories = {story["id"]: story for story in (news.story("rates", number) for number in range(20, 45))}
    taught.post(*stories.values())
    voted, unjudged = taught.matched("rates")[:count], taught.matched("rates")[count:]

    def lead_of_unjudged():
        scores = (taught.scores("rates", *map(stories.get, ids)) for ids in (unjudged, voted))
        return operator.sub(*(np.mean(logit(some)) for some in scores))

    taught.label("rates", dict.fromkeys(voted, vote))
    before = lead_of_unjudged()
    assert active(taught) == ["implied"]
    taught.settle()
    assert (lead_of_unjudged() < before) == vote
    taught.label("rates", {unjudged[0]: not vote})
    taught.settle()
    taught.profile("fresh")
    taught.label(
        "fresh",
        {item["document"]: item["relevant"] for item in taught.get("/profiles/rates/labels")["items"]},
    )
    assert taught.scores("rates", *PROBES) == pytest.approx(taught.scores("fresh", *PROBES), abs=1e-3)


def test_starting_over_stops_serving_what_was_trained_for_the_old_interest(labelled):
    labelled.run_job("rbf", profile="rates", promote="always")
    labelled.call("POST", "/profiles/rates/start-over")
    labelled.label("rates", news.verdicts("wheat", news.stream(12)))
    assert labelled.stats("rates")["serving"] == "adaptive"
