"""A profile's outputs."""

from datetime import datetime
from typing import Literal, Self

from pydantic import ConfigDict, Field

from app.domain.documents import Entry
from app.domain.remotes import RemoteOut, WebUrl
from app.domain.values import Reply, Request
from app.storage.profiles import Profile


class AtomFeedIn(Request):
    name: str = Field("", max_length=200)
    """A note of who reads it."""
    votes: bool = True
    """Whether entries carry like and dislike links."""


class AtomFeedOut(Reply):
    id: str
    name: str
    votes: bool
    created_at: datetime


class NewAtomFeed(AtomFeedOut):
    url: str
    """It holds the token, and is shown only here."""


class WebhookIn(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"url": "https://alerts.example/tamiz"}]})

    url: WebUrl
    after: str | None = Field(None, pattern=r"^[0-9]{1,15}$")
    """A cursor of the profile's matches to start from: "0" for all. By default, only new matches are sent."""


class WebhookRetry(Request):
    url: WebUrl | None = None
    """Send to this URL from now on."""
    skip: bool = False
    """Give up the oldest undelivered match."""


class WebhookOut(RemoteOut):
    delivered: int
    backlog: int
    """How many matches wait to be delivered."""


class NewWebhook(WebhookOut):
    secret: str
    """For checking signatures. It is shown only here."""


class Match(Entry):
    user: str
    profile: str
    cursor: str
    """As `after`, it gives the matches that follow this one."""

    @classmethod
    def of(cls, profile: Profile, arrival: int, entry: Entry) -> Self:
        return cls(**dict(entry), user=profile.user, profile=profile.id, cursor=str(arrival))


class WebhookMessage(Reply):
    type: Literal["match"] = "match"
    timestamp: datetime
    data: Match
