"""Listing a profile's labels."""

from sqlalchemy import Connection

from app.domain.documents import Document, DocumentView
from app.domain.keys import Caller
from app.domain.labels import Label, ListedLabel
from app.domain.profiles import Profile
from app.domain.queries import DocumentFilter
from app.domain.streams import number_at, position_of
from app.domain.values import MAX_PAGE_SIZE, Page
from app.services import access
from app.services.feedback import describe
from app.storage import documents, labels
from app.storage.database import Database


def _labels_after(connection: Connection, profile: int, after: int, limit: int) -> tuple[list[Label], bool]:
    """All the labels of each of some documents, even where one has more than `limit`; and if more follow."""
    found = labels.page(connection, profile, after, limit + 1)
    more = len(found) > limit
    listed = [label for label in found if not more or label.document < found[-1].document]
    if more and not listed:
        pair = profile, found[0].document
        listed = list(labels.of_pairs(connection, pair[:1], pair[1:])[pair].values())
    return listed, more


def page(
    database: Database,
    caller: Caller,
    profile: Profile,
    after: int,
    limit: int,
    wanted: DocumentFilter,
    *,
    full: bool,
) -> Page[ListedLabel]:
    last, more = number_at(profile.stream, after), True
    listed: list[Label] = []
    stored: dict[int, Document] = {}
    with database.read() as connection:
        viewer = access.acting_user(connection, caller, profile)
        while more and len(listed) <= limit:
            size = max(limit, MAX_PAGE_SIZE) if wanted.narrows else limit + 1
            found, more = _labels_after(connection, profile.number, last, size)
            stored |= wanted.select(documents.by_number(connection, [label.document for label in found]))
            listed += [label for label in found if label.document in stored and label.is_shown_to(viewer)]
            last = found[-1].document if found else last
    if len(listed) > limit:
        # A page ends between documents.
        last = max(listed[limit].document - 1, listed[0].document)
        more, listed = more or listed[-1].document > last, [each for each in listed if each.document <= last]
    items = [
        ListedLabel(
            **dict(describe(profile, stored[label.document].id, label.user, label)),
            content=DocumentView.of(stored[label.document]) if full else None,
        )
        for label in listed
    ]
    return Page(items=items, cursor=str(position_of(last)), more=more)
