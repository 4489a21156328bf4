"""What the models read of a document."""

import json
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import xxhash
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from app.domain.articles import FORMATTING, ExtractedDocument
from app.domain.documents import Document, NewDocument
from core.arrays import Ints
from core.query.values import Subject

# Left open, a list indents every later line. Plain tags in place of lists and formatting show the same words.
_LIST = re.compile(r"<(/?)[ou]l(?=[\s/>])", re.I)
_ANCHOR = re.compile(r"<(/?)a(?:\s[^<>]*+)?>", re.I)
Content = tuple[str, str]
"""A title and a text."""


def content_of(document: NewDocument) -> Content:
    is_unread = document.html and not isinstance(document, ExtractedDocument)
    return with_html(document.title or "", document.text or "", document.html if is_unread else None)


def _with_plain_tags(html: str) -> str:
    return _LIST.sub(r"<\1div", FORMATTING.sub(r"<\1span", html))


def main_text(html: str) -> str:
    """A page's article. Menus are known by their links, so those stay, without attributes to clone."""
    parts = _ANCHOR.split(html)
    plain = "".join(
        f"<{part}a>" if number % 2 else _with_plain_tags(part) for number, part in enumerate(parts)
    )
    return str(
        extract_plain_text(plain, main_content=True, alt_texts=False, list_bullets=False, comments=False)
    )


def with_html(title: str, text: str, html: str | None) -> Content:
    """What the HTML shows follows the text, and its own title stands in for a missing one."""
    if not html:
        return title, text
    page = HTMLTree.parse(_with_plain_tags(html))
    shown = extract_plain_text(page, alt_texts=False, list_bullets=False)
    return title or (page.title or "").strip(), f"{text}\n\n{shown}".strip() if text else shown


def as_bytes(contents: Sequence[Content]) -> list[bytes]:
    return [f"{title}\n{text}".encode() for title, text in contents]


def keys_of(texts: Sequence[bytes]) -> Ints:
    """Stable hashes, which seed every random choice about a document."""
    return np.array([xxhash.xxh3_64_intdigest(text) >> 1 for text in texts], np.int64)


class Readable(NamedTuple):
    """All that the models read of a document."""

    title: str
    text: str
    source: str | None = None
    metadata: Mapping[str, Any] | None = None

    @classmethod
    def of_posted(cls, document: NewDocument) -> Self:
        return cls(*content_of(document), document.source, document.metadata)

    @classmethod
    def of_stored(cls, document: Document) -> Self:
        return cls(
            document.title,
            document.text,
            document.source,
            json.loads(document.metadata) if document.metadata else None,
        )


def contents_of(some: Iterable[Readable | Document]) -> list[Content]:
    return [(document.title, document.text) for document in some]


def dates_of(posted: Iterable[NewDocument]) -> list[float]:
    now = time.time()
    return [document.published.timestamp() if document.published else now for document in posted]


def posted_subjects(readable: Iterable[Readable], dates: Iterable[float]) -> list[Subject]:
    return [
        Subject(d.title, d.text, d.source, date, d.metadata) for d, date in zip(readable, dates, strict=True)
    ]


def subjects_of(stored: Iterable[Document]) -> list[Subject]:
    return [
        Subject(d.title, d.text, d.source, d.dated, json.loads(d.metadata) if d.metadata else None)
        for d in stored
    ]
