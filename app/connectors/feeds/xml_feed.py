"""RSS and Atom."""

import io
import re
from typing import Any

import feedparser

from app.connectors.feeds import markup, xml_repair
from app.connectors.feeds.items import Body, Channel, Enclosure, Item
from app.connectors.outbound.client import RemoteError

_ROOT = re.compile(r"<(?:\w+:)?(?:rss|feed|rdf)[\s>]", re.I)
_PAGE = re.compile(r"<(?:!doctype\s+)?html[\s>]", re.I)
_ENTRY = re.compile(r"<(?:item|entry)[\s>]")
_PUBLISHED = ("published", "prism_publicationdate", "created")


def parse(xml: bytes) -> Any:
    """feedparser's reading of UTF-8."""
    try:
        # Given bytes, feedparser would try them as a file name. Given a base, it would change ids by it.
        return feedparser.parse(
            io.BytesIO(xml),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ValueError, OverflowError, LookupError, AssertionError) as error:
        raise RemoteError("The feed's XML is too broken to read.") from error


def entries_of(parsed: Any) -> list[dict[str, Any]]:
    """As plain dicts, which leave out feedparser's aliases and their warnings."""
    return [dict(dict.items(entry)) for entry in parsed.entries]


def _longest(*details: Any) -> Body:
    """The longest of some titles, summaries or contents."""
    typed = [(detail.get("type", ""), detail.get("value", "")) for detail in details if detail]
    plain = [value for kind, value in typed if kind.startswith("text/") and "html" not in kind]
    return markup.longest(plain, [value for kind, value in typed if "html" in kind])


def _string(entry: dict[str, Any], *names: str) -> str:
    """feedparser gives a dict for an unknown element that has attributes."""
    return next((entry[name] for name in names if entry.get(name) and isinstance(entry[name], str)), "")


def _enclosures(entry: dict[str, Any]) -> list[Enclosure]:
    """Those of RSS and Atom, or else Media RSS's."""
    enclosed = [link for link in entry.get("links", []) if link.get("rel") == "enclosure"]
    return [
        Enclosure(_string(each, "href", "url"), _string(each, "type"))
        for each in enclosed or entry.get("media_content", [])
        if isinstance(each, dict)
    ]


def _item(entry: dict[str, Any]) -> Item:
    guid, link = _string(entry, "id"), _string(entry, "link")
    body = _longest(*entry.get("content", []), entry.get("summary_detail"))
    return Item(
        guid=guid,
        # feedparser offers an id in place of a missing link, even one such as `42`.
        link=link if "://" in link or link != guid else "",
        title=_longest(entry.get("title_detail")).text,
        body=body if body.text else markup.of_html(_string(entry, xml_repair.CAPTION)),
        published=_string(entry, *_PUBLISHED),
        updated=_string(entry, "updated"),
        author=_string(entry, "author"),
        tags=[tag["term"] for tag in entry.get("tags", []) if tag.get("term")],
        enclosures=_enclosures(entry),
    )


def read(text: str) -> Channel | None:
    """None if it is no feed."""
    root = _ROOT.search(text)
    # A page may hold RDF about itself, and a feed may follow a server's warning in HTML.
    if not root or (_PAGE.search(text, 0, root.start()) and not _ENTRY.search(text, root.end())):
        return None
    xml, is_cut_short = xml_repair.without_cut_entry(text)
    parsed = parse(xml_repair.repaired(xml).encode(errors="replace"))
    if not parsed.get("version"):
        return None
    items = [_item(entry) for entry in entries_of(parsed)]
    return Channel(
        _longest(parsed.feed.get("title_detail")).text, _string(parsed.feed, "language"), items, is_cut_short
    )
