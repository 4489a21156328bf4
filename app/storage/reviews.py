"""The papers that reviewers have put off, and those that a profile's queue has offered."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.reviews import Maybe, Offer
from app.domain.streams import DEFAULT_STREAM
from app.storage import streams
from app.storage.review_tables import maybes, offers
from app.storage.statements import among, upsert
from app.storage.tables import documents, labels, profiles


def maybes_of(connection: Connection, profile: int) -> list[Maybe]:
    """Without those that their reviewer has decided since."""
    same = (labels.c[name] == maybes.c[name] for name in ("profile", "document", "user"))
    query = (
        sa.select(maybes).filter_by(profile=profile).where(~sa.exists().where(*same, labels.c.set_aside == 0))
    )
    return [Maybe(*row) for row in connection.execute(query)]


def save_maybe(connection: Connection, maybe: Maybe) -> None:
    upsert(connection, maybes, [maybe._asdict()])


def delete_maybes(connection: Connection, **equal: object) -> None:
    connection.execute(sa.delete(maybes).filter_by(**equal))


def offers_of(connection: Connection, profile: int) -> list[Offer]:
    """In the order that they were made."""
    query = sa.select(offers).filter_by(profile=profile).order_by(offers.c.offered_at, offers.c.place)
    return [Offer(*row) for row in connection.execute(query)]


def save_offers(connection: Connection, made: Sequence[Offer]) -> None:
    upsert(connection, offers, [offer._asdict() for offer in made])


def forget_offers(connection: Connection, profile: int, numbers: Collection[int]) -> None:
    connection.execute(sa.delete(offers).filter_by(profile=profile).where(among(offers.c.document, numbers)))


def count_drawn(connection: Connection, profile: int) -> int:
    """How many of the documents that were offered have been labelled."""
    same = (labels.c.profile == offers.c.profile) & (labels.c.document == offers.c.document)
    query = sa.select(sa.func.count()).select_from(offers).join(labels, same)
    return connection.scalar(query.where(offers.c.profile == profile, labels.c.teaches)) or 0


def arrival_times(connection: Connection, stream: int) -> dict[int, float]:
    """By number, those of all of a stream's documents."""
    query = sa.select(documents.c.number, documents.c.arrived_at).where(documents.c.retired == 0)
    return dict(connection.execute(query.where(streams.holds(stream, documents.c.number))).all())


REVIEWED_STREAMS = sa.select(profiles.c.stream).where(
    profiles.c.settings["review"]["reviewers"].as_integer().is_not(None), profiles.c.stream != DEFAULT_STREAM
)


def has_review(connection: Connection, stream: int) -> bool:
    """Whether a stream is private, and one of its profiles is a review."""
    return (
        connection.execute(REVIEWED_STREAMS.where(profiles.c.stream == stream).limit(1)).first() is not None
    )
