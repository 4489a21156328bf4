"""The unjudged deliveries that a job last froze for a profile; see `core.implicit_feedback`."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa
from sqlalchemy import Connection

from app.storage.statements import among, insert_many
from app.storage.tables import implied


def replace(connection: Connection, profile: int, relevant: Mapping[int, bool]) -> None:
    connection.execute(sa.delete(implied).where(implied.c.profile == profile))
    insert_many(connection, implied, [(profile, *label) for label in relevant.items()])


def of_profile(connection: Connection, profile: int) -> dict[int, bool]:
    query = sa.select(implied.c.document, implied.c.relevant).where(implied.c.profile == profile)
    return dict(connection.execute(query).all())


def forget_documents(connection: Connection, numbers: Collection[int]) -> set[int]:
    """Gives the profiles that had an implicit label on any of them."""
    deletion = sa.delete(implied).where(among(implied.c.document, numbers)).returning(implied.c.profile)
    return set(connection.scalars(deletion))
