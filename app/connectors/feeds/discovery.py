"""The feeds that a web page names."""

import re
from contextlib import suppress
from html.parser import HTMLParser

import httpx

from app.connectors.feeds import entries, markup
from app.connectors.feeds.decoding import decoded
from app.connectors.outbound.client import Fetched
from app.domain.remotes import web_url

_FEED_TYPE = re.compile(r"application/(?:(?:rss|atom|rdf)\+xml|feed\+json)")
_GENERAL_TYPES = ("text/xml", "application/xml", "application/json")
_FEED_WORDS = re.compile(r"\b(?:rss|atom|json feed)\b|^\W*(?:\w+ )?feeds?\W*$", re.I)
_FEED_PATH = re.compile(r"(?:[/.](?:rss2?|atom|feed)(?:\.(?:xml|json|php))?|/index\.xml)/?(?:\?|$)", re.I)
_COMMENTS = re.compile(r"\bcomments?\b", re.I)
_LABELS = ("title", "aria-label", "alt", "class")


class _Links(HTMLParser):
    """Collects `<link>` and `<a>`. It builds no tree, so it reads XHTML and badly nested HTML alike."""

    def __init__(self) -> None:
        super().__init__()
        self.base = ""
        self.found: list[tuple[dict[str, str], list[str]]] = []
        """Each one's attributes, and the words that describe it."""
        self._words: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "base":
            self.base = self.base or given.get("href", "")
        labels = [given[name] for name in _LABELS if name in given]
        if tag in ("a", "link") and given.get("href"):
            self.found.append((given | {"tag": tag}, labels))
            self._words = labels if tag == "a" else []
        else:
            self._words += labels

    def handle_endtag(self, tag: str) -> None:
        if tag == "a":
            self._words = []

    def handle_data(self, data: str) -> None:
        self._words.append(data)


def _rank(link: dict[str, str], words: list[str]) -> int | None:
    """Lower for a surer sign of a feed, and None for no sign."""
    kind, relations = (
        link.get("type", "").partition(";")[0].strip().lower(),
        link.get("rel", "").lower().split(),
    )
    if _FEED_TYPE.fullmatch(kind) and (link["tag"] == "a" or {"alternate", "feed"} & {*relations}):
        return 0
    if "feed" in relations or ("alternate" in relations and kind in _GENERAL_TYPES):
        # WordPress names its REST API as application/json.
        return 3 if kind == "application/json" else 1
    signs = any(map(_FEED_WORDS.search, words)) + bool(_FEED_PATH.search(link["href"]))
    return 4 - signs if signs and (link["tag"] == "a" or "alternate" in relations) else None


def advertised(page: Fetched) -> list[str]:
    """The likeliest first. Feeds of comments come last."""
    links = _Links()
    with suppress(AssertionError):
        links.feed(markup.within_limits(decoded(page.body, page.content_type)))
    base, ranked = entries.link(page.base, links.base) or page.base, []
    for link, words in links.found:
        href = re.sub("^feed:(?=http)", "", link["href"].strip()).replace("feed://", f"{page.url.scheme}://")
        if (rank := _rank(link, words)) is not None and (url := entries.link(base, href)):
            is_comments = bool(_COMMENTS.search(f"{href} {link.get('title', '')}"))
            is_elsewhere = rank > 1 and httpx.URL(url).host != page.url.host
            ranked.append(((is_comments, rank, is_elsewhere), web_url(url)))
    return list(dict.fromkeys(url for _, url in sorted(ranked, key=lambda each: each[0])))
