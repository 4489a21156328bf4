"""An entry of any source, as a document."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import xxhash

from app.connectors.feeds.items import Body, Enclosure
from app.domain import articles
from app.domain.documents import MAX_CHARACTERS, NewDocument
from app.domain.sources import MAX_NAME_LENGTH
from app.domain.validation import parse_json

_MAX_NOTE_LENGTH = 500
_MAX_CATEGORIES = 50
_EARLIEST = datetime(1000, 1, 2, tzinfo=UTC)


def storable(text: str, longest: int = MAX_CHARACTERS) -> str:
    """As the API would take it: NUL and lone surrogates become U+FFFD."""
    return str(parse_json(json.dumps(text[:longest]).encode())).strip()


def as_source_name(title: str) -> str:
    """Empty for a URL: some programs name an untitled feed by it, and it may hold a credential."""
    return "" if "://" in title else title[:MAX_NAME_LENGTH]


def feed_scope(source_id: str) -> str:
    return f"feed:{source_id}"


def document_id(scope: str, key: str) -> str:
    """Hashed, since a key may be of any length and may hold a credential."""
    return f"{scope}:{xxhash.xxh3_64_hexdigest(key.encode(errors='replace'))}"


def link(base: str, reference: str) -> str | None:
    return articles.link(base, storable(reference))


def _enclosures(base: str, given: Sequence[Enclosure]) -> list[dict[str, str]]:
    found = ((link(base, url), storable(kind, 100)) for url, kind in given[: articles.MAX_ENCLOSURES])
    return [{"url": url} | ({"type": kind} if kind else {}) for url, kind in found if url]


def plausible(date: datetime | None) -> datetime | None:
    return date if date and _EARLIEST < date < datetime.now(UTC) + timedelta(days=366) else None


def document(
    *,
    id: str,
    source: str,
    title: str,
    body: Body,
    url: str | None,
    published: datetime | None,
    author: str,
    tags: Sequence[str],
    enclosures: Sequence[Enclosure],
    category: str = "",
) -> NewDocument | None:
    """None for an entry without words. A date that cannot be right is left out."""
    title, text = " ".join(storable(title).split()), storable(body.text)
    if not (title or text):
        return None
    notes = {
        "author": storable(author, _MAX_NOTE_LENGTH),
        "tags": [storable(tag, _MAX_NOTE_LENGTH) for tag in tags[:_MAX_CATEGORIES]],
        "category": storable(category, _MAX_NOTE_LENGTH),
        "enclosures": _enclosures(url or "", enclosures),
    }
    metadata = {name: note for name, note in notes.items() if note} or None
    return articles.ExtractedDocument(
        id=id,
        title=title,
        text=text,
        html=body.html,
        url=url,
        source=source,
        published=plausible(published),
        metadata=metadata,
    )
