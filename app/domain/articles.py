"""A document as it was written: sanitised HTML, with its author and enclosures."""

import re
from collections.abc import Mapping
from functools import partial
from html import escape
from typing import Any, Self
from urllib.parse import urljoin

import nh3
from resiliparse.parse.html import ElementNode, HTMLTree

from app.domain.documents import MAX_URL_LENGTH, Document, DocumentView, NewDocument
from app.domain.remotes import web_url
from app.domain.values import Output

MAX_TAGS = 10_000
"""Badly nested HTML takes time by the square of its tags. Of a longer article only the text is kept."""
MAX_BASE_LENGTH = 500
"""Each relative link grows by the document's URL, so only a short one is used."""
MAX_ENCLOSURES = 10

# A parser clones a formatting tag that is left open into every later paragraph, so a few kilobytes can grow
# to gigabytes. It clones no unknown tag, so these are parsed under other names.
FORMATTING = re.compile(r"<(/?)(a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.I)
_RENAMED = re.compile(r"<(/?)x-")
_ATTRIBUTES = {
    "x-a": {"href"},
    "img": {"src", "alt"},
    **{tag: {"src"} for tag in ("audio", "video", "source")},
    **{tag: {"colspan", "rowspan"} for tag in ("td", "th")},
}
_TAGS = """
blockquote br caption cite dd del div dl dt figcaption figure h1 h2 h3 h4 h5 h6 hr ins kbd li ol p pre q sub
sup table tbody tfoot thead tr ul x-b x-code x-em x-i x-s x-small x-strong x-u
"""
_DROPPED_WHOLE = "button iframe math nav noscript object script select style svg template textarea title"


def link(base: str, reference: str) -> str | None:
    """An absolute link that is safe to offer, or None."""
    try:
        url = urljoin(base, reference.strip())
        web_url(url)
    except ValueError:
        return None
    return url if reference.strip() and len(url) <= MAX_URL_LENGTH else None


def _renamed(html: str) -> str:
    return FORMATTING.sub(r"<\1x-\2", html)


def sanitised(html: str, url: str | None) -> str | None:
    """Structure, emphasis, links and media, at absolute http or https addresses. None if no tag is left."""
    if not 0 < html.count("<") <= MAX_TAGS:
        return None
    clean = nh3.clean(
        _renamed(html),
        tags={*_TAGS.split(), *_ATTRIBUTES},
        clean_content_tags=set(_DROPPED_WHOLE.split()),
        attributes=_ATTRIBUTES | {"*": set()},
        url_schemes={"http", "https"},
        url_relative=partial(link, url) if url and len(url) <= MAX_BASE_LENGTH else "deny",
    )
    return _RENAMED.sub(r"<\1", clean).strip() if "<" in clean else None


def as_html(text: str) -> str:
    """Plain text as paragraphs."""
    parts = (escape(part.strip()).replace("\n", "<br>") for part in text.split("\n\n"))
    return "".join(f"<p>{part}</p>" for part in parts if part)


class ExtractedDocument(NewDocument):
    """A document whose `text` was read from its `html` already."""


def html_of(document: NewDocument) -> str | None:
    """What is stored of a document's HTML."""
    html = sanitised(document.html or "", document.url)
    if not html or isinstance(document, ExtractedDocument):
        return html
    return as_html(document.text or "") + html


def main_html(page: str, main_text: str) -> str | None:
    """The smallest part of a page that holds both the first and the last paragraph of its main text."""
    paragraphs = [line for line in map(_unspaced, main_text.splitlines()) if line]
    if not paragraphs or page.count("<") > MAX_TAGS:
        return None
    tree = HTMLTree.parse(_renamed(page))
    found, node = None, tree.body
    while node is not None:
        found = node
        children = (child for child in node.child_nodes if isinstance(child, ElementNode))
        texts = ((child, _unspaced(child.text or "")) for child in children)
        node = next(
            (child for child, text in texts if paragraphs[0] in text and paragraphs[-1] in text), None
        )
    return found and _RENAMED.sub(r"<\1", found.html)


def _unspaced(text: str) -> str:
    return "".join(text.split())


class Enclosure(Output):
    """A file that comes with a document, such as a podcast's episode."""

    url: str
    type: str | None


def enclosures_of(metadata: Mapping[str, Any] | None) -> list[Enclosure]:
    given = (metadata or {}).get("enclosures")
    return [
        Enclosure(url=url, type=kind if isinstance(kind := each.get("type"), str) else None)
        for each in (given[:MAX_ENCLOSURES] if isinstance(given, list) else ())
        if isinstance(each, dict) and (url := link("", str(each.get("url", ""))))
    ]


def author_of(metadata: Mapping[str, Any] | None) -> str | None:
    named = (metadata or {}).get("author") or (metadata or {}).get("authors")
    names = named if isinstance(named, list) else [named]
    return "; ".join(name for name in names if isinstance(name, str)) or None


class Article(DocumentView):
    html: str | None
    """Sanitised. Null for a document that came as plain text."""
    author: str | None
    enclosures: list[Enclosure]
    saved: bool = False
    """Whether the caller has saved it."""

    @classmethod
    def of(cls, stored: Document) -> Self:
        view = DocumentView.of(stored)
        about = {"author": author_of(view.metadata), "enclosures": enclosures_of(view.metadata)}
        return cls(**dict(view), html=stored.html, **about)
