"""RSS and Atom to documents."""

import io
import re
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

import feedparser
from feedparser.encodings import convert_to_utf8

from app.connectors.feeds import entries
from app.connectors.outbound.client import Fetched, RemoteError
from app.domain.documents import NewDocument
from app.domain.sources import MAX_NAME_LENGTH

ACCEPT = "application/atom+xml, application/rss+xml, application/xml;q=0.9, text/xml;q=0.9, */*;q=0.5"

_FEED_TYPES = ("application/atom+xml", "application/rss+xml")
_ENTITY_VALUE = re.compile(rb"<!ENTITY\s+\S{1,200}\s+\"([^\"]*)")
_LARGE_REFERENCE = re.compile(rb"&#(?:[xX]([0-9a-fA-F]{4,})|([0-9]{5,}));")
# Closed comments, sections and instructions are passed over, so the group holds only one that nothing closes.
_SECTION = re.compile(
    rb"(?s)<!--(?:(?!<!--|--\s*>).)*+--\s*>|<!\[CDATA\[.*?\]\]>|<!\[(?!CDATA\[)[^<>]*>|<\?(?:[^<>]|<(?!/))*+>"
    rb"|(<!--|<!\[|<\?)"
)
_MAX_EXPANDED_BYTES = 50 * 2**20


class FeedEntry(NamedTuple):
    document: NewDocument
    stamp: str
    """When the feed says that it last changed."""


def _text(detail: Any) -> str:
    """A title, summary or content as plain text."""
    value: str = detail.get("value", "") if detail else ""
    if value and "html" in detail.get("type", ""):
        return entries.shown(value)
    return value if value and detail.get("type", "").startswith("text/") else ""


def _published(entry: dict[str, Any]) -> datetime | None:
    parts = entry.get("published_parsed") or entry.get("updated_parsed")
    try:
        return datetime(*parts[:6]).replace(tzinfo=UTC) if parts else None
    except ValueError:
        return None


class Feed:
    def __init__(self, fetched: Fetched) -> None:
        headers = {"content-type": fetched.headers.get("content-type", "application/xml")}
        try:
            xml = convert_to_utf8(headers, fetched.body, {})
            _refuse_expansion(xml)
            # Given bytes, feedparser would try them as a file name. Given a base, it would change ids by it.
            self._parsed = feedparser.parse(
                io.BytesIO(_LARGE_REFERENCE.sub(_mended, xml)),
                response_headers={"content-type": "application/xml; charset=utf-8"},
                sanitize_html=False,
                resolve_relative_uris=False,
            )
        except (ValueError, OverflowError, LookupError, AssertionError) as error:
            raise RemoteError("The feed's XML is too broken to read.") from error
        # feedparser would drop all later entries without a word.
        if self.is_feed and self._parsed.bozo:
            for section in _SECTION.finditer(xml):
                if start := section[1]:
                    raise RemoteError(
                        f"The feed has a `{start.decode()}` that is never closed. Tell its publisher."
                    )
        # Links are shown to everyone, so they must not inherit a credential.
        self._base = str(fetched.url.copy_with(userinfo=b"", query=None))

    @property
    def is_feed(self) -> bool:
        return bool(self._parsed.get("version"))

    @property
    def advertised(self) -> str | None:
        """The feed that a web page names as its own."""
        for link in self._parsed.feed.get("links", []):
            if link.get("rel") == "alternate" and link.get("type") in _FEED_TYPES:
                return entries.link(self._base, link.get("href", ""))
        return None

    @property
    def title(self) -> str:
        return entries.storable(
            " ".join(_text(self._parsed.feed.get("title_detail")).split()), MAX_NAME_LENGTH
        )

    def entries(self, source_id: str, source_name: str) -> Iterator[FeedEntry]:
        """Those that have words, from the foot of the feed, where the oldest usually stand."""
        uses = Counter(dict.get(entry, "id") for entry in self._parsed.entries)
        # As plain dicts, which leave out feedparser's aliases and their warnings.
        for entry in map(dict[str, Any], (dict.items(entry) for entry in reversed(self._parsed.entries))):
            title, reference = _text(entry.get("title_detail")), entry.get("link", "")
            text = max(map(_text, [*entry.get("content", []), entry.get("summary_detail")]), key=len)
            # Some feeds give no ids, or one id or link to several entries.
            key = entry.get("id") or f"{reference} {title or text}"
            key = f"{key} {title or text}" if uses[key] > 1 else key
            document = entries.document(
                id=entries.document_id(f"feed:{source_id}", key),
                source=source_name,
                title=title,
                text=text,
                url=entries.link(self._base, reference) if self._is_link(entry) else None,
                published=_published(entry),
                author=entry.get("author", ""),
                tags=[tag["term"] for tag in entry.get("tags", []) if tag.get("term")],
            )
            if document:
                yield FeedEntry(document, entry.get("updated") or entry.get("published", ""))

    @staticmethod
    def _is_link(entry: dict[str, Any]) -> bool:
        """feedparser offers an id in place of a missing link, even one such as `42`."""
        return "://" in entry.get("link", "") or entry.get("link") != entry.get("id")


def _mended(reference: re.Match[bytes]) -> bytes:
    """feedparser gives up on a whole feed at one reference to no character, such as half of an emoji."""
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return b"&#xFFFD;" if 0xD800 <= code <= 0xDFFF or code > sys.maxunicode else reference[0]


def _refuse_expansion(xml: bytes) -> None:
    """feedparser keeps entities from nesting, but not one long entity from being used a million times."""
    longest = max(map(len, _ENTITY_VALUE.findall(xml)), default=0)
    if longest * xml.count(b"&") > _MAX_EXPANDED_BYTES:
        raise RemoteError("The feed's own XML entities would make it too large.")
