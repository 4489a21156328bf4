import io
import re
from html import unescape
from xml.etree import ElementTree

import feedparser
import pytest

from tests.outputs.stories import RATES, WHEAT, about_rates


@pytest.fixture
def ana(api):
    user = api.with_key("user", "ingest", user="ana")
    user.profile("rates", examples=[RATES])
    return user


def new_feed(api, profile="rates", **fields):
    return api.call("POST", f"/profiles/{profile}/feeds", fields)


def entries(api, url):
    parsed = feedparser.parse(io.BytesIO(api.http.get(url).content), sanitize_html=False)
    assert (parsed.version, parsed.bozo) == ("atom10", False)
    return parsed.entries


def vote_links(entry):
    return [unescape(link) for link in re.findall('href="([^"]+)"', entry.content[0].value)]


def labels(api, profile="rates"):
    return {label["document"]: label["relevant"] for label in api.get(f"/profiles/{profile}/labels")["items"]}


def test_an_untitled_text_without_spaces_lends_its_start_as_the_title(ana):
    text = "央行宣布下调利率" * 20
    ana.profile("rates", examples=[text])
    ana.post(text)
    (entry,) = entries(ana, new_feed(ana)["url"])
    assert entry.title == f"{text[:100]}…"


def test_a_feed_lists_matches_newest_first_with_copies_folded(ana):
    url = new_feed(ana)["url"]
    empty = ana.http.get(url)
    assert ana.http.get(url, headers={"If-None-Match": f"W/{empty.headers['ETag']}"}).status_code == 304
    later = {"title": "Later", "text": " ".join(reversed(RATES.split())), "url": "https://news.example/?a&b"}
    ana.post(*about_rates("first", "copy"), WHEAT, later)
    assert ana.http.get(url, headers={"If-None-Match": empty.headers["ETag"]}).status_code == 200
    newest, oldest = entries(ana, url)
    assert (newest.title, newest.link, oldest.title) == ("Later", later["url"], RATES)
    assert "1 near copy" in oldest.content[0].value
    read_only = entries(ana, new_feed(ana, votes=False)["url"])
    assert [(entry.id, vote_links(entry)) for entry in read_only] == [(newest.id, []), (oldest.id, [])]


def test_text_stays_text(ana):
    hostile = "<script>alert(1)</script> ]]> &amp; \x01\x0b\uffff"
    ana.post(
        {"id": f"a&b/{hostile}", "title": hostile, "text": RATES + hostile, "url": "javascript:alert(1)"}
    )
    url = new_feed(ana)["url"]
    element = ElementTree.fromstring(ana.http.get(url).content).find("{*}entry")
    assert element.findtext("{*}title").strip() == "<script>alert(1)</script> ]]> &amp;"
    assert element.find("{*}link") is None
    assert "&lt;script&gt;" in element.findtext("{*}content")
    page = ana.http.post(vote_links(entries(ana, url)[0])[0])
    assert "&lt;script&gt;" in page.text
    assert "<script" not in page.text + element.findtext("{*}content")
    assert labels(ana) == {f"a&b/{hostile}": True}


def test_only_a_post_votes(ana):
    ana.post(*about_rates("first"))
    like, dislike = vote_links(entries(ana, new_feed(ana)["url"])[0])
    page = ana.http.get(like)
    assert (page.status_code, page.headers["Referrer-Policy"], labels(ana)) == (200, "no-referrer", {})
    assert "Saved" in ana.http.post(like).text
    assert labels(ana) == {"first": True}
    undo = re.search('formaction="([^"]+)">Undo', ana.http.post(dislike).text)[1]
    assert labels(ana) == {"first": False}
    ana.http.post(like.partition("?")[0] + unescape(undo))
    assert labels(ana) == {}


def test_a_link_reaches_only_its_own_profile_and_document(api, ana):
    api.profile("rates", examples=[RATES])
    ana.post(*about_rates("first"), WHEAT)
    own, other = new_feed(ana), new_feed(api)
    like = vote_links(entries(ana, own["url"])[0])[0]
    assert own["url"].partition("token=")[2] not in like
    assert ana.http.get(own["url"].replace(own["id"], other["id"])).status_code == 404
    for forged in like.replace(own["id"], other["id"]), like.replace("=first", "=wheat"):
        assert ana.http.post(forged).status_code == 404
    assert ana.request("DELETE", f"/profiles/rates/feeds/{other['id']}").status_code == 404
    ana.http.post(like)
    assert (labels(ana), labels(api)) == ({"first": True}, {})
    api.call("DELETE", "/documents/first")
    assert "no longer stored" in ana.http.post(like).text


def test_links_end_with_their_feed_or_user(api, ana):
    ana.post(*about_rates("first"))
    revoked, kept = new_feed(ana), new_feed(ana, name="phone")
    like = vote_links(entries(ana, revoked["url"])[0])[0]
    ana.call("DELETE", f"/profiles/rates/feeds/{revoked['id']}")
    assert ana.get("/profiles/rates/feeds")["items"] == [{k: v for k, v in kept.items() if k != "url"}]
    assert ana.http.get(revoked["url"]).status_code == ana.http.post(like).status_code == 404
    assert ana.http.get(kept["url"]).status_code == 200
    api.call("DELETE", "/users/ana")
    api.profile("rates", user="ana")
    assert ana.http.get(kept["url"]).status_code == 404


def test_links_use_the_public_url(open_api):
    api = open_api(public_url="https://tamiz.example/news/")
    api.profile("rates")
    assert new_feed(api)["url"].startswith("https://tamiz.example/news/atom/")
