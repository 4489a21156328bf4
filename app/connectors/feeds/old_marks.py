"""Recognise the entries that a feed brought before migration 0005, which left only marks in `seen`.

A mark is a hash of an entry as it was read then, faults included. So the feed is read that way once more.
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

_MARK_BYTES = 8
_SURROGATE = re.compile(
    rb"&#(?:[xX][dD][89a-fA-F]\w\w|5(?:529[6-9]|5[3-9]\d\d|6\d{3}|7[0-2]\d\d|73[0-3]\d|734[0-3]));"
)


class OldReading(NamedTuple):
    """An entry's document as it was made then."""

    id: str
    text: str
    published: float | None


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


def recognised(fetched: Fetched, source_id: str, seen: bytes) -> dict[int, OldReading]:
    """By position in the feed: each entry that has a mark."""
    marks = {seen[start : start + _MARK_BYTES] for start in range(0, len(seen), _MARK_BYTES)}
    xml = convert_to_utf8({"content-type": fetched.content_type or "application/xml"}, fetched.body, {})
    try:
        listed = xml_feed.entries_of(xml_feed.parse(_SURROGATE.sub(b"&#xFFFD;", xml)))
    except RemoteError:
        return {}
    found, items = {}, list(map(_item, listed))
    for position, (item, id) in enumerate(zip(items, entry_ids(source_id, items), strict=True)):
        title, text = " ".join(entries.storable(item.title).split()), entries.storable(item.body.text)
        for version in f"text {text}", f"date {item.updated or item.published}":
            if xxhash.xxh3_64_digest(f"{id} {title}\n{version}".encode(errors="replace")) in marks:
                found[position] = OldReading(id, text, _published(listed[position]))
    return found
