"""Repair common errors in a feed's XML, at which feedparser would silently lose or change words."""

import re
import sys
from html.entities import html5

from app.connectors.outbound.client import RemoteError

CAPTION = "photo_caption"
"""The element that a photo's or a video's description becomes."""

_MAX_EXPANDED_LENGTH = 50 * 2**20
_ENTITY = re.compile(r"""<!ENTITY\s+(\S{1,200})\s+["']([^"]*)""")
_MEDIA_PREFIX = re.compile(r"""xmlns:([\w.-]+)\s*=\s*["']https?://search\.yahoo\.com/mrss""")
_TOKEN = re.compile(
    r"""
    (?P<section><!--(?:(?!<!--|--\s*>).)*+--\s*> | <!\[CDATA\[.*?\]\]> | <!\[(?!CDATA\[)[^<>]*>
        | <\?(?:[^<>]|<(?!/))*+> | <![A-Za-z])
    | (?P<unclosed><!--|<!\[|<\?)
    | (?P<tag><(?P<end>/?)(?P<name>[^\W\d][\w:.-]*+)
        (?:\s*+[\w:.-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))?)*+\s*+(?P<empty>/?)>)
    | <(?![\w:.-]++\s++[\w:.-]++=["'])
    | &[#\w]*+;?
    """,
    re.S | re.X,
)
_REFERENCE = re.compile(r"&[#\w]*+;?")
_NUMERIC = re.compile(r"&#(?:[xX]([0-9a-fA-F]+)|([0-9]{1,100}));")
_CONTROL = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f]")
_ENTRY_TAG = re.compile(r"<(/?)(?:\w+:)?(?:item|entry)(?:\s[^<>]*+)?>", re.I)
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|rdf)\s*>|</channel>\s*\Z|<(?:rss|feed)\b[^<>]*/>", re.I)


def without_cut_entry(xml: str) -> tuple[str, bool]:
    """A feed up to its last whole entry, and whether it was cut short."""
    tags = list(_ENTRY_TAG.finditer(xml))
    if _END.search(xml, tags[-1].end() if tags else 0):
        return xml, False
    whole = next((tag.end() for tag in reversed(tags) if tag[1]), tags[0].start() if tags else len(xml))
    return xml[:whole], True


def _reference(text: str, declared: set[str]) -> str:
    if number := _NUMERIC.fullmatch(text):
        # feedparser gives up on a whole feed at one reference to no character, such as half of an emoji.
        code = int(number[1], 16) if number[1] else int(number[2])
        return "&#xFFFD;" if 0xD800 <= code <= 0xDFFF or code > sys.maxunicode else text
    if text.endswith(";") and text[1:-1] in declared:
        return text
    if text.endswith(";") and text[1:] in html5:
        return "".join(f"&#{ord(character)};" for character in html5[text[1:]])
    return f"&amp;{text[1:]}"


def repaired(xml: str) -> str:
    """With bare `&` and `<` escaped, and captions set apart from the story."""
    entities = _ENTITY.findall(xml)
    # feedparser keeps entities from nesting, but not one long entity from being used a million times.
    if max((len(value) for _, value in entities), default=0) * xml.count("&") > _MAX_EXPANDED_LENGTH:
        raise RemoteError("The feed's own XML entities would make it too large.")
    declared = {"amp", "lt", "gt", "quot", "apos", *(name for name, _ in entities)}
    captions = {f"{prefix}:description" for prefix in ["media", *_MEDIA_PREFIX.findall(xml)]}
    in_image = False

    def repair(token: re.Match[str]) -> str:
        nonlocal in_image
        if token["section"]:
            return token[0]
        if token["unclosed"]:
            # feedparser would drop all later entries.
            raise RemoteError(f"The feed has a `{token[0]}` that is never closed. Tell its publisher.")
        if not token["tag"]:
            return "&lt;" if token[0] == "<" else _reference(token[0], declared)
        if token["name"] in ("image", "item", "entry"):
            in_image = token["name"] == "image" and not (token["end"] or token["empty"])
        if token["name"] in captions or (in_image and token["name"] == "description"):
            return f"<{token['end']}{CAPTION}{token['empty']}>"
        return _REFERENCE.sub(lambda found: _reference(found[0], declared), token[0])

    return _TOKEN.sub(repair, _CONTROL.sub(" ", xml).lstrip())
