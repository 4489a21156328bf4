"""The text of an entry's HTML. Many feeds put plain text there, in which `<` means less than."""

import re

from app.connectors.feeds.entries import storable
from app.connectors.feeds.items import Body
from app.domain.content import with_html
from app.domain.documents import MAX_CHARACTERS, MAX_TAGS

# Tags that need no end tag, or that lose it when a summary is cut off.
_LEFT_OPEN = re.compile(
    r"a|abbr|area|article|aside|audio|b|big|blockquote|body|br|center|cite|code|col|d[dlt]|div|em|embed"
    r"|fig(?:ure|caption)|font|h[1-6r]|head|html|i|img|input|li|link|meta|nobr|[ou]l|option|p|param|picture"
    r"|pre|[su]|section|small|source|span|strike|strong|su[bp]|t(?:able|body|head|[dhrt])|track|video|wbr",
    re.I,
)
_END_TAG = re.compile(r"</([a-z][\w:.-]*+)\s*+>", re.I)
_START = re.compile(r"<(?!/[a-z]|!--|!\[|!doctype|\?(?:xml|php))([a-z][\w:.-]*+)?", re.I)
_CERTAIN = re.compile(r"""(?:\s++[\w:-]++){1,4}\s*+=\s*+["']|\s*+/>""")
_LIKELY = re.compile(r"\s*+>|\s++[\w:-]++=|\s++(?:noshade|nowrap)\b", re.I)
_POSSIBLE = re.compile(r"(?:\s++[\w:-]++){0,4}\s*+[=>]")


def _escaped(html: str) -> str:
    """With `&lt;` for each `<` that starts no tag. A browser would hide all up to the next `>`."""
    closed = {name.lower() for name in _END_TAG.findall(html)}

    def escape(start: re.Match[str]) -> str:
        name, end = start[1], start.end()
        is_tag = name and (
            _CERTAIN.match(html, end)
            or (_LEFT_OPEN.fullmatch(name) and _LIKELY.match(html, end))
            or (name.lower() in closed and _POSSIBLE.match(html, end))
        )
        return start[0] if is_tag else f"&lt;{name or ''}"

    return _START.sub(escape, html)


def within_limits(html: str) -> str:
    return "<".join(storable(html).split("<", MAX_TAGS)[:MAX_TAGS])


def of_html(html: str) -> Body:
    repaired = _escaped(within_limits(html))[:MAX_CHARACTERS]
    return Body(with_html("", "", repaired)[1], repaired)


def longest(plain: list[str], html: list[str]) -> Body:
    """Of several versions of a text."""
    bodies = [*map(of_html, html)]
    text = max([*plain, *(body.text for body in bodies)], key=len, default="")
    return next((body for body in bodies if body.text.split() == text.split()), Body(text))._replace(
        text=text
    )
