"""The one row of counters that tells every process what has changed."""

from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.choices import EncoderMode
from app.storage.prepared import Prepared
from app.storage.tables import installation


class Installation(NamedTuple):
    id: int
    last_arrival: int
    documents: int
    last_number: int
    """The last number given to a profile, space or job."""
    revision: int
    """Rises with every change to a profile or its labels."""
    profiles_deleted: int
    space: int
    space_arrival: int
    """The last arrival that the space and its checkpoint take in; 0 if it has no checkpoint."""
    checks: int
    indexing: dict[str, Any] | None
    """The Random Indexing settings that the next space is to have."""
    per_day: float
    """The stream's rate, as the space has it."""
    encoder_mode: EncoderMode
    encoder_model: str
    encoder_ready_at: int | None
    """The arrival at which a job had caught up with the embeddings. Only then may a space use the encoder."""
    space_encoder: str | None
    """The model whose embeddings the published space uses."""


_SELECT = Prepared(sa.select(installation))
_UPDATE = Prepared(sa.update(installation))


def read(connection: Connection) -> Installation:
    return Installation(*_SELECT(connection)[0])


def change(connection: Connection, **values: Any) -> None:
    _UPDATE(connection, **values)


@cache
def _advance(counter: str) -> Prepared:
    column = installation.c[counter]
    return Prepared(sa.update(installation).values({column: column + sa.bindparam("by")}).returning(column))


def advance(connection: Connection, counter: str, by: int = 1) -> int:
    """Add to a counter, and give its new value."""
    value: int = _advance(counter)(connection, by=by)[0][0]
    return value


def touch(connection: Connection) -> None:
    """Make a write that changes nothing of use, to learn whether the database takes any."""
    advance(connection, "checks")
