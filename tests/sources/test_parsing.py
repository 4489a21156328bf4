from datetime import UTC, datetime

import httpx
import pytest

from app.connectors.feeds.novelty import sift
from app.connectors.feeds.parsing import Feed
from app.connectors.outbound.client import Fetched, RemoteError
from tests.feed_server import rss

ATOM = """<?xml version="1.0" encoding="{encoding}"?>
<feed xmlns="http://www.w3.org/2005/Atom"><title type="html">Caf&amp;eacute; &lt;b>news&lt;/b></title>
<entry><id>tag:news,1</id><title>Si p &lt; 0.05, &lt;b> está bien</title><link href="../story/1"/>
<updated>2024-03-01T10:00:00+02:00</updated><author><name>Ana</name></author><category term="año"/>
<summary>Short.</summary>
<content type="html">&lt;p>AT&amp;amp;T un&lt;b>believ&lt;/b>able&lt;/p>&lt;script>x()&lt;/script></content>
</entry></feed>"""


def feed(body, url="https://ana:pw@news.example/feeds/all?key=s3cret", **headers):
    return Feed(Fetched(httpx.URL(url), httpx.Headers(headers), body))


def documents(body, source="s"):
    return [entry.document for entry in feed(body).entries(source, "News")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_an_atom_entry_becomes_a_document(encoding):
    body = ATOM.format(encoding=encoding).encode(encoding)
    assert feed(body).title == "Café news"
    assert documents(body)[0].model_dump(exclude={"id"}, exclude_none=True) == {
        "title": "Si p < 0.05, <b> está bien",
        "text": "AT&T unbelievable",
        "url": "https://news.example/story/1",
        "source": "News",
        "published": datetime(2024, 3, 1, 8, tzinfo=UTC),
        "metadata": {"author": "Ana", "tags": ["año"]},
    }


def test_ids_are_stable_and_apart():
    items = [{"id": "1", "title": "a"}, {"id": "1", "title": "b"}, {"title": "c"}, {"text": "d"}]
    items += [{"url": "https://news.example/", "title": title} for title in "ef"]
    ids = {document.id for document in documents(rss(items))}
    assert len(ids) == 6
    moved = feed(rss([{"id": "2", "title": "new"}, *items]), "https://moved.example/")
    assert ids < {entry.document.id for entry in moved.entries("s", "Moved")}
    assert ids.isdisjoint(document.id for document in documents(rss(items), source="other"))


def test_what_cannot_be_right_is_left_out_and_the_entry_kept():
    items = [
        {"title": "script", "url": "javascript:alert(1)", "date": "Mon, 01 Jan 0001 00:00:00 GMT"},
        {"title": "a\0b & c", "id": "42", "date": "9999-01-01T00:00:00Z"},
        {"title": "bracket", "url": "http://[", "date": "soon"},
        {"text": "<img src=a.png>"},
    ]
    found = documents(rss(items).replace(b"&amp; c", b"& c"))
    assert [document.title for document in found] == ["bracket", "a\ufffdb & c", "script"]
    assert {(document.url, document.published) for document in found} == {(None, None)}


@pytest.mark.parametrize("reference", ["&#xD83D;", "&#xD83D;&#xDE80;", "&#99999999999;", "&#0;"])
def test_one_broken_reference_does_not_cost_the_feed(reference):
    body = rss([{"title": "Rates", "text": "HERE"}, {"title": "Wheat"}]).replace(b"HERE", reference.encode())
    assert "Wheat" in [document.title for document in documents(body)]


def with_markup(markup):
    """Three entries, of which the second holds some markup as it is."""
    return rss([{"title": "a"}, {"title": "b", "text": "HERE"}, {"title": "c"}]).replace(b"HERE", markup)


@pytest.mark.parametrize(
    "markup",
    [
        b"<![CDATA[ x",
        b"<![CDATA[x]>",
        b"<![if x",
        b"<![CDATA[x]]> <![ y",
        b"<!-- x",
        b"<!-->",
        b"<!-- x </item><item> <!-- y -->",
        b"<?php x",
        b"a <?",
    ],
)
def test_an_unclosed_section_is_named_and_costs_no_entry_silently(markup):
    with pytest.raises(RemoteError, match="never closed"):
        feed(with_markup(markup))


@pytest.mark.parametrize(
    "markup",
    [
        b"<![CDATA[ <![\n ]]>",
        b"<!-- <![ -->",
        b"<![if x]>y<![endif]>",
        b"<?php a < b ?>",
        b"<?xml:namespace prefix = o />",
        b"<![CDATA[ <!-- <? ]]>",
        b"<!-- x -- >",
    ],
)
def test_a_closed_section_passes_even_in_broken_xml(markup):
    assert [document.title for document in documents(with_markup(markup + b" & "))] == [*"cba"]


def test_a_page_with_an_unclosed_section_still_names_its_feed():
    page = b'<html><head><link rel="alternate" type="application/rss+xml" href="/rss"></head><![ </html>'
    assert feed(page).advertised == "https://news.example/rss"


def test_a_body_is_never_taken_for_a_file_name(tmp_path):
    (tmp_path / "feed.xml").write_bytes(rss([{"title": "On disk"}]))
    assert not feed(bytes(tmp_path / "feed.xml")).is_feed
    assert not feed(b"").is_feed


def test_entities_cannot_inflate_a_feed():
    declared = f'<?xml version="1.0"?>\n<!DOCTYPE rss [\n<!ENTITY a "{"x" * 10_000}">\n]>\n'.encode()
    with pytest.raises(RemoteError, match="entities"):
        feed(declared + rss([{"title": "HERE"}]).replace(b"HERE", b"&a;" * 10_000))


def test_only_real_changes_are_revisions():
    seen = b""

    def is_fresh(title, text, day):
        nonlocal seen
        item = {"id": "1", "title": title, "text": text, "date": f"2024-03-0{day}T00:00:00Z"}
        fresh, seen = sift(feed(rss([item])).entries("s", "News"), seen)
        return bool(fresh)

    assert is_fresh("Rates", "3 comments", 1)
    assert not is_fresh("Rates", "4 comments", 1)
    assert not is_fresh("Rates", "3 comments", 2)
    assert is_fresh("Rates", "Corrected", 3)
    assert is_fresh("Rates fall", "Corrected", 3)
    assert not is_fresh("Rates", "3 comments", 1), "a cache brought back the first version"
