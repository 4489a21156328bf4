"""Which profiles need attention."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from app.domain.choices import Condition
from app.domain.profiles import Profile
from app.storage import labels, matches
from app.storage.match_reader import MatchReader
from core.track_record import is_declining

RECENT_BLOCKS = 4
"""With the open block, the latest 8,000 to 10,000 arrivals."""
MIN_SEEN = 100
FLOOD = 0.3
"""A filter that passes more than this share of a stream saves its reader little."""


class Standing(NamedTuple):
    recently_delivered: int
    conditions: list[Condition]


def of_profiles(
    connection: Connection, reader: MatchReader, listed: Sequence[Profile]
) -> dict[int, Standing]:
    numbers, last = [profile.number for profile in listed], reader.last
    first_block = max(0, last // matches.BLOCK - RECENT_BLOCKS)
    delivered = reader.counts(numbers, first_block * matches.BLOCK)
    votes = labels.on_decisions(connection, numbers, delivered=True)
    found = {}
    for profile in listed:
        seen = last - max(profile.born_after, first_block * matches.BLOCK)
        holds: dict[Condition, bool] = {
            "silent": seen >= MIN_SEEN and not delivered[profile.number],
            "flooding": seen >= MIN_SEEN and delivered[profile.number] > FLOOD * seen,
            "declining": is_declining([relevant for relevant, _ in votes[profile.number]]),
        }
        found[profile.number] = Standing(
            delivered[profile.number], [name for name, true in holds.items() if true]
        )
    return found
