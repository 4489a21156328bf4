import json
import sqlite3
import time
from contextlib import closing

import pytest
from typer.testing import CliRunner

from app.cli import service
from app.cli.main import app
from app.connectors.nats.batches import Batches, Received
from app.connectors.nats.subjects import Subjects, token
from app.domain.errors import Unavailable
from app.services.ingest import Ingestor
from tests import news
from tests.production.servers import Nats, Watched
from tests.services import on_sqlite, wait_until


def encoded(*stories):
    return [json.dumps(story).encode() for story in stories]


def take(api, *stories, again=False, later=0):
    batch = [
        Received(body, place, time.time() + later, again) for place, body in enumerate(encoded(*stories))
    ]
    return Batches(api.database, api.http.app.state.ingestor, Subjects("tamiz")).take(batch)


def identities(outgoing):
    return {(message.subject, message.headers["Nats-Msg-Id"]) for message in outgoing}


@pytest.fixture
def wheat(api):
    api.profile("wheat", examples=[news.text("wheat", number) for number in range(3)])
    return api


def test_names_become_distinct_tokens_that_nats_takes():
    names = ["a.b", "a%2Eb", "a b", "*", ">", "~", "é", "🚀" * 200, "🚀" * 199, "plain_name-1"]
    tokens = [token(name) for name in names]
    assert len(set(tokens)) == len(names)
    assert tokens[-1] == "plain_name-1"
    assert all(t.isascii() and len(t) <= 200 and not set(t) & set(".*> ") for t in tokens)


def test_a_redelivery_gives_the_same_matches_under_the_same_ids(wheat):
    first, revision = news.story("wheat", 0), news.story("wheat", 0, title="Corrected")
    for batch in [news.story("wheat", 1)], [first, revision]:
        published = identities(take(wheat, *batch))
        assert len(published) == 1
        assert identities(take(wheat, *batch, again=True)) == published
    assert wheat.matched("wheat") == ["wheat-1", "wheat-0"]


def test_a_document_sent_again_much_later_or_revised_publishes_nothing(wheat):
    assert take(wheat, news.story("wheat", 0))
    assert not take(wheat, news.story("wheat", 0), later=3600)
    assert not take(wheat, news.story("wheat", 0), later=3600, again=True)
    assert not take(wheat, news.story("wheat", 0, title="Corrected"))


@pytest.mark.parametrize("error", [Unavailable("away"), RuntimeError()])
def test_a_fault_of_the_service_parks_nothing(wheat, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(Ingestor, "ingest", fail)
    with pytest.raises(type(error)):
        take(wheat, news.story("wheat", 0))


def test_a_document_that_breaks_ingest_is_parked_alone(wheat, monkeypatch):
    ingest = Ingestor.ingest
    monkeypatch.setattr(
        Ingestor,
        "ingest",
        lambda self, stream, posted: ingest(self, stream, [p if p.id != "film-0" else None for p in posted]),
    )
    outgoing = take(wheat, news.story("film", 0), news.story("wheat", 0))
    assert [message.subject for message in outgoing] == ["tamiz.parked", "tamiz.matches.default.wheat"]


class QuickConsumer(Watched):
    """Looks for missing streams every second, and not every ten."""

    entry_point = (
        "-c",
        "from app.connectors.nats import consumer; consumer.ACK_WAIT_SECONDS = 1; import app.__main__",
    )


@on_sqlite
def test_a_consumer_publishes_parks_outlasts_its_server_and_finishes_on_sigterm(api, tmp_path):
    api.with_key("user", user="ana b.").profile("grain*", examples=[news.text("wheat", n) for n in range(3)])
    with Nats(tmp_path / "nats") as nats, QuickConsumer(tmp_path, "consume", nats_url=nats.url) as consumer:
        consumer.ready()
        bad = [b"\xff{", b'{"text": "x", "a\\r\\nb": 1}', b"", b"x" * 2**20]
        nats.publish([*encoded(news.story("wheat", 0)), *bad, *encoded({"text": "A sequel opens"})])
        nats.drain()
        [match], parked = nats.read("tamiz_matches"), nats.read("tamiz_parked")
        assert match.subject == "tamiz.matches.ana%20b%2E.grain%2A"
        assert json.loads(match.data)["document"]["id"] == "wheat-0"
        assert [message.data or b"" for message in parked[:3]] == bad[:3]
        assert "Send JSON" in parked[0].headers["Tamiz-Reason"]
        assert "no such field" in parked[1].headers["Tamiz-Reason"]
        assert parked[3].headers["Tamiz-Cut-From"] == str(2**20)
        assert api.get("/stats")["documents"] == 2

        for status in "draft", "100", "404", "408", "503":
            nats.publish([*encoded({"text": f"Is {status}"}), b""], {"Status": status, "Description": "Idle"})
        nats.drain()
        assert (api.get("/stats")["documents"], nats.count("tamiz_parked")) == (2 + 5, len(bad) + 5)

        nats.kill()
        nats.folder = tmp_path / "empty"
        nats.start()
        wait_until(lambda: any(s.state.consumer_count for s in nats.call(lambda js: js.streams_info())))

        with closing(sqlite3.connect(tmp_path / "tamiz.db")) as blocker:
            blocker.execute("BEGIN IMMEDIATE")
            nats.publish(encoded(news.story("wheat", 1)))
            group = "tamiz_documents", "consumers"
            wait_until(lambda: nats.call(lambda js: js.consumer_info(*group)).num_ack_pending)
            # Long enough for the batch to close and meet the lock.
            time.sleep(2)
            assert (nats.count("tamiz_documents"), nats.count("tamiz_matches")) == (1, 0)
            consumer.process.terminate()
        assert consumer.process.wait(60) == 0
        nats.drain()
        assert nats.count("tamiz_matches") == 1


def test_without_the_extra_the_command_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(service, "find_spec", lambda _: None)
    result = CliRunner().invoke(app, ["consume"])
    assert result.exit_code == 1
    assert "--extra nats" in result.output
