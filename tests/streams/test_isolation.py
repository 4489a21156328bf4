"""Promise 6: nothing of one stream reaches the eyes of another, moves its scores or makes it wait."""

import json
import random
import re
import threading

import pytest

from app.connectors.nats.batches import Batches, Received
from app.connectors.nats.subjects import Subjects
from app.jobs import maintenance
from tests import news
from tests.api.routes import routes
from tests.feed_server import LOOPBACK

SECRET = "zebrafish"
PRIVATE = "ana/acme"
READS = (
    r"GET /(documents|articles|source-names|terms|stats|streams/|sources(?!/opml)|matches|jobs$|profiles$|"
    r"webhooks|imports$)|"
    r"POST /(preview|score)"
)
WRITES = r"POST /(documents|files|imports$)|\w+ /sources"
MAY = {"reader": READS, "writer": f"{READS}|{WRITES}", "stranger": "$^", "confined": "$^", "ingest": "$^"}
"""The operations on a private stream that each key may use, beside making a profile of its own."""


@pytest.fixture
def api(open_api):
    return open_api(allowed_networks=LOOPBACK)


@pytest.fixture
def keys(api, ana):
    """A key of each kind for ana/acme. The confined one is ana's own, for another stream."""
    ana.stream("acme", members={"reader": "reader", "writer": "writer"})
    ana.stream("other")
    ana.profile("rates", stream="acme", description=f"bank interest rates {SECRET}")
    ana.post(
        {"id": "wire-1", "text": f"{news.text('rates', 0)} wheat {SECRET}"}, *news.stream(3), stream="acme"
    )
    ana.label("rates", news.verdicts("rates", news.stream(3)))
    found = {name: api.with_key("user", user=name) for name in ("reader", "writer", "stranger")}
    confined = api.with_key("user", "ingest", user="ana", stream="ana/other", sees_matches=True)
    return found | {"confined": confined, "ingest": api.with_key("ingest", sees_matches=True)}


def takes_stream(schema, method, template):
    operation = schema["paths"][f"/v1{template}"][method.lower()]
    return "stream" in [parameter["name"] for parameter in operation.get("parameters", ())]


@pytest.mark.parametrize("who", MAY)
def test_every_route_with_the_key_of(who, api, ana, keys):
    key, job = keys[who], ana.call("POST", "/jobs", {"kind": "reindex"}, stream="acme")["id"]
    source = ana.call("POST", "/sources", {"url": f"http://127.0.0.1:9/{SECRET}"}, stream="acme")["id"]
    ids = {
        "documents": "wire-1",
        "articles": "wire-1",
        "streams": PRIVATE,
        "jobs": job,
        "sources": source,
        "terms": "wheat",
        "users": "ana",
    }

    def owners_view():
        stream = {
            name: value
            for name, value in ana.get("/streams/acme").items()
            if name not in ("documents", "bytes")
        }
        return stream, ana.get("/profiles/rates"), ana.get("/profiles/rates/labels"), ana.get(f"/jobs/{job}")

    before, allowed, schema = owners_view(), 0, api.http.get("/openapi.json").json()
    bodies = {
        "/files": b"text\nwheat",
        "/score": {"documents": []},
        "/documents/batch": {"documents": []},
        "/sources": {"url": "http://127.0.0.1:9/"},
        "/jobs": {"kind": "reindex"},
    }
    # Deletions come last, so that each other route finds what it asks for. Leaving has a test of its own.
    for method, template, _, body in sorted(routes(api), key=lambda route: route[0] == "DELETE"):
        if template == "/streams/{id}/leave" and who in ("reader", "writer"):
            continue
        name, section = f"{method} {template}", template.split("/")[1]
        path, body = re.sub(r"{\w+}", ids.get(section, "rates"), template), bodies.get(template, body)
        params = {"name": "news.csv"} if template == "/files" else {}
        if template == "/marks":
            body = {"documents": ["wire-1"], "saved": True, "profile": "rates"}
        if is_scoped := takes_stream(schema, method, template):
            params["stream"] = PRIVATE
        if section == "inbox":
            params["profile"] = "rates"
        if name == "PUT /profiles/{id}" or not is_scoped:
            params["user"] = "ana"
        response = key.request(method, path, body, **params)
        if re.match(MAY[who], name):
            assert response.status_code not in (401, 403, 404), name
            allowed += 1
        else:
            assert not re.search(f'{SECRET}|{job}"|"{PRIVATE}"', response.text) or name == "GET /streams", (
                name
            )
            if is_scoped or re.search("{", template) or section in ("feedback", "inbox", "marks"):
                assert not response.is_success or "error" in response.text, name
            if is_scoped and who == "stranger" and response.status_code != 403:
                missing = key.request(method, path, body, **params | {"stream": "ana/none"})
                assert response.text.replace("acme", "none") == missing.text, name
    assert owners_view() == before
    assert allowed >= {"reader": 12, "writer": 22}.get(who, 0)
    assert (ana.get("/stats", stream="acme")["arrivals"] == 19) != (who == "writer")


@pytest.mark.parametrize("who", [*MAY, "nobody", "forged"])
def test_a_nats_message_for_a_private_stream_takes_a_key_that_may_write(who, api, ana, keys):
    key = keys[who].key if who in keys else {"forged": "guess"}.get(who)
    headers = {"Tamiz-Stream": PRIVATE} | ({"Authorization": f"Bearer {key}"} if key else {})
    message = Received(json.dumps(news.story("rates", 50)).encode(), 1, 0, False, headers)
    (outgoing,) = Batches(api.database, api.http.app.state.ingestor, Subjects("tamiz")).take([message])
    assert outgoing.subject == ("tamiz.matches.ana.rates" if who == "writer" else "tamiz.parked")
    assert "Authorization" not in outgoing.headers
    stored = [ana.get("/stats", stream=name)["documents"] for name in ("default", "other", "acme")]
    assert stored == [0, 0, 19 + (who == "writer")]


def test_a_confined_key_lives_in_its_stream(api, ana, keys):
    key = keys["confined"]
    api.post(news.story("film", 0))
    assert key.profile("own", description="wheat harvest")["stream"] == "other"
    assert key.post(news.story("wheat", 0))[0]["matches"][0]["profile"] == "own"
    assert [stream["name"] for stream in key.get("/streams")["items"]] == ["ana/other"]
    assert [profile["id"] for profile in key.get("/profiles")["items"]] == ["own"]
    assert [match["profile"] for match in key.get("/matches")["items"]] == ["own"]
    assert key.status("GET", "/documents/film-0") == key.status("GET", "/stats", stream="default") == 404
    assert key.status("PUT", "/profiles/rates", {}) == 409
    assert key.status("PUT", "/streams/third") == key.status("DELETE", "/streams/other") == 403
    assert api.status("POST", "/keys", {"roles": ["admin"], "stream": PRIVATE}) == 422


def _meddle(api, ana, rng, stream):
    """Do one thing at random in a stream, under the ids that the watched stream uses too."""
    topic, id = rng.choice(list(news.TOPICS)), rng.choice(news.stream(8))["id"]
    actions = [
        lambda: api.post(
            *({"id": each["id"], "text": news.text(topic, rng.random())} for each in news.stream(8)),
            stream=stream,
        ),
        lambda: api.post({"id": id, "text": news.text(topic, 0)}, stream=stream),
        lambda: ana.request("PUT", f"/profiles/{stream[-3:]}", {"stream": stream, "description": topic}),
        lambda: ana.request(
            "POST", "/feedback", {"profile": stream[-3:], "document": id, "relevant": rng.random() < 0.5}
        ),
        lambda: api.request("DELETE", f"/documents/{id}", stream=stream),
        lambda: api.run_job("reindex", stream=stream),
        lambda: (
            api.call("PATCH", f"/streams/{stream}", {"retention_days": 1e-9}),
            maintenance.expire(api.database, api.settings),
        ),
        lambda: (api.request("DELETE", f"/streams/{stream}"), api.stream(stream)),
    ]
    rng.choice(actions)()


@pytest.mark.parametrize("watched", ["default", "ana/one"])
def test_nothing_done_in_one_stream_moves_a_score_in_another(watched, api, ana, open_api):
    ana.stream("one"), ana.stream("two")
    ana.profile("rates", stream=watched, description="interest rates", goal={"per_day": 5})
    api.post(*news.stream(8), stream=watched)
    ana.label("rates", news.verdicts("rates", news.stream(2)))
    api.settle()

    def seen(user):
        lists = (user.get(f"/profiles/rates/{name}")["items"] for name in ("queue", "matches", "labels"))
        return (
            user.scores("rates", *news.PROBES),
            *lists,
            user.get("/terms/wheat", stream=watched),
            user.get("/stats", stream=watched),
        )

    before, rng = seen(ana), random.Random(watched)
    for _ in range(30):
        _meddle(api, ana, rng, rng.choice(sorted({"default", "ana/one", "ana/two"} - {watched})))
        assert ana.scores("rates", *news.PROBES) == before[0]
    api.settle()
    assert seen(ana) == seen(open_api().with_key("user", user="ana")) == before


def test_the_same_documents_score_the_same_in_any_stream_and_after_an_eviction(open_api):
    api, scores = open_api(cache_megabytes=1), {}
    for name in "default", "one", "two", "three":
        api.stream(name)
        api.post(*news.stream(8), stream=name)
        api.profile(name, stream=name, description="wheat harvest")
        api.run_job("reindex", stream=name)
        scores[name] = api.scores(name, *news.PROBES)
    assert len(api.runtimes.loaded()) == 2
    assert all(
        api.scores(name, *news.PROBES) == pytest.approx(scores["default"], abs=1e-3) for name in scores
    )
    assert api.post(news.story("wheat", 0, id="copy"), stream="one")[0]["duplicate_of"] == "wheat-0"


@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_on_postgres_a_writer_waits_only_for_its_own_stream(api, ana, open_api):
    ana.stream("slow"), ana.stream("quick")
    replica = open_api().with_key("user", user="ana")
    waiting = threading.Thread(target=lambda: replica.post("wheat", stream="slow"))
    with api.database.write(1) as connection:
        connection.exec_driver_sql("UPDATE streams SET revision = revision + 1 WHERE number = 1")
        waiting.start()
        for user in ana, replica:
            user.post(*news.stream(6), stream="quick")
            user.profile("rates", stream="quick")
            user.label("rates", {"rates-0": True})
        api.post("wheat")
        assert waiting.is_alive()
    waiting.join()
    assert ana.get("/stats", stream="slow")["documents"] == 1
