"""Who may read a profile's Atom feed, and vote from it."""

import heapq
import hmac
import secrets
import time
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urlencode

from sqlalchemy import Connection

from app.domain.errors import Conflict, NotFound
from app.domain.keys import Caller, Key
from app.domain.notifications import Notification
from app.domain.outputs import AtomFeed, AtomFeedView, NewAtomFeed
from app.domain.profiles import Profile
from app.domain.values import moment
from app.runtime.stream import RuntimeCache
from app.services import access, inbox
from app.services.auth import digest
from app.services.documents import Decisions
from app.storage import atom_feeds, profiles
from app.storage.database import Database
from app.storage.webhooks import notifications

MAX_PER_PROFILE = 20
BACKLOG_SIZE = 20


class Grant(NamedTuple):
    """A feed whose token or vote link was verified, with its profile."""

    feed: AtomFeed
    profile: Profile

    @property
    def caller(self) -> Caller:
        """The feed's reader, who reaches no stream but the profile's."""
        feed = self.feed
        return Caller(
            Key(feed.id, "", feed.name, feed.user, ["user"], False, feed.created_at, self.profile.stream)
        )


def _describe(feed: AtomFeed) -> AtomFeedView:
    return AtomFeedView(
        id=feed.id, user=feed.user, name=feed.name, votes=feed.votes, created_at=moment(feed.created_at)
    )


def own(caller: Caller, profile: Profile) -> dict[str, Any]:
    """The owner sees every output of a profile, and a member their own."""
    is_owner = caller.is_admin or caller.key.user == profile.user
    return {"profile": profile.number} | ({} if is_owner else {"user": caller.key.user})


def feed_url(base_url: str, id: str, token: str) -> str:
    """The token goes in the query, which the service never logs."""
    return f"{base_url}/atom/{id}?{urlencode({'token': token})}"


def _backlog(database: Database, runtimes: RuntimeCache, caller: Caller, profile: Profile) -> list[Any]:
    """The best of the inbox that was never delivered."""
    chosen = inbox.scope(database, caller, profile.user, profile.id)
    stories = inbox.unread(database, runtimes, chosen, inbox.position(database, chosen))
    best = heapq.nlargest(10 * BACKLOG_SIZE, stories, key=lambda story: story.score)
    with database.read() as connection:
        decisions = Decisions(connection, [number for story in best for number in story.numbers])
    missed = (story for story in best if not any(decisions.delivered(profile, n) for n in story.numbers))
    return [(story.numbers[-1], story.score) for story in islice(missed, BACKLOG_SIZE)]


def create(
    database: Database,
    runtimes: RuntimeCache,
    caller: Caller,
    profile: Profile,
    base_url: str,
    *,
    name: str,
    votes: bool,
) -> NewAtomFeed:
    token, id = secrets.token_urlsafe(24), secrets.token_hex(6)
    backlog = _backlog(database, runtimes, caller, profile)
    with database.write(profile.stream) as connection:
        user = access.acting_user(connection, caller, profiles.current(connection, profile))
        if len(atom_feeds.where(connection, profile=profile.number, user=user)) >= MAX_PER_PROFILE:
            raise Conflict(
                f"A profile may have {MAX_PER_PROFILE} Atom feeds a person. Revoke one first.", field="id"
            )
        feed = AtomFeed(
            id, profile.number, user, caller.key.digest, digest(token), name, votes, time.time(), backlog
        )
        atom_feeds.add(connection, feed)
    return NewAtomFeed(**dict(_describe(feed)), url=feed_url(base_url, feed.id, token))


def every(database: Database, caller: Caller, profile: Profile) -> list[AtomFeedView]:
    with database.read() as connection:
        return [_describe(feed) for feed in atom_feeds.where(connection, **own(caller, profile))]


def revoke(database: Database, caller: Caller, profile: Profile, id: str) -> None:
    with database.write(profile.stream) as connection:
        if not atom_feeds.delete(connection, id=id, **own(caller, profile)):
            raise NotFound(f"This profile has no Atom feed {id[:100]!r}. List its feeds.", field="feed")


def of_notification(notification: Notification) -> AtomFeed:
    """A notification's vote links work as those of a feed do."""
    owner = notification.id, notification.profile, notification.user
    return AtomFeed(*owner, None, notification.secret, "", True, notification.created_at)


def proof(feed: AtomFeed, document: str) -> str:
    """An HMAC that lets a link vote on one document, so that a forwarded entry does not reveal the feed."""
    return hmac.new(feed.digest.encode(), document.encode(), "sha256").hexdigest()[:32]


def granted(connection: Connection, feeds: list[AtomFeed]) -> Grant:
    for feed in feeds:
        profile = profiles.by_number(connection, [feed.profile]).get(feed.profile)
        # An empty digest was stored under another secret key, and would sign for anyone.
        if feed.digest and profile and not profile.suspended:
            grant = Grant(feed, profile)
            if access.reaches(connection, grant.caller, profile):
                return grant
    raise NotFound(
        "This link is wrong or was revoked. Make a new one in the profile's outputs.", field="token"
    )


def to_read(connection: Connection, id: str, token: str) -> Grant:
    feeds = atom_feeds.where(connection, id=id)
    return granted(connection, [feed for feed in feeds if hmac.compare_digest(feed.digest, digest(token))])


def to_vote(connection: Connection, id: str, document: str, presented: str) -> Grant:
    feeds = atom_feeds.where(connection, id=id, votes=True)
    feeds += map(of_notification, notifications.where(connection, id=id))
    proven = [f for f in feeds if hmac.compare_digest(proof(f, document).encode(), presented.encode())]
    return granted(connection, proven)
