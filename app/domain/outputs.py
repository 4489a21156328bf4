"""A profile's outputs."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from app.domain.remotes import Remote, RemoteView
from app.domain.values import Output


class AtomFeed(NamedTuple):
    id: str
    profile: int
    digest: str
    name: str
    votes: bool
    created_at: float


class AtomFeedView(Output):
    id: str
    name: str
    votes: bool
    created_at: datetime


class NewAtomFeed(AtomFeedView):
    url: str
    """It holds the token, and is shown only here."""


@dataclass(frozen=True, kw_only=True)
class Webhook(Remote):
    profile: int
    secret: str
    cursor: int
    """The profile's matches up to this arrival are done with."""
    delivered: int = 0


class WebhookView(RemoteView):
    delivered: int
    backlog: int
    """How many matches wait to be delivered."""


class NewWebhook(WebhookView):
    secret: str
    """For checking signatures. It is shown only here."""
