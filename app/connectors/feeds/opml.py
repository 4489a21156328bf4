"""Lists of feeds, as feed readers export them."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat

from app.connectors.feeds.decoding import decoded
from app.connectors.files.xml_text import serialised
from app.domain.errors import Invalid, TooLarge

MAX_BYTES = 8 * 2**20

# Exporters often leave & bare. Escaping it also keeps a file's own entities from being expanded.
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)")
_REMEDY = "Export the subscriptions from your feed reader as OPML."


class Outline(NamedTuple):
    line: int
    name: str
    url: str


def read(content: bytes) -> list[Outline]:
    """The feeds of a file, from all of its folders."""
    if len(content) > MAX_BYTES:
        raise TooLarge(f"An OPML file may be at most {MAX_BYTES // 2**20} MiB. Split it.", field="body")
    text = decoded(content)
    xml = text.lstrip("\ufeff \t\r\n")
    lines_before = text.count("\n") - xml.count("\n")
    parser, outlines = expat.ParserCreate(), []

    def note(tag: str, attributes: dict[str, str]) -> None:
        given = {name.lower(): value.strip() for name, value in attributes.items()}
        if tag.lower() == "outline" and (given.get("xmlurl") or given.get("type", "").lower() == "rss"):
            name, url = given.get("title") or given.get("text", ""), given.get("xmlurl", "")
            outlines.append(Outline(lines_before + parser.CurrentLineNumber, html.unescape(name), url))

    parser.StartElementHandler = note
    try:
        parser.Parse(_BARE_AMPERSAND.sub("&amp;", xml), True)
    except expat.ExpatError as error:
        fault = f"{expat.ErrorString(error.code)} at line {lines_before + error.lineno}"
        raise Invalid(f"This is not XML: {fault}. {_REMEDY}", field="body") from error
    if not outlines:
        raise Invalid(f"This file has no outline with an xmlUrl. {_REMEDY}", field="body")
    return outlines


def write(feeds: Iterable[tuple[str, str]]) -> bytes:
    """A file of (name, URL) pairs."""
    opml = ElementTree.Element("opml", version="2.0")
    ElementTree.SubElement(ElementTree.SubElement(opml, "head"), "title").text = "Tamiz"
    body = ElementTree.SubElement(opml, "body")
    for name, url in feeds:
        ElementTree.SubElement(body, "outline", type="rss", text=name, xmlUrl=url)
    return serialised(opml)
