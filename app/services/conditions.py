"""Which profiles need attention."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from app.domain.choices import Condition
from app.domain.profiles import Profile
from app.domain.streams import Stream
from app.storage import documents, labels, matches
from app.storage.match_reader import MatchReader
from core.track_record import is_declining

RECENT_BLOCKS = 4
"""With the open block, the latest 8,000 to 10,000 arrivals."""
MIN_SEEN = 100
FLOODING_SHARE = 0.3
"""A filter that passes more than this share of a stream saves its reader little."""


class Activity(NamedTuple):
    recently_delivered: int
    conditions: list[Condition]


class RecentActivity:
    """What profiles have delivered of a stream's latest arrivals that are still stored."""

    def __init__(self, connection: Connection, stream: Stream) -> None:
        start = (stream.last_arrival // matches.BLOCK - RECENT_BLOCKS) * matches.BLOCK
        self._connection = connection
        self._after = max(start, documents.oldest_number(connection, stream) - 1)
        self._reader = MatchReader(connection, self._after, stream.last_arrival)

    def of_profiles(self, listed: Sequence[Profile]) -> dict[int, Activity]:
        numbers = [profile.number for profile in listed]
        delivered = self._reader.counts(numbers)
        judged = labels.on_decisions(self._connection, numbers, delivered=True)
        found = {}
        for profile in listed:
            seen, count = self._reader.last - max(profile.born_after, self._after), delivered[profile.number]
            holds: dict[Condition, bool] = {
                "silent": seen >= MIN_SEEN and not count,
                "flooding": seen >= MIN_SEEN and count > FLOODING_SHARE * seen,
                "declining": is_declining([relevant for relevant, _ in judged[profile.number]]),
            }
            named = [name for name, true in holds.items() if true and not profile.reviewers]
            found[profile.number] = Activity(count, named)
        return found
