"""Whose matches a list, an event stream or a webhook carries, and how far it has got."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from app.domain.profiles import Profile, ProfileRef
from app.domain.streams import DEFAULT_STREAM, number_at, position_of, stream_of

CURSOR_PATTERN = r"^([0-9]{0,15}|[0-9]{1,8}(-[0-9]{1,11}){1,2}(\.[0-9]{1,8}(-[0-9]{1,11}){1,2})*)$"
_EVERY_PROFILE = 2**32


class Selection(NamedTuple):
    """Some profiles. A field that is None does not narrow them, and one profile comes with its stream."""

    stream: int | None = None
    user: str | None = None
    profile: int | None = None

    @classmethod
    def of(cls, profile: Profile) -> Self:
        return cls(profile.stream, profile.user, profile.number)

    def covers(self, profile: ProfileRef) -> bool:
        given = profile.stream, profile.user, profile.number
        return all(wanted in (None, found) for wanted, found in zip(self, given, strict=True))


class Place(NamedTuple):
    """A match. A stream's matches are in order of arrival, and then of profile."""

    arrival: int
    profile: int = _EVERY_PROFILE

    @property
    def finished(self) -> int:
        """The last arrival none of whose matches comes after this one."""
        return self.arrival - (self.profile != _EVERY_PROFILE)


class Cursor:
    """The last match that is done with, in each stream. Streams commit independently, so they share no order.

    >>> Cursor.parse("0-12.3-7-41", Selection()).at(3).profile
    41
    """

    def __init__(self, places: Iterable[Place] = ()) -> None:
        self._places = {stream_of(place.arrival): place for place in places}

    @classmethod
    def parse(cls, text: str, selection: Selection) -> Cursor:
        """A bare number is a position in the selection's stream."""
        if "-" not in text:
            return cls([Place(number_at(selection.stream or DEFAULT_STREAM, int(text or 0)))])
        parts = (map(int, part.split("-")) for part in text.split("."))
        return cls(Place(number_at(stream, position), *profile) for stream, position, *profile in parts)

    def text(self, selection: Selection) -> str:
        if selection.profile:
            return str(position_of(self.at(selection.stream or DEFAULT_STREAM).arrival))
        parts = (
            f"{stream}-{position_of(arrival)}" + f"-{profile}" * (profile != _EVERY_PROFILE)
            for stream, (arrival, profile) in sorted(self._places.items())
            if position_of(arrival)
        )
        return ".".join(parts) or "0"

    def at(self, stream: int) -> Place:
        return self._places.get(stream) or Place(number_at(stream))

    def moved(self, places: Iterable[Place]) -> Cursor:
        return Cursor([*self._places.values(), *places])
