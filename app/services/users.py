"""Listing users, and deleting all that is one user's."""

from collections import Counter, defaultdict
from contextlib import suppress

from sqlalchemy import Connection

from app.domain.cursors import Selection
from app.domain.errors import NotFound
from app.domain.keys import Caller, UserView
from app.services import feedback
from app.services import streams as stream_service
from app.storage import atom_feeds, imports, keys, labels, marks, profile_members, profiles, reviews, streams
from app.storage.database import Database
from app.storage.webhooks import notifications, webhooks


def every(database: Database) -> list[UserView]:
    with database.read() as connection:
        key_counts = Counter(key.user for key in keys.every(connection))
        profile_counts = profiles.counts_by_user(connection)
        owned = defaultdict(list)
        for stream in streams.every(connection):
            owned[stream.owner].append(stream.size)
    return [
        UserView(
            user=user,
            keys=key_counts[user],
            profiles=profile_counts.get(user, 0),
            streams=len(owned[user]),
            bytes=sum(owned[user]),
        )
        for user in sorted({*key_counts, *profile_counts, *filter(None, owned)})
    ]


def _leave(connection: Connection, stream: int, user: str) -> None:
    """Delete a user's profiles in a stream, their labels on other profiles, imports and membership."""
    imports.delete_of_user(connection, stream, user)
    profiles.delete(connection, stream, profiles.numbers(connection, Selection(stream, user)))
    labelled = profiles.by_number(connection, labels.profiles_labelled_by(connection, user)).values()
    shared = {profile.number: profile for profile in labelled if profile.stream == stream}
    labels.delete_given_by(connection, shared, user)
    for profile in shared.values():
        feedback.decide_again(connection, profile)
    profiles.change(connection, stream, shared)
    members = streams.members(connection, [stream])[stream]
    members.pop(user, None)
    streams.set_members(connection, stream, members)


def delete(database: Database, caller: Caller, user: str) -> None:
    """Their admin and ingest-only keys stay. If this is cut short, asking again finishes it."""
    caller.require_unconfined()
    with database.write() as connection:
        own_keys = [
            key.id
            for key in keys.of_user(connection, user)
            if "user" in key.roles and "admin" not in key.roles
        ]
        readable = [stream for stream in streams.readable_by(connection, user) if stream.owner]
        labelled = profiles.by_number(connection, labels.profiles_labelled_by(connection, user)).values()
        used = profiles.streams_of(connection, user) | {profile.stream for profile in labelled}
        used |= imports.streams_of(connection, user)
        hooks = webhooks.where(connection, user=user)
        removed = profile_members.remove(connection, user) + marks.forget_user(connection, user)
        if not (removed or own_keys or readable or used or hooks):
            raise NotFound(f"No key, profile or stream belongs to {user!r}. Check the name.", field="user")
        keys.delete(connection, own_keys)
        atom_feeds.delete(connection, user=user)
        webhooks.delete(connection, user=user)
        notifications.delete(connection, user=user)
        reviews.delete_maybes(connection, user=user)
    owned = {stream.number for stream in readable if stream.owner == user}
    for number in owned:
        stream_service.remove(database, number)
    for number in used.union(stream.number for stream in readable) - owned:
        with suppress(NotFound), database.write(number) as connection:
            _leave(connection, number, user)
