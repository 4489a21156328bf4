"""Who may read a profile's Atom feed, and vote from it."""

import hmac
import secrets
import time
from typing import NamedTuple
from urllib.parse import urlencode

from sqlalchemy import Connection

from app.domain.errors import Conflict, NotFound
from app.domain.outputs import AtomFeed, AtomFeedView, NewAtomFeed
from app.domain.profiles import Profile
from app.domain.values import Page, moment
from app.services import profiles as profile_service
from app.services.auth import digest
from app.storage import outputs, profiles
from app.storage.database import Database

MAX_PER_PROFILE = 20


class Grant(NamedTuple):
    feed: AtomFeed
    profile: Profile


def _describe(feed: AtomFeed) -> AtomFeedView:
    return AtomFeedView(id=feed.id, name=feed.name, votes=feed.votes, created_at=moment(feed.created_at))


def feed_url(base_url: str, id: str, token: str) -> str:
    """The token goes in the query, which the service never logs."""
    return f"{base_url}/atom/{id}?{urlencode({'token': token})}"


def create(database: Database, user: str, id: str, base_url: str, *, name: str, votes: bool) -> NewAtomFeed:
    token = secrets.token_urlsafe(24)
    with database.write() as connection:
        profile = profile_service.named(connection, user, id).number
        if len(outputs.feeds(connection, profile=profile)) >= MAX_PER_PROFILE:
            raise Conflict(f"A profile may have {MAX_PER_PROFILE} Atom feeds. Revoke one first.", field="id")
        feed = AtomFeed(secrets.token_hex(6), profile, digest(token), name, votes, time.time())
        outputs.add_feed(connection, feed)
    return NewAtomFeed(**dict(_describe(feed)), url=feed_url(base_url, feed.id, token))


def every(database: Database, profile: Profile) -> Page[AtomFeedView]:
    with database.read() as connection:
        found = outputs.feeds(connection, profile=profile.number)
    return Page.whole([_describe(feed) for feed in found])


def revoke(database: Database, profile: Profile, id: str) -> None:
    with database.write() as connection:
        if not outputs.delete_feed(connection, profile.number, id):
            raise NotFound(f"This profile has no Atom feed {id[:100]!r}. List its feeds.", field="feed")


def proof(feed: AtomFeed, document: str) -> str:
    """Lets a link vote on one document, so that an entry passed on does not give the feed away."""
    return hmac.new(feed.digest.encode(), document.encode(), "sha256").hexdigest()[:32]


def _granted(connection: Connection, feeds: list[AtomFeed]) -> Grant:
    if found := profiles.by_number(connection, [feed.profile for feed in feeds]):
        return Grant(feeds[0], found[feeds[0].profile])
    raise NotFound("This link is wrong or was revoked. Make a new Atom feed for the profile.", field="token")


def to_read(connection: Connection, id: str, token: str) -> Grant:
    feeds = outputs.feeds(connection, id=id)
    return _granted(connection, [feed for feed in feeds if hmac.compare_digest(feed.digest, digest(token))])


def to_vote(connection: Connection, id: str, document: str, presented: str) -> Grant:
    feeds = outputs.feeds(connection, id=id, votes=True)
    proven = [f for f in feeds if hmac.compare_digest(proof(f, document).encode(), presented.encode())]
    return _granted(connection, proven)
