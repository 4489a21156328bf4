"""A user's quota of text in profiles, and the one, as large, of their notes.

Each guard goes around the writes of a transaction, and undoes it only if they added text. So a user who is
over the quota can still shrink and delete. With `megabytes` None there is no quota.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection

from app.domain.errors import Conflict
from app.storage import text_sizes


@contextmanager
def _guard(size: Callable[[], int], megabytes: float | None, message: str, field: str) -> Iterator[None]:
    before = size() if megabytes else 0
    yield
    if megabytes and size() > max(before, megabytes * 2**20):
        raise Conflict(message.format(megabytes), field=field)


def on_profiles(connection: Connection, user: str, megabytes: float | None) -> AbstractContextManager[None]:
    message = (
        "A user's profiles may hold {:,g} MB of descriptions, examples and rules. "
        "Shorten some, delete a profile, or ask an admin."
    )
    return _guard(lambda: text_sizes.of_profiles(connection, user), megabytes, message, "body")


def on_notes(connection: Connection, user: str, megabytes: float | None) -> AbstractContextManager[None]:
    message = "A user's labels may hold {:,g} MB of notes and reasons. Remove some, or ask an admin."
    return _guard(lambda: text_sizes.of_notes(connection, user), megabytes, message, "note")
