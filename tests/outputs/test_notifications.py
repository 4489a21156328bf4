import json
import signal
from datetime import UTC, datetime

import pytest
from aiosmtpd.smtp import AuthResult
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.slack import NotifySlack

from app.connectors.notifications import sending
from app.domain.notifications import Timing
from tests import news
from tests.mail_server import MailServer, links_in, text_of
from tests.services import Process, Service, on_sqlite, wait_until

PATH = "/profiles/crops/notifications"
SLACK = "https://hooks.slack.com/services/T0001/B0001/abcdefgh12345678abcdefgh"
DISCORD = "https://discord.com/api/webhooks/123456789012345678/abcdefghijklmnopqrstuvwxyz"
HOSTILE = "<!channel> @everyone <b>wheat</b> [click](http://phish.example)\r\nBcc: other@example.org"


@pytest.fixture
def api(open_api, mail):
    api = open_api(public_url="http://testserver", **mail.settings)
    api.post(*news.stream(10, start=100))
    api.profile("crops", description=news.TOPICS["wheat"])
    return api


def wheat(*numbers, **fields):
    return [news.story("wheat", number, title=f"Story {number}") | fields for number in numbers]


def send(api):
    sending.send(api.database, api.settings)
    return api.get(PATH)["items"][0]


def send_now(api):
    api.call("POST", f"{PATH}/{api.get(PATH)['items'][0]['id']}/send")
    return send(api)


def stories(mail):
    return [line for line in text_of(mail).splitlines() if line.startswith("Story")]


@pytest.mark.parametrize(
    ("timing", "after", "due"),
    [
        ({}, "2027-01-08T06:00", "2027-01-09T06:00"),
        ({}, "2027-03-27T12:00", "2027-03-28T05:00"),
        ({"hour": 2}, "2027-03-27T12:00", "2027-03-28T01:00"),
        ({"hour": 2}, "2027-10-31T00:00", "2027-11-01T01:00"),
        ({"every": "week", "weekday": "friday"}, "2027-01-08T06:00", "2027-01-15T06:00"),
    ],
)
def test_a_digest_keeps_its_local_hour_when_the_clocks_change(timing, after, due):
    after, due = (datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() for text in (after, due))
    assert Timing(timezone="Europe/Madrid", **timing).next_digest(after) == due


def test_a_digest_holds_the_best_unread_stories_once_and_its_links_vote(api, mail):
    api.call("POST", PATH, {"to": "reader@example.org", "size": 2})
    api.post(*wheat(1, 2, 3, 4, 5), wheat(5)[0] | {"id": "copy"}, news.story("film", 0))
    api.call("POST", "/marks", {"documents": ["wheat-1"], "read": True})
    api.label("crops", {"wheat-2": True})
    assert send(api)["delivered"] == 0, "it is not yet the hour"
    scores = {e["document"]["title"]: e["score"] for e in api.get("/profiles/crops/matches")["items"]}

    assert send_now(api)["delivered"] == 2
    greeting, digest = mail.mails
    assert "the best 2 stories every day at 7:00 (UTC)" in text_of(greeting)
    assert stories(digest) == sorted(["Story 3", "Story 4", "Story 5"], key=scores.get, reverse=True)[:2]
    assert "1 more in your inbox" in text_of(digest)
    assert "less like this" in api.http.post(links_in(digest, "vote")[1]).text
    assert api.stats("crops")["labels"] == {"relevant": 1, "irrelevant": 1}
    send_now(api)
    assert len(mail.mails) == 2, "nothing is new, so nothing is sent"

    assert api.http.post(digest["List-Unsubscribe"].strip("<>")).is_success
    assert api.get(PATH)["items"] == []
    assert api.http.post(links_in(digest, "vote")[0]).status_code == 404


@on_sqlite
def test_a_users_address_gets_nothing_until_it_is_confirmed(api, mail):
    ana = api.with_key("user", user="ana")
    ana.profile("crops", description=news.TOPICS["wheat"])
    assert ana.status("POST", PATH, {"to": SLACK}) == 403
    for address in "a@example.org, b@example.org", "a@example.org\r\nBcc: b@example.org", "ana", "a@":
        assert ana.status("POST", PATH, {"to": address}) == 422
    ana.call("POST", PATH, {"to": "ana@example.org", "every": "match"})
    ana.database, ana.settings = api.database, api.settings
    api.post(*wheat(1, title=HOSTILE))
    assert send(ana)["state"] == "unconfirmed"
    (link,) = links_in(mail.mails[0], "subscription")
    assert api.http.get(link).is_success
    assert api.http.post(link.replace("proof=", "proof=0") + "&action=confirm").status_code == 404
    assert (send(ana)["state"], len(mail.mails)) == ("unconfirmed", 1)

    api.http.post(f"{link}&action=confirm")
    assert send(ana)["delivered"] == 1
    assert (mail.mails[1]["To"], mail.mails[1]["Bcc"]) == ("ana@example.org", None)
    assert "&lt;b&gt;wheat" in mail.mails[1].get_body("html").get_content()
    assert ana.call("POST", PATH, {"to": "ana@example.org"})["state"] == "new"


@on_sqlite
def test_the_limit_on_confirmation_mails_holds_when_several_are_due_at_once(api, mail, monkeypatch):
    monkeypatch.setattr(sending, "MAX_CONFIRMATIONS", 2)
    bo, mail.seconds = api.with_key("user", user="bo"), 0.1
    bo.profile("crops")
    for number in range(4):
        bo.call("POST", PATH, {"to": f"reader{number}@example.org"})
    sending.send(api.database, api.settings)
    assert len(mail.mails) == 2
    assert sum("confirmation" in (each["error"] or "") for each in bo.get(PATH)["items"]) == 2


@on_sqlite
def test_what_a_server_refuses_waits_and_goes_later(api, mail):
    api.call("POST", PATH, {"to": "reader@example.org", "every": "match", "size": 2})
    send(api)
    api.post(*wheat(1, 2, 3))
    mail.refusals.append("451 Try again later")
    assert "451" in send(api)["error"]
    assert send_now(api).items() >= {"state": "ok", "delivered": 3}.items()
    assert list(map(stories, mail.mails[1:])) == [["Story 1", "Story 2"], ["Story 3"]]


@on_sqlite
def test_the_mail_server_may_want_a_password(open_api):
    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"p@ss", handled=False)

    with MailServer(authenticator=check, auth_require_tls=False) as mail:
        for password, error in ("wrong", "password"), ("p%40ss", None):
            url = mail.settings["smtp_url"].replace("//", f"//tamiz:{password}@")
            api = open_api(**mail.settings | {"smtp_url": url, "public_url": "http://testserver"})
            api.profile("crops")
            api.request("POST", PATH, {"to": "reader@example.org"})
            found = send_now(api)["error"]
            assert error in found if error else found is None
        assert len(mail.mails) == 1


def slack(request):
    """An incoming webhook answers `ok`, or 400 to a message with no text, blocks or attachments."""
    has_text = json.loads(request.body).keys() & {"text", "blocks", "attachments"}
    return (200, {}, b"ok") if has_text else (400, {}, b"no_text")


def discord(request):
    """A message's content may have 2,000 characters."""
    return (204, {}, b"") if 0 < len(json.loads(request.body)["content"]) <= 2000 else (400, {}, b"{}")


@on_sqlite
def test_slack_and_discord_get_messages_of_their_own_form(api, server, monkeypatch):
    monkeypatch.setattr(NotifySlack, "webhook_url", server.url)
    monkeypatch.setattr(NotifySlack, "request_rate_per_sec", 0)
    monkeypatch.setattr(NotifyDiscord, "notify_url", server.url)
    paths = SLACK.partition("/services")[2], DISCORD.partition("/webhooks")[2]
    for url, path, respond in zip((SLACK, DISCORD), paths, (slack, discord), strict=True):
        server.route(path, respond)
        assert "as a notification" in api.request("POST", "/profiles/crops/webhooks", {"url": url}).text
        api.call("POST", PATH, {"to": url, "every": "match", "size": 20})
    api.post(*wheat(*range(1, 12)), *wheat(12, title=HOSTILE))
    send(api)
    listed = [(each["to"], each["state"], each["delivered"]) for each in api.get(PATH)["items"]]
    assert listed == [("Slack", "ok", 12), ("Discord", "ok", 12)]
    to_slack, to_discord = ([json.loads(r.body) for r in server.received(path)] for path in paths)
    assert "&lt;!channel&gt;" in to_slack[-1]["attachments"][0]["text"]
    assert len(to_slack) == 2 < len(to_discord)
    assert to_discord[-1]["allowed_mentions"] == {"parse": [], "users": [], "roles": []}
    assert "](" not in to_discord[-1]["content"]
    assert sum(message["content"].count("verdict=like") for message in to_discord) == 12


@on_sqlite
def test_ntfy_and_matrix_get_theirs_and_a_failure_says_why(api, server, monkeypatch):
    monkeypatch.setattr("apprise.url.URLBase.throttle", lambda *_, **__: None)
    room, host = "!room:example.org", server.url.removeprefix("http://")

    class Matrix(dict):
        def get(self, path, default):
            replies = {
                "whoami": {"user_id": "@bot:example.org"},
                "join": {"room_id": room},
                "send": {"event_id": "$1"},
            }
            found = next((reply for step, reply in replies.items() if f"/{step}" in path), None)
            return (lambda _: (200, {}, json.dumps(found).encode())) if found else super().get(path, default)

    server.routes = Matrix()
    api.call("POST", PATH, {"to": f"ntfy://{host}/news", "every": "match"})
    api.call(
        "POST", PATH, {"to": f"matrix://secret-token@{host}/{room}?mode=off&discovery=no", "every": "match"}
    )
    api.post(*wheat(1))
    assert "ntfy did not take the message" in send(api)["error"]
    server.serve("/", b"{}")
    send_now(api)
    assert [each["delivered"] for each in api.get(PATH)["items"]] == [1, 1]
    assert (
        json.loads(server.received("/")[-1].body).items()
        >= {"topic": "news", "title": "crops: Story 1"}.items()
    )
    event = [request for request in server.requests if "/send/m.room.message" in request.path][-1]
    assert event.headers["Authorization"] == "Bearer secret-token"
    assert "Story 1" in json.loads(event.body)["body"]
    assert "secret-token" not in api.request("GET", PATH).text


def test_a_restart_in_the_middle_of_a_message_neither_repeats_nor_drops_any(tmp_path, mail):
    settings = mail.settings | {"public_url": "http://127.0.0.1"}
    with Service(tmp_path, "--no-worker", **settings) as service:
        api, mail.seconds = service.api, 0.5
        api.post(*news.stream(10, start=100))
        api.profile("crops", description=news.TOPICS["wheat"])
        api.call("POST", PATH, {"to": "reader@example.org", "every": "match", "size": 1})
        api.post(*wheat(1, 2, 3, 4))
        with Process(tmp_path, "worker", **settings) as worker:
            wait_until(lambda: len(mail.mails) >= 2)
            worker.process.send_signal(signal.SIGTERM)
            worker.process.wait()
        assert len(mail.mails) < 5
        with Process(tmp_path, "worker", **settings):
            wait_until(lambda: api.get(PATH)["items"][0]["delivered"] == 4)
    assert list(map(stories, mail.mails[1:])) == [[f"Story {number}"] for number in (1, 2, 3, 4)]
