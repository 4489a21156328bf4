"""Documents as items of a profile's lists."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from app.domain.documents import DocumentView
from app.domain.values import Output, Page


class Entry(Output):
    """A document in one profile's list."""

    document: DocumentView
    score: float
    duplicate_of: str | None
    """The id of the earlier document of which this is a near copy."""
    copies: list[str] = Field(default_factory=list)
    """With `group=true`, the ids of the near copies folded into this entry."""
    label: bool | None = None
    """The label that the profile learns from."""
    labels: dict[str, bool] = Field(default_factory=dict)
    """Each person's own label."""
    weights: dict[str, float] = Field(default_factory=dict)
    """The weights of those that count less than 1."""
    read_at: datetime | None = None
    """When the caller read it."""
    saved_at: datetime | None = None


class Match(Entry):
    stream: str
    user: str
    profile: str
    cursor: str
    """As `after`, it gives the matches that follow this one."""


class WebhookMessage(Output):
    type: Literal["match"] = "match"
    timestamp: datetime
    data: Match


class Queue(Page[Entry]):
    considered: int


class PreviewEntry(Entry):
    saved: bool | None
    """Whether the saved profile would deliver it today. Null without a `profile`."""


class Comparison(Output):
    """The saved profile, as it is today, over the same documents."""

    delivered: int
    gained: int
    """How many only the draft delivers."""
    lost: int
    """How many only the saved profile delivers."""


class Preview(Page[PreviewEntry]):
    """The items are the latest arrivals first."""

    considered: int
    delivered: int
    per_day: float
    saved: Comparison | None
