"""Recognise the feed entries that Tamiz 0.1 ingested, so that an upgrade does not ingest them again.

Version 0.1 stored no fingerprints, only hashes of its entries in the column `sources.seen`. Those hashes
depend on how 0.1 parsed a feed, bugs included, so a source's first whole poll after the upgrade also parses
the feed that way. That poll stores fingerprints and empties the column.
"""

import re
from calendar import timegm
from contextlib import suppress
from typing import Any, NamedTuple

import xxhash
from feedparser.encodings import convert_to_utf8

from app.connectors.feeds import entries, markup, xml_feed
from app.connectors.feeds.items import Body, Item
from app.connectors.feeds.parsing import entry_ids
from app.connectors.outbound.client import Fetched, RemoteError
from app.domain.content import with_html
from app.domain.documents import Document, NewDocument

_HASH_BYTES = 8
_SURROGATE = re.compile(
    rb"&#(?:[xX][dD][89a-fA-F]\w\w|5(?:529[6-9]|5[3-9]\d\d|6\d{3}|7[0-2]\d\d|73[0-3]\d|734[0-3]));"
)


class LegacyDocument(NamedTuple):
    """An entry's document as version 0.1 made it."""

    id: str
    text: str
    published: float | None

    def was_misread(self, stored: Document, current: NewDocument) -> bool:
        """Whether the stored document differs from the current one because of a parsing bug of 0.1."""
        published = current.published.timestamp() // 1 if current.published else None
        has_old_text = stored.text == self.text or str(current.text).startswith(stored.text)
        return (
            stored.title != current.title
            or (stored.text != current.text and has_old_text)
            or (stored.published != published and stored.published == self.published)
        )


def _published(entry: dict[str, Any]) -> float | None:
    parts = entry.get("published_parsed") or entry.get("updated_parsed")
    with suppress(ValueError):
        return timegm(parts) if parts else None
    return None


def _text(detail: Any) -> str:
    kind, value = (detail.get("type", ""), detail.get("value", "")) if detail else ("", "")
    if "html" in kind:
        return with_html("", "", markup.within_limits(value))[1]
    return value if kind.startswith("text/") else ""


def _item(entry: dict[str, Any]) -> Item:
    text = max(map(_text, [*entry.get("content", []), entry.get("summary_detail")]), key=len)
    guid, link, published, updated = (entry.get(name, "") for name in ("id", "link", "published", "updated"))
    return Item(guid, link, _text(entry.get("title_detail")), Body(text), published, updated, "", [], [])


def recognised(fetched: Fetched, source_id: str, seen: bytes) -> dict[int, LegacyDocument]:
    """By position in the feed: each entry whose hash is in `seen`."""
    hashes = {seen[start : start + _HASH_BYTES] for start in range(0, len(seen), _HASH_BYTES)}
    xml = convert_to_utf8({"content-type": fetched.content_type or "application/xml"}, fetched.body, {})
    try:
        listed = xml_feed.entries_of(xml_feed.parse(_SURROGATE.sub(b"&#xFFFD;", xml)))
    except RemoteError:
        return {}
    found, items = {}, list(map(_item, listed))
    for position, (item, id) in enumerate(zip(items, entry_ids(source_id, items), strict=True)):
        title, text = " ".join(entries.storable(item.title).split()), entries.storable(item.body.text)
        for version in f"text {text}", f"date {item.updated or item.published}":
            if xxhash.xxh3_64_digest(f"{id} {title}\n{version}".encode(errors="replace")) in hashes:
                found[position] = LegacyDocument(id, text, _published(listed[position]))
    return found
