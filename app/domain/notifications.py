"""Digests and pushed matches: messages for people, by mail or through Apprise."""

from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from typing import Annotated, Any, Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field, StringConstraints

from app.domain.choices import Frequency, Weekday
from app.domain.outputs import Webhook
from app.domain.remotes import MAX_URL_LENGTH
from app.domain.values import Input, Output, Page, TimeZone, moment

MAILTO = "mail:"
"""Starts the stored address of one that goes through the installation's own SMTP server."""


class Timing(Input):
    every: Frequency = "day"
    """`match` sends each match at once."""
    hour: int = Field(7, ge=0, le=23)
    weekday: Weekday = "monday"
    timezone: TimeZone = "UTC"
    size: int = Field(5, ge=1, le=50)
    """How many of the best a digest holds. Matches that arrive together share a message, up to so many."""

    def next_digest(self, after: float) -> float | None:
        if self.every == "match":
            return None
        zone = ZoneInfo(self.timezone)
        days = (moment(after).astimezone(zone).date() + timedelta(days=ahead) for ahead in range(8))
        due = (day for day in days if self.every == "day" or get_args(Weekday)[day.weekday()] == self.weekday)
        return next(
            at for day in due if (at := datetime.combine(day, time(self.hour), zone).timestamp()) > after
        )


class NewNotification(Timing):
    model_config = ConfigDict(json_schema_extra={"examples": [{"to": "reader@example.org", "every": "day"}]})

    to: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_URL_LENGTH)]
    """A mail address. An admin may also give an Apprise URL, or the webhook address of Slack or Discord."""


@dataclass(frozen=True, kw_only=True)
class Notification(Webhook):
    """`secret` signs its links. Matches go from the cursor into the outbox, and from there into messages."""

    stream: int
    user: str
    """Who reads it, and whose labels its links give."""
    profile: int
    base_url: str
    timing: dict[str, Any]
    digest_at: float | None
    greeted: bool = False
    confirmed: bool = False
    outbox: list[list[Any]] = field(default_factory=list)
    """The arrival and the score of each match that is chosen and not yet sent."""
    left_out: int = 0
    """How many more stories there were for the digest in the outbox."""

    @property
    def mail_address(self) -> str | None:
        return self.url.removeprefix(MAILTO) if self.url.startswith(MAILTO) else None


class NotificationView(Output, Timing):
    id: str
    user: str
    to: str
    """The mail address, or the service's name. A service's URL holds its token, and is never shown."""
    state: Literal["unconfirmed", "new", "ok", "failing", "paused"]
    error: str | None
    delivered: int
    """How many stories it has sent."""
    created_at: datetime
    succeeded_at: datetime | None
    digest_at: datetime | None
    """When the next digest is due."""


class Notifications(Page[NotificationView]):
    can_mail: bool
    """Whether the installation has a mail server."""
