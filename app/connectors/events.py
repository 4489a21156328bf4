"""Matches as server-sent events. One watcher reads the database for all listeners."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from anyio import CapacityLimiter, move_on_after, to_thread
from fastapi.sse import format_sse_event
from sqlalchemy import Connection

from app.domain.cursors import Cursor, Selection
from app.domain.errors import Busy, Unavailable
from app.domain.keys import Caller
from app.domain.plurals import counted
from app.services import access, match_log
from app.settings import Settings
from app.storage import changes, keys, profiles, streams
from app.storage.database import Database

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
KEEP_ALIVE_SECONDS = 15
RECONNECT_MILLISECONDS = 2000
_MATCHES_PER_READ = 50


@dataclass(eq=False)
class Listener:
    """One open event stream."""

    caller: Caller
    selection: Selection
    cursor: Cursor
    watched: Cursor
    """How far the watcher has checked for its matches."""
    woken: asyncio.Event = field(default_factory=asyncio.Event)


def listener_for(database: Database, caller: Caller, selection: Selection, after: str | None) -> Listener:
    """One that starts after a cursor, or else from now."""
    with database.read() as connection:
        now = match_log.starting_at(connection, selection, None)
        return Listener(
            caller, selection, match_log.starting_at(connection, selection, after) if after else now, now
        )


def _revoked(connection: Connection, listeners: Collection[Listener]) -> set[Listener]:
    """Those whose key was revoked, or who may no longer read their profile or their stream."""
    valid = keys.by_digest(connection, {each.caller.key.digest for each in listeners})
    found = {
        ref.number: ref
        for ref in profiles.refs_by_number(connection, {each.selection.profile or 0 for each in listeners})
    }
    private = streams.by_number(
        connection, {each.selection.stream for each in listeners if each.selection.stream}
    )

    def may_listen(caller: Caller, selection: Selection) -> bool:
        if selection.profile:
            return selection.profile in found and access.reaches(connection, caller, found[selection.profile])
        if selection.stream:
            return selection.stream in private and bool(
                access.role_in(connection, caller, private[selection.stream])
            )
        return True

    return {
        each
        for each in listeners
        if each.caller.key.digest not in valid or not may_listen(each.caller, each.selection)
    }


class EventHub:
    """A process's open event streams."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._listeners: set[Listener] = set()
        self._watcher: asyncio.Task[None] | None = None
        # Listeners that wake together must leave threads and connections for requests.
        self._readers = CapacityLimiter(2)
        self._closing = False

    def close(self) -> None:
        """End all streams soon. Safe to call from a signal handler."""
        self._closing = True

    @contextmanager
    def registered(self, listener: Listener) -> Iterator[None]:
        limit, user_limit = self._settings.event_streams, self._settings.user_event_streams
        if len(self._listeners) >= limit:
            raise Busy(f"The service is at its limit of {counted(limit, 'event stream')}. Try again shortly.")
        own = sum(other.caller.key.user == listener.caller.key.user for other in self._listeners)
        if own >= user_limit and not listener.caller.is_admin:
            raise Busy(f"A user may have {counted(user_limit, 'event stream')} open. Close one.")
        self._listeners.add(listener)
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            self._listeners.remove(listener)

    async def events(self, listener: Listener) -> AsyncIterator[bytes]:
        # With an id from the start, a client that is cut off before its first match misses nothing.
        yield format_sse_event(id=listener.cursor.text(listener.selection), retry=RECONNECT_MILLISECONDS)
        while not self._closing:
            listener.woken.clear()
            read = await to_thread.run_sync(self._read, listener, limiter=self._readers)
            if read is None:
                return
            chunk, more = read
            if chunk:
                yield chunk
            while not (more or listener.woken.is_set()):
                with move_on_after(KEEP_ALIVE_SECONDS) as waiting:
                    await listener.woken.wait()
                if waiting.cancelled_caught:
                    yield format_sse_event(comment="keep-alive")

    def _read(self, listener: Listener) -> tuple[bytes, bool] | None:
        """The next events and whether more follow, or None if the stream is to end."""
        try:
            found, cursor, more = match_log.read(
                self._database, listener.selection, listener.cursor, _MATCHES_PER_READ
            )
            # Checked second, so that nothing that arrived after a revocation is sent.
            with self._database.read() as connection:
                if _revoked(connection, [listener]):
                    return None
        except Unavailable:
            return None
        listener.cursor = cursor
        events = (
            format_sse_event(event="match", id=m.cursor, data_str=m.model_dump_json()) for _, m in found
        )
        return b"".join(events), more

    async def _watch(self) -> None:
        changed = threading.Event()
        with changes.watching(self._database, changed):
            while self._listeners:
                if changed.is_set() or self._closing:
                    changed.clear()
                    await self._wake()
                await asyncio.sleep(POLL_SECONDS)

    async def _wake(self) -> None:
        to_wake = listeners = set(self._listeners)
        try:
            if not self._closing:
                to_wake = await asyncio.to_thread(self._listeners_to_wake, listeners)
        except Unavailable:
            log.debug("The database is unavailable")
        except Exception:
            log.exception("Could not watch for matches")
        for listener in to_wake:
            listener.woken.set()

    def _listeners_to_wake(self, listeners: set[Listener]) -> set[Listener]:
        with self._database.read() as connection:
            behind = match_log.poll(connection, {each: (each.selection, each.watched) for each in listeners})
            revoked = _revoked(connection, listeners)
        for listener, (now, _) in behind.items():
            listener.watched = now
        return revoked | {listener for listener, (_, has_matches) in behind.items() if has_matches}
