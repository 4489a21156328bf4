"""Lists of profiles, each with its labels and its recent activity."""

from functools import cache, partial

from sqlalchemy import Connection

from app.domain.choices import Condition
from app.domain.cursors import Selection
from app.domain.keys import Caller, another_user
from app.domain.profiles import ListedProfile, Profile
from app.domain.values import Page
from app.services.conditions import Activity, RecentActivity
from app.services.profiles import view_fields
from app.storage import labels, profile_members, profiles, streams, text_sizes
from app.storage.database import Database

MAX_PAGE_BYTES = 64 * 2**20
"""Of settings. It is above the default quota, but an admin's list or a user over the quota may reach it."""


def _visible(
    connection: Connection, caller: Caller, selection: Selection, after: int, limit: int, shared: bool
) -> list[Profile]:
    read = partial(profiles.page, max_bytes=MAX_PAGE_BYTES)
    if shared:
        return read(
            connection, selection._replace(user=None), after, limit, member=selection.user, shared=True
        )
    if caller.is_admin or selection.user == caller.key.user:
        return read(connection, selection, after, limit)
    if not profiles.page(connection, selection, 0, 1, member=caller.key.user):
        raise another_user()
    return read(connection, selection, after, limit, member=caller.key.user)


def page(
    database: Database,
    caller: Caller,
    selection: Selection,
    after: int,
    limit: int,
    condition: Condition | None,
    *,
    shared: bool,
) -> Page[ListedProfile]:
    """With `shared`, also the profiles of which the selection's user is a member."""
    if shared:
        caller.user(selection.user)
    chosen: list[tuple[Profile, Activity]] = []
    is_full = False
    with database.read() as connection:
        stream_of, scanned = cache(partial(streams.read, connection)), after
        activity_of = cache(lambda stream: RecentActivity(connection, stream_of(stream)))
        while (
            len(chosen) <= limit
            and not is_full
            and (
                batch := _visible(
                    connection, caller, selection, scanned, 2000 if condition else limit + 1, shared
                )
            )
        ):
            found: dict[int, Activity] = {}
            for stream in {profile.stream for profile in batch}:
                found |= activity_of(stream).of_profiles([each for each in batch if each.stream == stream])
            chosen += [
                (p, found[p.number]) for p in batch if condition in (None, *found[p.number].conditions)
            ]
            scanned = batch[-1].number
            is_full = text_sizes.of_settings(connection, [p.number for p, _ in chosen]) >= MAX_PAGE_BYTES
        numbers = [profile.number for profile, _ in chosen[:limit]]
        counts, members = labels.counts(connection, numbers), profile_members.of_profiles(connection, numbers)
        viewer = (selection.user if caller.is_admin else None) or caller.key.user
        items = [
            ListedProfile(
                **view_fields(
                    connection, profile, stream_of(profile.stream), members[profile.number], viewer
                ),
                **activity._asdict(),
                labels=counts[profile.number]._asdict(),
            )
            for profile, activity in chosen[:limit]
        ]
    return Page(items=items, cursor=str(numbers[-1] if items else after), more=is_full or len(chosen) > limit)
