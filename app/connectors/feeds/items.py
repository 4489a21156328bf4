"""What a feed holds, whatever its format."""

from typing import NamedTuple


class Body(NamedTuple):
    text: str
    html: str | None = None
    """What the text was read from, if that was HTML."""


class Enclosure(NamedTuple):
    url: str
    type: str


class Item(NamedTuple):
    """One entry, with its title as plain text."""

    guid: str
    link: str
    title: str
    body: Body
    published: str
    updated: str
    author: str
    tags: list[str]
    enclosures: list[Enclosure]


class Channel(NamedTuple):
    title: str
    language: str
    items: list[Item]
    is_cut_short: bool = False
