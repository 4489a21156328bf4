"""JSON Feed 1.0 and 1.1: https://www.jsonfeed.org/version/1.1/"""

import json
import re
from typing import Any

from app.connectors.feeds import markup
from app.connectors.feeds.items import Channel, Enclosure, Item
from app.connectors.outbound.client import RemoteError
from app.domain.errors import Invalid
from app.domain.json_size import check_json_size

_VERSION = re.compile(r'"version"\s*:\s*"[^"]{0,20}jsonfeed\.org')


def _string(fields: Any, name: str) -> str:
    """A number counts as its digits, and any other type as missing."""
    value = fields.get(name) if isinstance(fields, dict) else None
    return str(value).strip() if type(value) in (str, int, float) else ""


def _list(fields: dict[str, Any], name: str) -> list[Any]:
    value = fields.get(name)
    return value if isinstance(value, list) else [value] if value else []


def _authors(fields: dict[str, Any]) -> str:
    named = _list(fields, "authors") or _list(fields, "author")
    return ", ".join(
        filter(None, (each if isinstance(each, str) else _string(each, "name") for each in named))
    )


def _item(fields: dict[str, Any], feed_authors: str) -> Item:
    plain = [_string(fields, "content_text"), _string(fields, "summary")]
    guid = _string(fields, "id")
    return Item(
        guid=guid,
        link=_string(fields, "url") or _string(fields, "external_url") or (guid if "://" in guid else ""),
        title=_string(fields, "title"),
        body=markup.longest(plain, [_string(fields, "content_html")]),
        published=_string(fields, "date_published"),
        updated=_string(fields, "date_modified"),
        author=_authors(fields) or feed_authors,
        tags=[tag for tag in _list(fields, "tags") if isinstance(tag, str)],
        enclosures=[
            Enclosure(_string(each, "url"), _string(each, "mime_type"))
            for each in _list(fields, "attachments")
        ],
    )


def read(text: str) -> Channel | None:
    """None if it is no JSON Feed."""
    if not (text.lstrip().startswith("{") and _VERSION.search(text)):
        return None
    try:
        # A feed's strings may hold raw line breaks, at which the count would take a string to end.
        check_json_size(text.encode(errors="replace").replace(b"\n", b" "))
        feed = json.loads(text, strict=False)
    except Invalid as error:
        raise RemoteError("The feed's JSON has too many values to read. Use a shorter feed.") from error
    except (ValueError, RecursionError) as error:
        raise RemoteError("The feed's JSON is cut short, or too broken to read.") from error
    authors = _authors(feed)
    items = [_item(fields, authors) for fields in _list(feed, "items") if isinstance(fields, dict)]
    return Channel(_string(feed, "title"), _string(feed, "language"), items)
