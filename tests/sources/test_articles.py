"""The article as it was written, from a feed or a page to the API and to Atom."""

import io
from html import escape

import feedparser
import pytest

from app.connectors.feeds import polling
from app.domain.articles import main_html, sanitised
from app.domain.content import main_text
from tests import news
from tests.services import on_sqlite

BASE = "https://news.example/2027/story"
FEED = f"""<rss version="2.0"><channel><title>Farm radio</title><item>
<title>Wheat harvest</title><link>{BASE}</link><author>desk@news.example</author>
<enclosure url="/episode.mp3" type="audio/mpeg" length="1"/>
<description><![CDATA[<p onclick="x()">The <em>wheat harvest</em> is <a href="more">large</a>.</p>
<img src="/field.jpg" alt="A field"><script>x()</script>]]></description></item></channel></rss>"""
CLEAN = (
    '<p>The <em>wheat harvest</em> is <a href="https://news.example/2027/more">large</a>.</p>\n'
    '<img src="https://news.example/field.jpg" alt="A field">'
)


@pytest.mark.parametrize(
    ("html", "clean"),
    [
        ('<a href=" JaVa\tScript:x()">a</a><img src="data:image/png,x">', "<a>a</a><img>"),
        (
            '<p style="color:red" id="app">a<iframe src="//x"></iframe><svg><a href="/">b</a></svg>',
            "<p>a</p>",
        ),
        ("<p>&lt;x-a href=//x&gt; &lt;script&gt;</p>", "<p>&lt;x-a href=//x&gt; &lt;script&gt;</p>"),
        ("<form><input name=a></form>only words", None),
    ],
)
def test_only_structure_and_web_addresses_are_kept(html, clean):
    assert sanitised(html, BASE) == clean


def test_a_link_that_is_left_open_is_not_copied_into_every_paragraph():
    html = f'<p><a href="https://news.example/{"x" * 5000}"></p>' + "<p>a</p>" * 4000
    assert len(sanitised(html, BASE)) < 2 * len(html)


def test_a_page_gives_its_article_without_what_surrounds_it():
    article = f"<div><p>{news.STORY}</p><img src='/a.png'><p>{news.text('rates', 0)}</p></div>"
    page = f"<nav><a href='/'>Home</a></nav><main>{article}</main><footer>Imprint</footer>"
    kept = sanitised(main_html(page, main_text(page)), BASE)
    assert kept == article.replace("'/a.png'", '"https://news.example/a.png"')


def test_a_feeds_article_reaches_the_api_and_a_new_atom_link(api, server):
    api.call("POST", "/sources", {"url": server.serve("/feed", FEED.encode())})
    polling.poll(api.database, api.settings)
    (document,) = api.get("/documents")["items"]
    article = api.get(f"/articles/{document['id']}")
    episode = {"url": "https://news.example/episode.mp3", "type": "audio/mpeg"}
    assert (article["html"], article["author"], article["enclosures"]) == (
        CLEAN,
        "desk@news.example",
        [episode],
    )
    assert article["text"] == "The wheat harvest is large."

    api.profile("crops", rules={"always": "wheat"})
    url = api.call("POST", "/profiles/crops/feeds")["url"]
    (entry,) = feedparser.parse(io.BytesIO(api.http.get(url).content), sanitize_html=False).entries
    assert escape(CLEAN, quote=False) in api.http.get(url).text
    assert (entry.author, entry.enclosures[0].href) == ("desk@news.example", episode["url"])


@on_sqlite
def test_posted_html_follows_the_posted_text_and_a_repeat_is_a_duplicate(api):
    document = {"id": "a", "text": "1 < 2", "html": "<p>More <b>words</b></p>"}
    assert [api.post(document)[0]["status"] for _ in range(2)] == ["new", "duplicate"]
    assert api.get("/articles/a")["html"] == "<p>1 &lt; 2</p><p>More <b>words</b></p>"
