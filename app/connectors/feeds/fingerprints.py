"""What is remembered of an entry, and whether two such fingerprints are of the same entry.

They are kept apart from the documents, so that an entry which was deleted or has expired does not come back.
"""

import re
import struct
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import xxhash

from app.connectors.feeds.parsing import FeedEntry
from app.domain.documents import Document, NewDocument

MIN_SIMILARITY = 0.4
_SHINGLE, _SKETCH_BYTES, _SKETCHED_CHARACTERS = 4, 48, 600
_MULTIPLIERS = np.array([xxhash.xxh3_64_intdigest(bytes([n])) | 1 for n in range(_SKETCH_BYTES)], np.uint64)
_PACKED = struct.Struct(f"<36p6Q{_SKETCH_BYTES}s{_SKETCH_BYTES}s")
_INCIDENTAL = re.compile(r"^https?://(?:www\.)?|[?&]utm_\w+=[^&#]*")


def hashed(text: str) -> int:
    """0 for no text."""
    return xxhash.xxh3_64_intdigest(text.encode(errors="replace")) if text else 0


def _sketch(text: str) -> bytes:
    """b-bit MinHash (Li and König, 2010) of the text's character shingles."""
    padded = text[:_SKETCHED_CHARACTERS].casefold().ljust(_SHINGLE)
    codes = np.frombuffer(padded.encode("utf-32-le", "replace"), "<u4").astype(np.uint64)
    shingles = np.correlate(codes, _MULTIPLIERS[:_SHINGLE])
    shingles ^= shingles >> np.uint64(29)
    least = np.multiply.outer(_MULTIPLIERS, shingles).min(axis=1)
    return bytes((least >> np.uint64(24)).astype(np.uint8))


def _is_similar(first: bytes, second: bytes) -> bool:
    return sum(map(int.__eq__, first, second, strict=False)) >= MIN_SIMILARITY * _SKETCH_BYTES


class Fingerprint(NamedTuple):
    """One version of an entry: its document's id, and hashes that are 0 for what it lacks."""

    id: str
    guid: int
    link: int
    title: int
    text: int
    published: int
    updated: int
    """When the feed says that it last changed."""
    title_sketch: bytes
    text_sketch: bytes

    @classmethod
    def of_document(
        cls, document: Document | NewDocument, guid: str = "", published: str = "", updated: str = ""
    ) -> Self:
        title, text, link = document.title or "", document.text or "", _INCIDENTAL.sub("", document.url or "")
        hashes = map(hashed, (guid, link, title, text, published or updated, updated or published))
        return cls._make((document.id, *hashes, _sketch(title), _sketch(text)))

    @classmethod
    def of(cls, entry: FeedEntry) -> Self:
        return cls.of_document(entry.document, entry.item.guid, entry.item.published, entry.item.updated)

    @property
    def content(self) -> tuple[int, ...]:
        return self.guid, self.link, self.title, self.text, self.published, self.updated


def pack(fingerprints: Iterable[Fingerprint]) -> bytes:
    return b"".join(_PACKED.pack(each.id.encode(), *each[1:]) for each in fingerprints)


def unpack(packed: bytes) -> list[Fingerprint]:
    return [Fingerprint(id.decode(), *rest) for id, *rest in _PACKED.iter_unpack(packed)]


def is_unchanged(old: Fingerprint, new: Fingerprint) -> bool:
    """Some feeds date every entry with the time of the request, and some count comments in the text."""
    gains_text = new.text and not old.text
    return old.title == new.title and (
        old.text == new.text or (old.updated == new.updated and not gains_text)
    )


def _differ(first: int, second: int) -> bool:
    return bool(first and second and first != second)


def is_same_entry(old: Fingerprint, new: Fingerprint, *, is_permalink: bool, trusts_guids: bool) -> bool:
    """Whether an entry is a version of an earlier one. In doubt it is not, since that loses no story.

    `is_permalink` says that no other entry has its link, and `trusts_guids` that the feed's GUIDs are stable.
    """
    has_texts, other_date = bool(old.text and new.text), _differ(old.published, new.published)
    same_title, same_text = old.title == new.title, has_texts and old.text == new.text
    same_date = bool(new.published) and old.published == new.published
    like_title = bool(old.title and new.title) and _is_similar(old.title_sketch, new.title_sketch)
    like_text = has_texts and _is_similar(old.text_sketch, new.text_sketch)
    text_agrees = like_text or not has_texts

    if new.guid and old.guid == new.guid:
        if _differ(old.link, new.link):
            return same_text or (same_title and text_agrees) or (same_date and like_title and text_agrees)
        return like_title or like_text or same_date or not (has_texts or other_date)
    if old.link != new.link:
        return False
    same_words = same_title and old.text == new.text
    if new.guid and trusts_guids and not is_permalink:
        return False
    if _differ(old.guid, new.guid) and other_date:
        return same_words
    if is_permalink:
        edited = like_title and text_agrees and (has_texts or same_title or not other_date)
        return edited or (same_date and (like_title or text_agrees)) or (same_text and not other_date)
    edited = (same_title and like_text) or (same_text and (like_title or same_date))
    return same_words or (edited and not other_date)


def is_copy(other: Fingerprint, new: Fingerprint) -> bool:
    """Whether an entry with the link and title of another feed's entry is that very entry."""
    same_version = other.text == new.text or (bool(new.updated) and other.updated == new.updated)
    return same_version and (other.guid == new.guid or (bool(new.link) and other.published == new.published))
