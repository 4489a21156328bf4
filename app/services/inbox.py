"""A reader's inbox: what passes their profiles today, and they have neither read nor labelled."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from app.domain.cursors import Cursor, Place, Selection
from app.domain.documents import Document
from app.domain.keys import Caller
from app.domain.profiles import Profile
from app.domain.queries import NO_FILTER, DocumentFilter
from app.domain.reading import Inbox, InboxCount, InboxEntry
from app.domain.streams import stream_of
from app.runtime.stream import RuntimeCache
from app.runtime.vector_cache import MAX_RANKED
from app.services import access, ranking, search
from app.services.conditions import Activity, RecentActivity
from app.services.entries import Listed, described, newest
from app.storage import documents, groups, labels, marks, profiles, streams
from app.storage.database import Database
from core.arrays import Ints, within

MAX_PROFILES = 10_000


class Scope(NamedTuple):
    """Who is reading, and which profiles."""

    user: str
    profiles: Sequence[Profile]

    def by_stream(self) -> dict[int, list[Profile]]:
        found = defaultdict(list)
        for profile in self.profiles:
            found[profile.stream].append(profile)
        return found


def scope(database: Database, caller: Caller, user: str | None, id: str | None) -> Scope:
    """One profile, or else all of a user's own and those that are shared with them, but for reviews."""
    if id is not None:
        profile = access.profile(database, caller, user, id)
        with database.read() as connection:
            return Scope(access.acting_user(connection, caller, profile), [profile])
    user, reached = caller.user(user), Selection(caller.key.stream)
    with database.read() as connection:
        return Scope(user, profiles.in_inbox(connection, reached, user, MAX_PROFILES))


class Story(NamedTuple):
    """The near copies in one group that pass a profile."""

    profile: Profile
    group: str
    numbers: list[int]
    score: float
    is_new: bool


def _ends(connection: Connection, numbers: Collection[int], until: Cursor | None) -> Cursor:
    last = streams.last_arrivals(connection)
    ends = (Place(last[stream]) for stream in numbers if stream in last)
    return Cursor(min(end, until.at(stream_of(end.arrival))) if until else end for end in ends)


def position(database: Database, chosen: Scope, until: Cursor | None = None) -> Cursor:
    """What has arrived in the streams of some profiles, or as much of it as `until` covers."""
    with database.read() as connection:
        return _ends(connection, chosen.by_stream(), until)


def _stories(
    connection: Connection, profile: Profile, scores: dict[int, float], done: Ints, visited: int
) -> Iterator[Story]:
    """A group is left out once any of its documents is read or labelled."""
    by_group = defaultdict(list)
    for number, group in groups.of_documents(connection, scores).items():
        by_group[group].append(number)
    members = groups.members(connection, profile.stream, by_group)
    copies = np.array([*members], np.int64)
    closed = {members[number] for number in copies[within(done, copies)].tolist()}
    for group, numbers in by_group.items():
        if group not in closed:
            yield Story(
                profile, group, numbers, max(map(scores.__getitem__, numbers)), max(numbers) > visited
            )


def unread(
    database: Database,
    runtimes: RuntimeCache,
    chosen: Scope,
    until: Cursor,
    wanted: DocumentFilter = NO_FILTER,
    last_visit: Cursor | None = None,
) -> Iterator[Story]:
    """Each profile's stories, so one may come several times."""
    for stream, its_profiles in chosen.by_stream().items():
        numbers = search.latest(database, stream, wanted, MAX_RANKED)
        if not len(numbers := numbers[numbers <= until.at(stream).arrival]):
            continue
        with database.read() as connection:
            read = marks.read_by(connection, chosen.user, stream)
            readers = marks.readers_of(connection, its_profiles, chosen.user)
        snapshot = runtimes[stream].models.snapshot([profile.number for profile in its_profiles])
        for profile in its_profiles:
            passing, scores = ranking.passing(database, runtimes[stream].vectors, snapshot, profile, numbers)
            visited = last_visit.at(stream).arrival if last_visit else readers[profile.number].visited
            with database.read() as connection:
                done = np.union1d(read, labels.settled_for(connection, profile.number, chosen.user))
                left = ~within(done, passing)
                by_number = dict(zip(passing[left].tolist(), scores[left].tolist(), strict=True))
                found = list(_stories(connection, profile, by_number, done, visited))
            yield from found


def _in_order(stories: Iterator[Story]) -> list[Story]:
    """The new ones first and then the best. Each comes once, under the profile that scores it highest."""
    best: dict[tuple[int, str], Story] = {}
    for story in sorted(stories, key=lambda each: (not each.is_new, -each.score, -each.numbers[-1])):
        best.setdefault((story.profile.stream, story.group), story)
    return list(best.values())


def _listed(story: Story, stored: dict[int, Document]) -> Listed | None:
    if not (copies := [stored[number] for number in story.numbers if number in stored]):
        return None
    shown = newest(copies)
    return Listed(shown, story.score, [each.id for each in copies if each is not shown])


def _last_visit(connection: Connection, chosen: Scope) -> Cursor:
    """In each stream, that of the profile which has waited longest."""
    visits = sorted(
        each.visited for each in marks.readers_of(connection, chosen.profiles, chosen.user).values()
    )
    return Cursor(map(Place, reversed(visits)))


def page(
    database: Database,
    runtimes: RuntimeCache,
    chosen: Scope,
    wanted: DocumentFilter,
    *,
    until: Cursor | None,
    last_visit: Cursor | None,
    skip: int,
    limit: int,
) -> Inbox:
    until = position(database, chosen, until)
    stories = _in_order(unread(database, runtimes, chosen, until, wanted, last_visit))
    with database.read() as connection:
        some = stories[skip : skip + limit]
        stored = documents.by_number(connection, [number for story in some for number in story.numbers])
        found = [(story, item) for story in some if (item := _listed(story, stored))]
        entries = described(connection, [(story.profile.number, item) for story, item in found], chosen.user)
        stream = cache(partial(streams.read, connection))
        items = [
            InboxEntry(
                **dict(entry),
                stream=stream(story.profile.stream).name,
                user=story.profile.user,
                profile=story.profile.id,
                new=story.is_new,
            )
            for (story, _), entry in zip(found, entries, strict=True)
        ]
        last_visit = last_visit or _last_visit(connection, chosen)
    return Inbox(
        items=items,
        cursor=str(skip + len(some)),
        more=skip + len(some) < len(stories),
        unread=len(stories),
        new=sum(story.is_new for story in stories),
        position=until.text(Selection()),
        last_visit=last_visit.text(Selection()),
    )


def counts(database: Database, runtimes: RuntimeCache, chosen: Scope) -> list[InboxCount]:
    by_profile = defaultdict(list)
    for story in unread(database, runtimes, chosen, position(database, chosen)):
        by_profile[story.profile.number].append(story.is_new)
    activity: dict[int, Activity] = {}
    with database.read() as connection:
        for stream, some in chosen.by_stream().items():
            activity |= RecentActivity(connection, streams.read(connection, stream)).of_profiles(some)
    return [
        InboxCount(
            user=profile.user,
            profile=profile.id,
            unread=len(by_profile[profile.number]),
            new=sum(by_profile[profile.number]),
            conditions=activity[profile.number].conditions,
        )
        for profile in chosen.profiles
    ]
