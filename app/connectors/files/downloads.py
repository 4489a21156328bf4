"""A profile's matches or labels, as the rows of a file."""

from collections.abc import Callable, Iterator
from typing import Any

from app.domain.keys import Caller
from app.domain.profiles import Profile
from app.domain.queries import DocumentFilter
from app.domain.values import MAX_PAGE_SIZE, Page
from app.services import label_lists, matches
from app.storage.database import Database

Row = dict[str, Any]


def _items[Item](page_after: Callable[[int | None], Page[Item]]) -> Iterator[Item]:
    page = page_after(None)
    yield from page.items
    while page.more:
        page = page_after(int(page.cursor))
        yield from page.items


def match_rows(database: Database, caller: Caller, profile: Profile, wanted: DocumentFilter) -> Iterator[Row]:
    found = _items(
        lambda after: matches.page(
            database, profile, after, MAX_PAGE_SIZE, newest_first=True, wanted=wanted, caller=caller
        )
    )
    return (
        each.document.model_dump(mode="json") | {"score": each.score, "relevant": each.label}
        for each in found
    )


def label_rows(database: Database, caller: Caller, profile: Profile, wanted: DocumentFilter) -> Iterator[Row]:
    """Each labelled document, with the label that teaches."""
    found = _items(
        lambda after: label_lists.page(
            database, caller, profile, after or 0, MAX_PAGE_SIZE, wanted, full=True
        )
    )
    return (
        each.content.model_dump(mode="json") | {"relevant": each.relevant}
        for each in found
        if each.teaches and each.content
    )
