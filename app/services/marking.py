"""Marking documents as read or saved, and noting visits. Only opening one can teach a profile."""

import time
from datetime import datetime

from sqlalchemy import Connection

from app.domain.cursors import Cursor
from app.domain.errors import Invalid
from app.domain.keys import Caller
from app.domain.labels import Feedback
from app.domain.profiles import Profile
from app.domain.queries import DocumentFilter
from app.domain.reading import OPENING_WEIGHT, Dismissed, Mark, Marked, Marks, ReaderEntry, ReaderSettings
from app.domain.streams import stream_of
from app.domain.values import Page, moment
from app.runtime.stream import RuntimeCache
from app.services import access, feedback, inbox
from app.services.entries import Listed, described
from app.services.inbox import Scope
from app.storage import documents, labels, marks, profiles, streams
from app.storage.database import Database


def _changed(mark: Mark, given: Marks, profile: Profile | None, now: float) -> Mark:
    if (read := given.opened or given.read) or given.read is False:
        mark = mark._replace(read_at=(mark.read_at or now) if read else None)
    if given.saved:
        return mark._replace(
            saved_at=mark.saved_at or now, profile=profile.number if profile else mark.profile
        )
    return mark if given.saved is None else mark._replace(saved_at=None, profile=None)


def _to_label(connection: Connection, profile: Profile, user: str, ids: dict[int, str]) -> list[str]:
    if not marks.readers_of(connection, [profile], user)[profile.number].opening_teaches:
        return []
    given = labels.of_pairs(connection, [profile.number], ids)
    return [id for number, id in ids.items() if not given[profile.number, number]]


def mark(database: Database, caller: Caller, user: str | None, given: Marks) -> Marked:
    stream, profile = access.stream_and_profile(database, caller, user, given.stream, given.profile)
    if given.opened and not profile:
        raise Invalid("profile: say from which profile the documents were opened.", field="profile")
    with database.write(stream) as connection:
        profile = profile and profiles.current(connection, profile)
        reader = access.acting_user(connection, caller, profile) if profile else caller.user(user)
        found = documents.numbers_of(connection, stream, given.documents)
        stored = marks.of_documents(connection, reader, [n for some in found.values() for n, _ in some])
        # A retired document can be marked only by someone who has saved it.
        ids = {
            n: id for id, some in found.items() for n, retired in some if not retired or stored[n].saved_at
        }
        marks.save(connection, [_changed(stored[number], given, profile, time.time()) for number in ids])
        taught = _to_label(connection, profile, reader, ids) if profile and given.opened else []
    if profile and taught:
        weak = [
            Feedback(profile=profile.id, document=id, relevant=True, weight=OPENING_WEIGHT) for id in taught
        ]
        feedback.give(database, caller, profile.user, weak)
    return Marked(documents=len(set(ids.values())), labelled=taught)


def dismiss(
    database: Database, runtimes: RuntimeCache, chosen: Scope, wanted: DocumentFilter, until: Cursor | None
) -> Dismissed:
    """Mark as read all that an inbox holds."""
    now = moment(time.time())
    stories = list(inbox.unread(database, runtimes, chosen, inbox.position(database, chosen, until), wanted))
    numbers = {number for story in stories for number in story.numbers}
    with database.write(*chosen.by_stream()) as connection:
        stored = marks.of_documents(connection, chosen.user, documents.ids_of(connection, numbers))
        marks.save(connection, [each._replace(read_at=now.timestamp()) for each in stored.values()])
    return Dismissed(documents=len({(story.profile.stream, story.group) for story in stories}), read_at=now)


def undo_dismissal(database: Database, chosen: Scope, read_at: datetime) -> None:
    with database.write(*chosen.by_stream()) as connection:
        for stream in chosen.by_stream():
            marks.unread_again(connection, chosen.user, stream, read_at.timestamp())


def visit(database: Database, chosen: Scope, until: Cursor | None) -> None:
    until = inbox.position(database, chosen, until)
    with database.write(*chosen.by_stream()) as connection:
        found = profiles.refs_by_number(connection, [profile.number for profile in chosen.profiles])
        current = {profile.number: profile for profile in found}
        readers = marks.readers_of(connection, current.values(), chosen.user).values()
        moved = [each._replace(visited=until.at(current[each.profile].stream).arrival) for each in readers]
        marks.save_readers(connection, [new for new, old in zip(moved, readers, strict=True) if new > old])


def settings(database: Database, chosen: Scope) -> ReaderSettings:
    with database.read() as connection:
        (reader,) = marks.readers_of(connection, chosen.profiles, chosen.user).values()
    return ReaderSettings(opening_teaches=reader.opening_teaches)


def configure(database: Database, chosen: Scope, wanted: ReaderSettings) -> ReaderSettings:
    (profile,) = chosen.profiles
    with database.write(profile.stream) as connection:
        (reader,) = marks.readers_of(
            connection, [profiles.current(connection, profile)], chosen.user
        ).values()
        marks.save_readers(connection, [reader._replace(opening_teaches=wanted.opening_teaches)])
    return wanted


def saved(database: Database, caller: Caller, chosen: Scope, skip: int, limit: int) -> Page[ReaderEntry]:
    """The latest first, of those in streams that the reader still reaches."""
    own = {profile.number: profile for profile in chosen.profiles}
    with database.read() as connection:
        readable = streams.readable_by(connection, chosen.user)
        reached = {each.number for each in readable if caller.key.stream in (None, each.number)}
        reached |= chosen.by_stream().keys()
        every = [
            each for each in marks.saved_by(connection, chosen.user) if stream_of(each.document) in reached
        ]
        some, names = every[skip : skip + limit], streams.by_number(connection, reached)
        stored = documents.by_number(connection, [each.document for each in some])
        found = [
            (own.get(each.profile or 0), stored[each.document]) for each in some if each.document in stored
        ]
        listed = [(profile.number if profile else 0, Listed(document, 0, [])) for profile, document in found]
        items = [
            ReaderEntry(
                **dict(entry),
                stream=names[document.stream].name,
                user=profile and profile.user,
                profile=profile and profile.id,
            )
            for (profile, document), entry in zip(
                found, described(connection, listed, chosen.user), strict=True
            )
        ]
    return Page(items=items, cursor=str(skip + len(some)), more=skip + len(some) < len(every))
