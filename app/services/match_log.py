"""The matches of any number of profiles after a cursor: what lists, event streams and webhooks follow."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import batched, islice
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from app.domain.cursors import Cursor, Place, Selection
from app.domain.matches import Match
from app.domain.profiles import ProfileRef
from app.domain.queries import NO_FILTER, DocumentFilter
from app.domain.streams import number_at, stream_of
from app.domain.values import Page
from app.services.entries import Listed, described
from app.storage import documents, matches, profiles, streams
from app.storage.database import Database
from app.storage.match_reader import MatchReader

_MAX_ARRIVALS_SCANNED = 4 * matches.BLOCK
_MAX_PAGES_READ = 10
"""One read merges about so many pages. Further streams wait for the next."""


class Found(NamedTuple):
    matches: list[tuple[Place, Match]]
    cursor: Cursor
    more: bool


class _Item(NamedTuple):
    place: Place
    profile: ProfileRef
    listed: Listed


def _by_stream(connection: Connection, selection: Selection) -> dict[int, dict[int, ProfileRef]]:
    found: dict[int, dict[int, ProfileRef]] = defaultdict(dict)
    for profile in profiles.refs(connection, selection):
        found[profile.stream][profile.number] = profile
    return found


def _unread(
    connection: Connection, chosen: Mapping[int, ProfileRef], after: Place, last: int
) -> Iterator[tuple[Place, int]]:
    """Each match of some profiles of one stream, with its stored score."""
    start = max(
        after.finished, min(profile.born_after for profile in chosen.values()), number_at(stream_of(last))
    )
    found = MatchReader(connection, start, last).of_profiles(chosen) if start < last else ()
    return (
        (Place(arrival, profile), score) for arrival, profile, score in found if (arrival, profile) > after
    )


def unread(connection: Connection, selection: Selection, cursor: Cursor) -> Iterator[Iterator[Place]]:
    """For each stream, its matches after a cursor."""
    last = streams.last_arrivals(connection)
    for stream, chosen in _by_stream(connection, selection).items():
        if stream in last:
            yield (place for place, _ in _unread(connection, chosen, cursor.at(stream), last[stream]))


def _items(
    connection: Connection,
    chosen: Mapping[int, ProfileRef],
    found: Iterator[tuple[Place, int]],
    size: int,
    wanted: DocumentFilter,
) -> Iterator[_Item]:
    for batch in batched(found, max(size, 100) if wanted.narrows else size):
        numbers = matches.documents_of(connection, [place.arrival for place, _ in batch])
        stored = wanted.select(documents.by_number(connection, numbers.values()))
        for place, score in batch:
            if document := stored.get(numbers.get(place.arrival, 0)):
                yield _Item(place, chosen[place.profile], Listed(document, score / matches.SCALE, []))


def read(
    database: Database, selection: Selection, cursor: Cursor, limit: int, wanted: DocumentFilter = NO_FILTER
) -> Found:
    """Each stream's matches are in order, and the streams are merged by time of arrival."""
    with database.read() as connection:
        # Read first, so that no profile is missed whose matches the cursor will pass.
        last, by_stream = streams.last_arrivals(connection), _by_stream(connection, selection)
        behind = [n for n in by_stream if n in last and cursor.at(n) < Place(last[n])]
        candidates: dict[int, list[_Item]] = {}
        for stream in behind:
            if sum(map(len, candidates.values())) < _MAX_PAGES_READ * limit:
                found = _unread(connection, by_stream[stream], cursor.at(stream), last[stream])
                candidates[stream] = list(
                    islice(_items(connection, by_stream[stream], found, limit + 1, wanted), limit + 1)
                )
        taken = list(
            islice(heapq.merge(*candidates.values(), key=lambda item: item.listed.document.arrived_at), limit)
        )
        entries = described(connection, [(item.profile.number, item.listed) for item in taken])
        names = streams.by_number(connection, {item.profile.stream for item in taken})
    found_matches = []
    for (place, profile, _), entry in zip(taken, entries, strict=True):
        # One profile has at most one match an arrival, so its cursor is the arrival alone.
        cursor = cursor.moved([Place(place.arrival) if selection.profile else place])
        if profile.stream in names:
            about = {"stream": names[profile.stream].name, "user": profile.user, "profile": profile.id}
            found_matches.append((place, Match(**dict(entry), **about, cursor=cursor.text(selection))))
    counts = Counter(item.profile.stream for item in taken)
    done = [stream for stream, items in candidates.items() if counts[stream] == len(items)]
    return Found(found_matches, cursor.moved(Place(last[stream]) for stream in done), len(done) < len(behind))


def page(
    database: Database, selection: Selection, after: str | None, limit: int, wanted: DocumentFilter
) -> Page[Match]:
    found, cursor, more = read(database, selection, Cursor.parse(after or "0", selection), limit, wanted)
    return Page(items=[match for _, match in found], cursor=cursor.text(selection), more=more)


def _streams_of(connection: Connection, selection: Selection, every: Collection[int]) -> Collection[int]:
    if selection.stream is None and selection.user is None:
        return every
    found = (
        [selection.stream]
        if selection.stream is not None
        else profiles.streams_of(connection, selection.user or "")
    )
    return [stream for stream in found if stream in every]


def starting_at(connection: Connection, selection: Selection, after: str | None) -> Cursor:
    """A given cursor, held within what has arrived, or else the present."""
    last, given = streams.last_arrivals(connection), Cursor.parse(after, selection) if after else None
    ends = (Place(last[stream]) for stream in _streams_of(connection, selection, last))
    return Cursor(min(end, given.at(stream_of(end.arrival))) if given else end for end in ends)


def _matched(connection: Connection, after: int, last: int) -> list[ProfileRef] | None:
    """The profiles that have a match in a run of arrivals, or None if that would take a long read."""
    if last - after > _MAX_ARRIVALS_SCANNED:
        return None
    numbers = np.unique(matches.by_arrival(connection, after + 1, last)[1]["profile"])
    return profiles.refs_by_number(connection, numbers.tolist())


def poll[Reader](
    connection: Connection, readers: Mapping[Reader, tuple[Selection, Cursor]]
) -> dict[Reader, tuple[Cursor, bool]]:
    """For each reader that is behind, the cursor of the present and whether any match may lie before it.

    Each stream is read once, however many readers it has.
    """
    last = streams.last_arrivals(connection) if readers else {}
    streams_of = cache(lambda selection: _streams_of(connection, selection, last))
    behind = {
        key: [n for n in streams_of(selection) if cursor.at(n) < Place(last[n])]
        for key, (selection, cursor) in readers.items()
    }
    earliest: dict[int, int] = {}
    for key, numbers in behind.items():
        for stream in numbers:
            earliest[stream] = min(earliest.get(stream, last[stream]), readers[key][1].at(stream).finished)
    matched = {stream: _matched(connection, after, last[stream]) for stream, after in earliest.items()}

    def may_have_matched(selection: Selection, stream: int) -> bool:
        return (found := matched[stream]) is None or any(map(selection.covers, found))

    return {
        key: (
            cursor.moved(Place(last[n]) for n in behind[key]),
            any(may_have_matched(selection, n) for n in behind[key]),
        )
        for key, (selection, cursor) in readers.items()
        if behind[key]
    }
