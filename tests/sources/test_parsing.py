import json
from datetime import UTC, datetime

import httpx
import pytest

from app.connectors.feeds.discovery import advertised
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


def fetched(body, url="https://ana:pw@news.example/feeds/all?key=s3cret", **headers):
    return Fetched(httpx.URL(url), httpx.Headers(headers), body)


def feed(*arguments, **headers):
    return Feed.read(fetched(*arguments, **headers))


def documents(body, source="s", **headers):
    read = feed(body, **headers)
    return list(map(read.dated, read.entries(source, "News")))


def item(xml):
    media = 'xmlns:m="http://search.yahoo.com/mrss/"'
    (document,) = documents(
        f'<rss version="2.0" {media}><channel><item>{xml}</item></channel></rss>'.encode()
    )
    return document


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_an_atom_entry_becomes_a_document(encoding):
    body = ATOM.format(encoding=encoding).encode(encoding)
    assert feed(body).title == "Café news"
    assert documents(body)[0].model_dump(exclude={"id"}, exclude_none=True) == {
        "title": "Si p < 0.05, <b> está bien",
        "text": "AT&T unbelievable",
        "html": "<p>AT&amp;T un<b>believ</b>able</p><script>x()</script>",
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
    assert advertised(fetched(page)) == ["https://news.example/rss"]


def test_a_body_is_never_taken_for_a_file_name(tmp_path):
    (tmp_path / "feed.xml").write_bytes(rss([{"title": "On disk"}]))
    assert not feed(bytes(tmp_path / "feed.xml"))
    assert not feed(b"")


def test_entities_cannot_inflate_a_feed():
    declared = f'<?xml version="1.0"?>\n<!DOCTYPE rss [\n<!ENTITY a "{"x" * 10_000}">\n]>\n'.encode()
    with pytest.raises(RemoteError, match="entities"):
        feed(declared + rss([{"title": "HERE"}]).replace(b"HERE", b"&a;" * 10_000))


@pytest.mark.parametrize("byte", [b"\xff", b"\x92", b"\xe2\x80"])
@pytest.mark.parametrize("title", ["It’s España", "Мир 経済"])
@pytest.mark.parametrize(
    "kind", ["text/xml", "application/rss+xml; charset=utf-8", "text/xml; charset=latin1"]
)
def test_a_bad_byte_costs_only_itself(title, byte, kind):
    body = rss([{"title": "a HERE b"}, {"title": title}]).replace(b"HERE", byte)
    found = documents(b'<?xml version="1.0" encoding="UTF-8"?>' + body, **{"content-type": kind})
    assert [document.title for document in found] == [title, f"a {byte.decode('cp1252')} b"]


@pytest.mark.parametrize(
    ("declared", "encoding", "title"),
    [
        ("utf-8", "cp1252", "El año de España, señor"),
        ("latin1", "cp1252", "«\xa0Café\xa0»"),
        ("koi8-r", "koi8-r", "Мир"),
        ("latin1", "utf-8", "It’s año"),
    ],
)
def test_other_encodings_are_read_even_if_declared_wrongly(declared, encoding, title):
    xml = f'<?xml version="1.0" encoding="{declared}"?>{rss([{"title": title}]).decode()}'
    assert documents(xml.encode(encoding))[0].title == " ".join(title.split())


@pytest.mark.parametrize(
    "text",
    [
        "For $n<k$ the lattice has one cover. Uses follow.",
        "With BMI<normal they gained; those aged >80 did not.",
        "If a<b and c>d, or $i<p$, stop.",
        "A List<String> or a <script> tag, from <ana@news.example>.",
        "When x<y and z=3, w>2 <3",
    ],
)
def test_a_less_than_sign_hides_nothing(text):
    for html in text, f"<p class=a>{text}<br></p><img src='a.png'><x-ad hidden></x-ad>":
        assert documents(rss([{"text": html}]))[0].text == text


def test_bare_signs_in_xml_are_kept():
    found = item(
        "<title>AT&T &mdash; R&D; n<k</title><link>https://news.example/p?a=1&copy=2&reg=3</link>"
        "<description>Q&A: for $n<k$, p < 0.05 <![CDATA[&amp; more]]></description>"
    )
    assert (found.title, found.text) == ("AT&T — R&D; n<k", "Q&A: for $n<k$, p < 0.05 & more")
    assert found.url == "https://news.example/p?a=1&copy=2&reg=3"


@pytest.mark.parametrize(
    "photo",
    [
        '<m:content url="a.jpg"><m:description type="plain">{}</m:description></m:content>',
        "<m:description>{}</m:description>",
        "<image><url>a.jpg</url><description>{}</description></image>",
    ],
)
def test_a_caption_is_the_text_only_where_there_is_no_story(photo):
    caption, story = (
        "The harbour at dawn, seen from the old lighthouse.",
        "<description>Port shuts.</description>",
    )
    photo = photo.format(caption)
    assert item(photo + story).text == item(story + photo).text == "Port shuts."
    assert item(photo).text == caption


def test_a_feed_that_is_cut_anywhere_gives_only_whole_entries():
    body = rss([{"title": name, "text": "HERE"} for name in "ab"]).replace(b"HERE", b"<![CDATA[Whole]]>")
    for end in range(20, len(body) - len(b"</rss>"), 3):
        assert feed(body[:end]).is_cut_short
        assert [each.text for each in documents(body[:end])] == ["Whole"] * body[:end].count(b"</item>")
    assert not feed(body + b"<!-- cached -->").is_cut_short
    assert not feed(rss([])).is_cut_short


def test_a_json_feed_gives_documents():
    items = [
        {"id": 2, "content_html": "<p>AT&amp;T</p>", "url": "/2", "tags": ["a", 5], "title": None},
        {"id": "1", "title": "n<k", "content_text": "a <b> c", "date_published": "2024-03-01T10:00:00+02:00"},
        "nonsense",
    ]
    whole = {"version": "https://jsonfeed.org/version/1.1", "title": "J", "authors": [{"name": "Ana"}]}
    body = json.dumps(whole | {"items": items}).encode()
    first, second = documents(body)
    assert (first.title, first.text, first.published) == (
        "n<k",
        "a <b> c",
        datetime(2024, 3, 1, 8, tzinfo=UTC),
    )
    assert (second.text, second.url) == ("AT&T", "https://news.example/2")
    assert second.metadata == {"author": "Ana", "tags": ["a"]}
    with pytest.raises(RemoteError, match="cut short"):
        feed(body[:-9])
    assert not feed(b'{"items": []}')


@pytest.mark.parametrize(
    "markup",
    [
        '<script src="a.js"/><title/><link rel="alternate" type="application/atom+xml" href="/site/rss"/>',
        '<base href="/site/"><link rel="alternate" type="application/rss+xml" href="rss">',
        '<link rel="Alternate Feed" href="/site/rss">',
        '<link rel="alternate" type="application/json" href="/api">'
        "<link rel=alternate type=text/xml href=/site/rss>",
        '<a href="https://other.example/rss">RSS</a><a href="/about">About</a>'
        '<a href="/site/rss"><b>RSS</b></a>',
        '<a href="/site/rss"><img alt="RSS feed"></a>',
        '<link rel=alternate type=application/rss+xml href=/comments/feed><a href="/site/rss">Subscribe</a>',
    ],
)
def test_a_page_names_its_feed_in_many_ways(markup):
    spaces = 'xmlns="http://www.w3.org/1999/xhtml" xmlns:atom="http://www.w3.org/2005/Atom"'
    page = fetched(f'<?xml version="1.0"?><html {spaces}><head>{markup}</head></html>'.encode())
    assert not Feed.read(page)
    assert advertised(page)[0] == "https://news.example/site/rss"
