"""What a feed holds, whatever its format."""

from typing import NamedTuple


class Item(NamedTuple):
    """One entry, with its title and text as plain text."""

    guid: str
    link: str
    title: str
    text: str
    published: str
    updated: str
    author: str
    tags: list[str]


class Channel(NamedTuple):
    title: str
    language: str
    items: list[Item]
    is_cut_short: bool = False
