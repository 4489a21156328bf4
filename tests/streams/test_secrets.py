"""Links that end with their key, and secrets that a copy of the database does not give away."""

import hashlib
import hmac
import re
from html import unescape

import pytest
import sqlalchemy as sa

from app.connectors.webhooks import sending
from app.storage import tables
from tests import news
from tests.feed_server import LOOPBACK

WHEAT = [news.text("wheat", number) for number in range(3)]
MINIFLUX = "miniflux-secret-0123456789"


def vote_link(api, feed):
    return unescape(unescape(re.search(r"href=\"([^\"]*/vote/[^\"]+)", api.http.get(feed).text)[1]))


def test_a_link_ends_with_its_key_and_any_with_the_users_last_key(api, ana):
    laptop = api.with_key("user", user="ana")
    ana.profile("wheat", examples=WHEAT)
    api.post(news.story("wheat", 0))
    feeds = [each.call("POST", "/profiles/wheat/feeds", user="ana")["url"] for each in (ana, laptop, api)]
    votes = [vote_link(api, feed) for feed in feeds]
    for revoked, statuses in (ana, [404, 200, 200]), (laptop, [404, 404, 404]):
        api.call("DELETE", f"/keys/{revoked.get('/me')['id']}")
        assert [api.http.get(feed).status_code for feed in feeds] == statuses
        assert [api.http.post(vote).status_code for vote in votes] == statuses


@pytest.fixture
def stored(open_api, server):
    """An installation with one secret of each kind, and those secrets."""
    api = open_api(allowed_networks=LOOPBACK)
    api.profile("wheat", examples=WHEAT)
    feed = api.call("POST", "/profiles/wheat/feeds")["url"]
    hook = api.call("POST", "/profiles/wheat/webhooks", {"url": server.serve("/hook-token")})
    api.call("POST", "/sources", {"url": "http://ana:password@127.0.0.1:9/feed-token"})
    api.call("POST", "/sources/miniflux", {"secret": MINIFLUX})
    api.post(news.story("wheat", 0))
    return api, feed, hook["secret"]


def test_the_database_holds_no_secret_in_clear(stored):
    api, feed, hook_secret = stored
    with api.database.read() as connection:
        dump = str([connection.execute(sa.select(table)).all() for table in tables.metadata.sorted_tables])
    signing_key = hashlib.sha256(feed.partition("token=")[2].encode()).hexdigest()
    assert [
        s for s in (signing_key, hook_secret, MINIFLUX, "password", "feed-token", "hook-token") if s in dump
    ] == []


def test_under_another_key_nothing_is_sent_or_trusted_and_nothing_is_lost(stored, open_api, server):
    api, feed, _ = stored
    other = open_api(secret_key="another key, of at least 32 characters", allowed_networks=LOOPBACK)
    sending.send(other.database, other.settings)
    (hook,) = other.get("/profiles/wheat/webhooks")["items"]
    assert (hook["state"], "secret.key" in hook["error"], server.requests) == ("failing", True, [])
    forged = re.sub(
        "proof=\\w+", "proof=" + hmac.new(b"", b"wheat-0", "sha256").hexdigest()[:32], vote_link(api, feed)
    )
    unsigned = {"X-Miniflux-Signature": hmac.new(b"", b"{}", "sha256").hexdigest()}
    assert other.http.post(forged).status_code == other.http.get(feed).status_code == 404
    assert other.http.post("/miniflux", content=b"{}", headers=unsigned).status_code == 401

    api.call("POST", f"/profiles/wheat/webhooks/{hook['id']}/retry")
    sending.send(api.database, api.settings)
    assert len(server.requests) == 1
