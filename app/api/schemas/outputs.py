"""Requests for Atom feeds and webhooks."""

from pydantic import ConfigDict, Field

from app.domain.cursors import CURSOR_PATTERN
from app.domain.remotes import WebUrl
from app.domain.values import Input


class AtomFeedIn(Input):
    name: str = Field("", max_length=200)
    """A note of who reads it."""
    votes: bool = True
    """Whether entries carry like and dislike links."""


class WebhookIn(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"url": "https://alerts.example/tamiz"}]})

    url: WebUrl
    after: str | None = Field(None, min_length=1, pattern=CURSOR_PATTERN)
    """A cursor of the matches to start from: "0" for all. By default, only new matches are sent."""


class WebhookRetry(Input):
    url: WebUrl | None = None
    """Send to this URL from now on."""
    skip: bool = False
    """Give up the oldest undelivered match."""
