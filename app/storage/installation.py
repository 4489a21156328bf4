"""The one row of what all streams share."""

from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.choices import EncoderMode
from app.storage.prepared import Prepared
from app.storage.tables import installation

SEQUENCE = "numbers"


class Installation(NamedTuple):
    indexing: dict[str, Any] | None
    """The Random Indexing settings that the next spaces are to have."""
    encoder_mode: EncoderMode
    encoder_model: str


_NEXT = Prepared(
    sa.update(installation)
    .values(last_number=installation.c.last_number + 1)
    .returning(installation.c.last_number)
)


def read(connection: Connection) -> Installation:
    return Installation(*connection.execute(sa.select(*installation.c[Installation._fields])).one())


def save(connection: Connection, settings: Installation) -> None:
    connection.execute(sa.update(installation), settings._asdict())


def next_number(connection: Connection) -> int:
    """For a profile or a job. On Postgres, the lock on one row would make all streams wait."""
    if connection.dialect.name == "sqlite":
        return int(_NEXT(connection)[0][0])
    return int(connection.execute(sa.select(sa.func.nextval(SEQUENCE))).scalar_one())


def user_jobs(connection: Connection) -> int:
    return int(connection.execute(sa.select(installation.c.user_jobs)).scalar_one())


def save_user_jobs(connection: Connection, limit: int) -> None:
    connection.execute(sa.update(installation).values(user_jobs=limit))


def last_night(connection: Connection) -> int:
    """The day, counted from 1970, whose nightly task a worker last finished."""
    return int(connection.execute(sa.select(installation.c.last_night)).scalar_one())


def replace_night(connection: Connection, old: int, new: int) -> None:
    """Does nothing if another worker was first."""
    connection.execute(sa.update(installation).filter_by(last_night=old).values(last_night=new))


def touch(connection: Connection) -> None:
    """Make a write that changes nothing of use, to learn whether the database takes any."""
    connection.execute(sa.update(installation).values(checks=installation.c.checks + 1))
