"""What is sent after the database or the clock has gone back in time."""

import sqlite3
import time
from contextlib import closing

import pytest

from app.connectors.notifications import sending as notifying
from app.connectors.webhooks import sending
from app.storage.webhooks import webhooks
from tests.outputs.stories import RATES, about_rates
from tests.services import on_sqlite

HOOKS, NOTIFICATIONS = "/profiles/rates/webhooks", "/profiles/rates/notifications"


@pytest.fixture
def start(open_api, mail):
    return lambda: open_api(public_url="http://testserver", allowed_networks="127.0.0.1/32", **mail.settings)


@pytest.fixture
def api(start):
    api = start()
    api.profile("rates", examples=[RATES])
    return api


def send(api):
    sending.send(api.database, api.settings)
    notifying.send(api.database, api.settings)


@on_sqlite
def test_after_a_restore_only_the_same_document_has_the_same_id(api, start, server, mail, tmp_path):
    api.call("POST", HOOKS, {"url": server.serve("/hook")})
    api.call("POST", NOTIFICATIONS, {"to": "reader@example.org", "every": "match"})
    send(api)
    with closing(sqlite3.connect(tmp_path / "tamiz.db")) as live, closing(sqlite3.connect("")) as backup:
        live.backup(backup)
        for id in "aba":
            backup.backup(live)
            restored = start()
            restored.post(*about_rates(id))
            send(restored)
    webhook_ids = [request.headers["webhook-id"] for request in server.requests]
    for first, other, again in webhook_ids, [each["Message-ID"] for each in mail.mails[1:]]:
        assert first == again != other


def test_a_clock_set_back_holds_nothing_up_and_repeats_nothing(api, server, mail, move_clock):
    api.call("POST", HOOKS, {"url": server.serve("/hook", status=503)})
    api.call("POST", NOTIFICATIONS, {"to": "digest@example.org"})
    api.post(*about_rates("a"))
    send(api)
    digest = api.get(NOTIFICATIONS)["items"][0]
    api.call("POST", NOTIFICATIONS, {"to": "reader@example.org", "every": "match"})
    server.serve("/hook")
    move_clock(-3600)
    send(api)
    send(api)
    assert api.get(HOOKS)["items"][0]["delivered"] == 1
    assert len(server.requests) == 2
    assert [each["To"] for each in mail.mails] == ["digest@example.org", "reader@example.org"]
    assert digest in api.get(NOTIFICATIONS)["items"]


@pytest.mark.parametrize("holder_lives", [True, False])
def test_a_lease_keeps_its_length_when_the_clock_is_set_back(api, server, move_clock, holder_lives):
    api.call("POST", HOOKS, {"url": server.serve("/hook")})
    api.post(*about_rates("a"))
    sending.wake(api.database, webhooks)
    with api.database.write() as connection:
        [held] = webhooks.lease(connection, 1, 40)
    move_clock(-3600)
    send(api)
    assert not server.requests
    if holder_lives:
        with api.database.write() as connection:
            webhooks.release(
                connection, held, cursor=api.get("/profiles/rates/matches")["cursor"], due_at=time.time()
            )
    move_clock(60)
    send(api)
    assert len(server.requests) == (0 if holder_lives else 1)
