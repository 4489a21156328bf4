import json

import pytest
from standardwebhooks import Webhook

from app.connectors.webhooks import sending
from tests.outputs.stories import RATES, WHEAT, about_rates

HOOKS = "/profiles/rates/webhooks"


@pytest.fixture(autouse=True)
def _profile(api):
    api.profile("rates", examples=[RATES])


def send(api):
    sending.send(api.database, api.settings)
    return api.get(HOOKS)["items"][0]


def sent(server, path="/hook"):
    return [json.loads(request.body)["data"]["document"]["id"] for request in server.received(path)]


def oldest_wait(api):
    with api.database.read() as connection:
        return sending.oldest_undelivered_seconds(connection)


def test_new_matches_go_out_signed_and_in_order(api, server, monkeypatch):
    monkeypatch.setattr(sending, "MAX_MATCHES_PER_ATTEMPT", 2)
    api.post(*about_rates("before"))
    hook = api.call("POST", HOOKS, {"url": server.serve("/hook", status=204)})
    api.call("POST", HOOKS, {"url": server.serve("/all"), "after": "0"})
    api.post(*about_rates(*"abc"), WHEAT, *about_rates(*"dñ"))
    assert api.get(HOOKS)["items"][0]["backlog"] == 5
    assert oldest_wait(api) > 0
    assert send(api).items() >= {"state": "ok", "delivered": 5, "backlog": 0}.items()
    assert oldest_wait(api) == 0
    assert sent(server, "/all") == ["before", *"abcdñ"]
    messages = [Webhook(hook["secret"]).verify(r.body, dict(r.headers)) for r in server.received("/hook")]
    assert [message["data"]["document"]["id"] for message in messages] == [*"abcdñ"]
    assert api.matched("rates", after=messages[2]["data"]["cursor"]) == [*"dñ"]
    assert len({request.headers["webhook-id"] for request in server.requests}) == 11

    api.post({"text": "The team won the final."})
    send(api)
    api.post(*about_rates("f"))
    send(api)
    assert sent(server) == [*"abcdñf"]


def test_a_failure_holds_back_what_follows_until_a_retry_works(api, server, monkeypatch):
    monkeypatch.setattr(sending, "INITIAL_BACKOFF", sending.MAX_BACKOFF)
    statuses = iter([200, 503, 200, 200])
    hook = api.call("POST", HOOKS, {"url": server.route("/hook", lambda _: (next(statuses), {}, b""))})
    api.post(*about_rates(*"abc"))
    failing = send(api)
    assert failing.items() >= {"state": "failing", "failures": 1, "delivered": 1, "backlog": 2}.items()
    assert "503" in failing["error"]
    assert send(api) == failing, "it was tried again before its time"
    assert oldest_wait(api) > 0
    api.call("POST", f"{HOOKS}/{hook['id']}/retry")
    assert send(api).items() >= {"state": "ok", "error": None, "delivered": 3, "backlog": 0}.items()
    assert sent(server) == [*"abbc"]
    assert server.requests[1].headers["webhook-id"] == server.requests[2].headers["webhook-id"]


def test_a_stuck_webhook_can_skip_a_match_or_move(api, server):
    elsewhere = server.serve("/elsewhere")
    hook = api.call("POST", HOOKS, {"url": server.serve("/hook", status=307, Location=elsewhere)})
    retry = f"{HOOKS}/{hook['id']}/retry"
    api.post(*about_rates(*"abc"))
    assert "307" in send(api)["error"]
    server.serve("/hook", status=410)
    api.call("POST", retry, {"skip": True})
    assert send(api).items() >= {"state": "paused", "backlog": 2}.items()
    api.call("DELETE", "/documents/b")
    api.call("POST", retry, {"url": elsewhere})
    assert send(api)["state"] == "ok"
    assert (sent(server), sent(server, "/elsewhere")) == ([*"ab"], ["c"])
    taken = api.call("POST", HOOKS, {"url": server.serve("/taken")})["url"]
    assert api.request("POST", retry, {"url": taken}).status_code == 409


def test_only_an_admin_adds_a_url_and_it_goes_with_the_user(api, server):
    ana, wanted = api.with_key("user", user="ana"), {"url": server.serve("/s3cret")}
    ana.profile("rates", examples=[RATES])
    assert ana.request("POST", HOOKS, wanted).status_code == 403
    hook, others = api.call("POST", HOOKS, wanted, user="ana"), api.call("POST", HOOKS, {"url": server.url})
    assert ana.request("POST", f"{HOOKS}/{hook['id']}/retry", wanted).status_code == 403
    assert ana.request("DELETE", f"{HOOKS}/{others['id']}").status_code == 404
    for path in HOOKS, f"{HOOKS}/{others['id']}/retry":
        assert api.request("POST", path, {"url": "http://127.0.0.2/"}).json()["field"] == "url"
    (shown,) = ana.get(HOOKS)["items"]
    assert (shown["url"], shown.get("secret")) == (server.url, None)
    api.post(*about_rates("a"))
    api.call("DELETE", "/users/ana")
    send(api)
    assert [request.path for request in server.requests] == ["/"]
