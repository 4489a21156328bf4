"""A profile's matches, as they were decided on arrival."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched, islice

from sqlalchemy import Connection

from app.domain.keys import Caller
from app.domain.matches import Entry
from app.domain.profiles import Profile
from app.domain.queries import NO_FILTER, DocumentFilter
from app.domain.streams import number_at, position_of
from app.domain.values import Page
from app.services import access
from app.services.entries import Listed, described, group_of, newest
from app.storage import documents, groups, matches, streams
from app.storage.database import Database
from app.storage.match_reader import MatchReader


def _delivered_copies(
    connection: Connection, profile: Profile, group_ids: set[str], wanted: DocumentFilter
) -> dict[str, list[str]]:
    """The ids in each group of near copies that reached the profile and pass, in order of delivery."""
    members = groups.members(connection, profile.stream, group_ids)
    arrivals = matches.arrivals_of(connection, members)
    matched = MatchReader(connection, profile.born_after).among(profile.number, arrivals)
    numbers, delivered = [arrivals[arrival] for arrival in sorted(matched)], defaultdict(list)
    if wanted.narrows:
        ids = {
            number: each.id
            for number, each in wanted.select(documents.by_number(connection, numbers)).items()
        }
    else:
        ids = documents.ids_of(connection, numbers)
    for number in filter(ids.__contains__, numbers):
        delivered[members[number]].append(ids[number])
    return delivered


def listed(
    connection: Connection,
    profile: Profile,
    found: Iterator[list[int]],
    batch_size: int,
    group: bool,
    wanted: DocumentFilter,
) -> Iterator[tuple[int, Listed]]:
    """Each match's arrival and document. A group stands where its first delivery does, whatever the page."""
    copies: dict[str, list[str]] = {}
    for batch in batched(found, max(batch_size, 100) if group or wanted.narrows else batch_size):
        numbers = matches.documents_of(connection, [arrival for arrival, _, _ in batch])
        stored = wanted.select(documents.by_number(connection, numbers.values()))
        if group:
            copies |= _delivered_copies(
                connection, profile, set(map(group_of, stored.values())) - set(copies), wanted
            )
        for arrival, _, score in batch:
            if document := stored.get(numbers.get(arrival, 0)):
                ids = copies.get(group_of(document)) or [document.id]
                if ids[0] == document.id:
                    yield arrival, Listed(document, score / matches.SCALE, ids[1:])


def with_newest_shown(connection: Connection, stream: int, items: Sequence[Listed]) -> list[Listed]:
    """Each group under its newest document, and not its first."""
    stored = documents.by_id(connection, stream, [id for item in items for id in item.copies])

    def under_newest(item: Listed) -> Listed:
        shown = newest([item.document, *(stored[id] for id in item.copies if id in stored)])
        return Listed(shown, item.score, [id for id in [item.document.id, *item.copies] if id != shown.id])

    return list(map(under_newest, items))


def page(
    database: Database,
    profile: Profile,
    after: int | None,
    limit: int,
    *,
    newest_first: bool = False,
    group: bool = False,
    shows_newest: bool = False,
    wanted: DocumentFilter = NO_FILTER,
    caller: Caller | None = None,
) -> Page[Entry]:
    """`after` and the cursor are positions in the profile's stream."""
    start = None if after is None else number_at(profile.stream, after)
    with database.read() as connection:
        reader = access.acting_user(connection, caller, profile) if caller else None
        first, last = profile.born_after + 1, streams.read(connection, profile.stream).last_arrival
        if start is not None:
            first, last = (first, min(last, start - 1)) if newest_first else (max(first, start + 1), last)
        found = MatchReader(connection, first - 1, max(last, first - 1)).of_profiles(
            [profile.number], newest_first=newest_first
        )
        taken = list(islice(listed(connection, profile, found, limit + 1, group, wanted), limit + 1))
        items = [item for _, item in taken[:limit]]
        shown = with_newest_shown(connection, profile.stream, items) if shows_newest else items
        entries = described(connection, [(profile.number, item) for item in shown], reader)
    more = len(taken) > limit
    cursor = taken[limit - 1][0] if more else first if newest_first else max(last, start or 0)
    return Page(items=entries, cursor=str(position_of(cursor)), more=more)
