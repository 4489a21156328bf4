"""A stream's profiles in memory, brought up to date by reading only what has changed."""

from typing import NamedTuple

from sqlalchemy import Connection

from app.domain.cursors import Selection
from app.domain.profiles import Profile
from app.domain.streams import Stream
from app.runtime.profile_index import ProfileIndex
from app.storage import profiles
from core.rules import Rules


class Changes(NamedTuple):
    """Profile numbers."""

    revised: set[int]
    removed: set[int]


class ProfileCache:
    """The profiles that are not suspended. Use it from one thread at a time."""

    def __init__(self) -> None:
        self.by_number: dict[int, Profile] = {}
        self._rules: dict[int, Rules] = {}
        """Kept apart, so that a new index compiles only the rules that have changed."""
        self._index: ProfileIndex | None = None
        self._revision = self._deleted = 0

    def is_behind(self, state: Stream) -> bool:
        return (self._revision, self._deleted) != (state.revision, state.profiles_deleted)

    def index(self) -> ProfileIndex:
        self._index = self._index or ProfileIndex(self.by_number.values(), self._rules)
        return self._index

    def sync(self, connection: Connection, state: Stream) -> Changes:
        """Nothing changes before both reads have succeeded, so the caller misses no change."""
        changed, kept = [], self.by_number.keys()
        if state.revision != self._revision:
            changed = profiles.changed_since(connection, state.number, self._revision)
        gone = {profile.number for profile in changed if profile.suspended}
        if state.profiles_deleted != self._deleted:
            named = kept | {profile.number for profile in changed}
            gone |= named.difference(profiles.numbers(connection, Selection(state.number)))
        changes = Changes(set(), kept & gone)
        for number in changes.removed:
            del self.by_number[number], self._rules[number]
            self._index = None
        for profile in changed:
            if profile.number not in gone and self._update(profile):
                changes.revised.add(profile.number)
        self._revision, self._deleted = state.revision, state.profiles_deleted
        return changes

    def _update(self, profile: Profile) -> bool:
        """True if the revision is new."""
        known = self.by_number.get(profile.number)
        if known is None or (known.id, known.settings["rules"]) != (profile.id, profile.settings["rules"]):
            self._rules[profile.number], self._index = profile.rules, None
        self.by_number[profile.number] = profile
        return known is None or known.revision != profile.revision
