"""What one person has read, saved and not yet seen."""

from datetime import datetime
from typing import NamedTuple

from pydantic import ConfigDict, Field, StrictBool

from app.domain.choices import Condition
from app.domain.documents import DocumentId
from app.domain.matches import Entry
from app.domain.streams import StreamName
from app.domain.values import MAX_PAGE_SIZE, Input, Name, Output, Page

OPENING_WEIGHT = 0.25
"""Of the label that opening a document gives."""


class Mark(NamedTuple):
    user: str
    document: int
    read_at: float | None = None
    saved_at: float | None = None
    profile: int | None = None
    """The profile from whose list it was saved."""


class Reader(NamedTuple):
    """One person's state in one profile."""

    profile: int
    user: str
    visited: int
    """The last arrival at their latest visit."""
    opening_teaches: bool = False


class ReaderSettings(Input):
    opening_teaches: StrictBool = False
    """Whether opening a document gives it a weak relevant label."""


class Marks(Input):
    """What is left out, or null, stays as it is."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"documents": ["wire-1"], "read": True}]})

    documents: list[DocumentId] = Field(max_length=MAX_PAGE_SIZE)
    read: StrictBool | None = None
    saved: StrictBool | None = None
    opened: StrictBool = False
    """They were opened from `profile`. That makes them read, and teaches if the reader has asked for it."""
    profile: Name | None = None
    stream: StreamName | None = None
    """By default the profile's, or else the key's."""
    user: Name | None = None


class Marked(Output):
    documents: int
    """How many of them are stored."""
    labelled: list[str]
    """Those that got a weak label."""


class Dismissed(Output):
    documents: int
    read_at: datetime
    """Send it back to undo."""


class ReaderEntry(Entry):
    stream: str
    user: str | None
    profile: str | None
    """Null for a saved document whose profile is gone."""


class InboxEntry(ReaderEntry):
    new: bool
    """Whether it arrived after the last visit."""


class Inbox(Page[InboxEntry]):
    unread: int
    new: int
    position: str
    """What had arrived when this list was made."""
    last_visit: str
    """What had arrived by the last visit."""


class Position(Output):
    position: str


class InboxCount(Output):
    user: str
    profile: str
    unread: int
    new: int
    conditions: list[Condition]
