"""From posted or stored documents to vectors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

import numpy as np
import xxhash
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from app.schemas.documents import DocumentIn
from app.storage import documents
from app.storage.database import Database
from core.arrays import Ints, within
from core.space import Space
from core.text.terms import read_terms
from core.vectors import Vectors

LOT, LOT_CHARACTERS = 1000, 4_000_000
"""Stored documents are read this many at a time, or fewer if they are long."""

# Left open, a formatting tag is cloned into every later paragraph, and a list indents every later line:
# a few kilobytes would grow to gigabytes. Plain tags in their place show the same words.
_FORMATTING = re.compile(r"<(/?)(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.I)
_LIST = re.compile(r"<(/?)[ou]l(?=[\s/>])", re.I)

Content = tuple[str, str]
"""A title and a text."""


def content_of(document: DocumentIn) -> Content:
    return with_html(document.title or "", document.text or "", document.html)


def with_html(title: str, text: str, html: str | None) -> Content:
    """What the HTML shows follows the text, and its own title stands in for a missing one."""
    if not html:
        return title, text
    page = HTMLTree.parse(_LIST.sub(r"<\1div", _FORMATTING.sub(r"<\1span", html)))
    shown = extract_plain_text(page, alt_texts=False, list_bullets=False)
    return title or (page.title or "").strip(), f"{text}\n\n{shown}".strip() if text else shown


def as_bytes(contents: Sequence[Content]) -> list[bytes]:
    return [f"{title}\n{text}".encode() for title, text in contents]


def keys_of(texts: Sequence[bytes]) -> Ints:
    """Stable hashes, from which all chance comes."""
    return np.array([xxhash.xxh3_64_intdigest(text) >> 1 for text in texts], np.int64)


def stored_contents(database: Database, numbers: Ints) -> Iterator[tuple[list[int], list[Content]]]:
    """The numbers and contents of those documents that are still stored, a lot at a time."""
    for first in range(0, len(numbers), LOT):
        with database.read() as connection:
            lengths = documents.lengths(connection, numbers[first : first + LOT].tolist())
        ends = zip(accumulate(lengths.values()), lengths, strict=True)
        for _, some in groupby(ends, lambda end: end[0] // LOT_CHARACTERS):
            with database.read() as connection:
                found = documents.by_number(connection, [number for _, number in some])
            yield list(found), [(document.title, document.text) for document in found.values()]


@dataclass(frozen=True)
class Encoded:
    """Stored documents in one space, by rising number."""

    numbers: Ints
    keys: Ints
    vectors: Vectors

    def __len__(self) -> int:
        return len(self.numbers)

    @classmethod
    def of(cls, space: Space, numbers: Sequence[int], contents: Sequence[Content]) -> "Encoded":
        return cls(
            np.array(numbers, np.int64), keys_of(as_bytes(contents)), space.encode(read_terms(contents))
        )

    @classmethod
    def join(cls, parts: Sequence["Encoded"]) -> "Encoded":
        """Stack one or more parts as they come."""
        parts = [part for part in parts if len(part)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        numbers, keys = np.concatenate([p.numbers for p in parts]), np.concatenate([p.keys for p in parts])
        return cls(numbers, keys, Vectors.join([part.vectors for part in parts]))

    def take(self, rows: Ints) -> "Encoded":
        if np.array_equal(rows, np.arange(len(self))):
            return self
        return Encoded(self.numbers[rows], self.keys[rows], self.vectors.take(rows))


def encode_stored(database: Database, space: Space, numbers: Ints, known: Encoded | None = None) -> Encoded:
    """Encode stored documents by rising number, reading only those that an earlier result does not hold."""
    parts, missing = ([known], numbers[~within(known.numbers, numbers)]) if known else ([], numbers)
    parts += [Encoded.of(space, *lot) for lot in stored_contents(database, missing)]
    both = Encoded.join(parts or [Encoded.of(space, [], [])])
    wanted = np.flatnonzero(within(numbers, both.numbers))
    return both.take(wanted[np.argsort(both.numbers[wanted], kind="stable")])
