import hmac
import json

SECRET = "0123456789abcdef" * 4
FEED = {"id": 8, "user_id": 1, "feed_url": "https://news.example/feed?key=s3cret", "title": "Wire"}
FEED["category"] = {"id": 2, "title": "Money"}
ENTRY = {
    "id": 231,
    "hash": "1163a93e",
    "status": "unread",
    "title": "Bank cuts rates",
    "url": "https://news.example/rates",
    "published_at": "2023-08-17T19:29:22.123456789-07:00",
    "content": "<p>The central bank cut <b>interest</b> rates.</p>",
    "author": "",
    "enclosures": None,
    "tags": None,
}


def send(api, event, secret=SECRET):
    body = json.dumps(event).encode()
    signature = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return api.http.post("/miniflux", content=body, headers={"X-Miniflux-Signature": signature})


def test_signed_entries_are_taken_once(api):
    api.profile("rates", examples=["The central bank cut interest rates."])
    id = api.call("POST", "/sources/miniflux", {"secret": SECRET})["id"]
    undated = ENTRY | {"id": 232, "title": "a\0b", "content": "", "published_at": "0001-01-01T00:00:00Z"}
    entries = [ENTRY, {"id": 233}, "nonsense", undated]
    reply = send(api, {"event_type": "new_entries", "feed": FEED, "entries": entries})
    assert reply.json() == {"new": 2, "revised": 0, "duplicate": 0, "skipped": 2, "labelled": 0}
    assert send(api, {"event_type": "save_entry", "entry": ENTRY | {"feed": FEED}}).json()["duplicate"] == 1
    (match,) = api.get("/profiles/rates/matches")["items"]
    expected = {"text": "The central bank cut interest rates.", "source": "Wire", "url": ENTRY["url"]}
    assert match["document"].items() >= (expected | {"metadata": {"category": "Money"}}).items()
    assert api.get(f"/sources/{id}").items() >= {"state": "ok", "documents": 2, "due_at": None}.items()
    assert SECRET not in api.request("GET", "/sources").text


def test_anything_else_is_refused(api):
    event = {"event_type": "new_entries", "feed": FEED, "entries": [ENTRY]}
    assert send(api, event).status_code == 401
    id = api.call("POST", "/sources/miniflux", {"secret": SECRET})["id"]
    assert send(api, event, secret="").status_code == 401
    assert api.http.post("/miniflux", json=event).json()["field"] == "X-Miniflux-Signature"
    assert (
        api.http.post("/miniflux", json=event, headers={"X-Miniflux-Signature": b"\xff"}).status_code == 401
    )
    assert send(api, [event]).status_code == 422
    assert api.request("POST", f"/sources/{id}/refresh").status_code == 422
    api.call("PATCH", f"/sources/{id}", {"paused": True})
    assert send(api, event).status_code == 409
    api.call("DELETE", f"/sources/{id}")
    assert send(api, event).status_code == 401
    assert api.get("/stats")["documents"] == 0


def test_a_save_labels_a_profile_for_as_long_as_its_chooser_may(api):
    ana, ben = (api.with_key("user", user=name) for name in ("ana", "ben"))
    ana.call("PUT", "/streams/news", {"members": {"ben": "writer"}})
    ana.profile("rates", description="Interest rates", stream="news")
    ben.profile("elsewhere", description="Interest rates")

    def add(profile):
        return ben.request(
            "POST", "/sources/miniflux", {"secret": SECRET, "profile": profile}, stream="ana/news"
        )

    def save(number):
        return send(api, {"event_type": "save_entry", "entry": ENTRY | {"id": number}}).json()["labelled"]

    assert [add(name).status_code for name in ("ana/rates", "ana/none", "elsewhere")] == [403, 403, 422]
    ana.call("PATCH", "/profiles/rates", {"members": ["ben"]})
    path = f"/sources/{add('ana/rates').json()['id']}"
    assert send(api, {"event_type": "new_entries", "entries": [ENTRY]}).json()["labelled"] == 0
    assert save(231) == 1
    (label,) = ana.get("/profiles/rates/labels")["items"]
    assert (label["relevant"], label["by"]) == (True, "ben")

    ana.call("PATCH", "/profiles/rates", {"members": []})
    assert save(232) == 0
    source = ben.get(path, stream="ana/news")
    assert (source["profile"], source["documents"], "no label" in source["warning"]) == (None, 2, True)
    changed = ana.call("PATCH", path, {"profile": "rates"}, stream="news")
    assert (changed["profile"], changed["warning"], save(233)) == ("ana/rates", None, 1)
    ana.call("PATCH", path, {"profile": ""}, stream="news")
    assert save(234) == 0
