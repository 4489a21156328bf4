"""Which of a feed's entries are new or revised.

Some feeds stamp every entry with the time of the request, and some put a count of comments in the text.
So an entry is revised only if its title changes, or its text and its date both do. It is remembered here
and not looked up among the documents, so that one which was deleted or has expired does not come back.
"""

from collections.abc import Iterable

import xxhash

from app.connectors.feeds.parsing import FeedEntry
from app.domain.documents import NewDocument

MAX_PAST_MARKS = 2000
"""Entries that have left the feed are remembered for a while, since caches bring old versions back."""
_MARK_BYTES = 8


def _marks(entry: FeedEntry) -> list[bytes]:
    document = entry.document
    versions = f"text {document.text}", f"date {entry.stamp}"
    return [
        xxhash.xxh3_64_digest(f"{document.id} {document.title}\n{version}".encode(errors="replace"))
        for version in versions
    ]


def sift(entries: Iterable[FeedEntry], seen: bytes) -> tuple[list[NewDocument], bytes]:
    """The documents to ingest, and the marks to keep for next time."""
    past = dict.fromkeys(seen[start : start + _MARK_BYTES] for start in range(0, len(seen), _MARK_BYTES))
    fresh: list[NewDocument] = []
    current: dict[bytes, None] = {}
    for entry in entries:
        marks = _marks(entry)
        known = [mark for mark in marks if mark in past]
        if not known:
            fresh.append(entry.document)
        current |= dict.fromkeys(known or marks)
    left = [mark for mark in past if mark not in current]
    return fresh, b"".join([*current, *left[:MAX_PAST_MARKS]])
