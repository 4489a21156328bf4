"""A profile's outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import xxhash

from app.domain.cursors import Cursor, Selection
from app.domain.remotes import Remote, RemoteView
from app.domain.values import Output


class AtomFeed(NamedTuple):
    id: str
    profile: int
    user: str
    """Who reads it, and whose labels its links give."""
    key: str | None
    """The digest of the key that made it, if that is known."""
    digest: str
    name: str
    votes: bool
    created_at: float
    backlog: Sequence[Sequence[Any]] = ()
    """The number and the score of what the profile found among earlier documents, when the feed was made."""


class AtomFeedView(Output):
    id: str
    user: str
    """Who reads it."""
    name: str
    votes: bool
    created_at: datetime


class NewAtomFeed(AtomFeedView):
    url: str
    """It holds the token, and is shown only here."""


@dataclass(frozen=True, kw_only=True)
class Webhook(Remote):
    stream: int | None
    user: str | None
    profile: int | None
    secret: str
    cursor: str
    """The matches up to this cursor are done with."""
    delivered: int = 0

    @property
    def selection(self) -> Selection:
        return Selection(self.stream, self.user, self.profile)

    @property
    def position(self) -> Cursor:
        return Cursor.parse(self.cursor, self.selection)


class WebhookView(RemoteView):
    stream: str | None
    """Null if it carries the matches of every stream."""
    user: str | None
    """Null if it carries those of every user."""
    delivered: int
    backlog: int
    """How many matches wait to be delivered."""


class NewWebhook(WebhookView):
    secret: str
    """For checking signatures. It is shown only here."""


def id_hash(document_id: str) -> str:
    """A part of each message's id, since after a restore the same arrival numbers go to other documents."""
    return xxhash.xxh3_64_hexdigest(document_id.encode())
