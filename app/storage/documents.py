"""The stream."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.documents import Document
from app.storage import embeddings, installation, labels, matches, profiles, tables
from app.storage.prepared import Prepared
from app.storage.statements import among, insert_many
from app.storage.tables import arrivals, documents
from core.arrays import Ints
from core.rate import daily_rate

_RATE_WINDOW, _RATE_SAMPLE = 10_000_000, 4000


_NUMBERED = among(documents.c.number, "numbers")
OF_ARRIVALS = among(arrivals.c.number, "numbers") & (
    documents.c.number == sa.func.coalesce(arrivals.c.revised_to, arrivals.c.number)
)
_LENGTH = sa.func.length(documents.c.title) + sa.func.length(documents.c.text)
_BY_ID = Prepared(sa.select(documents).where(among(documents.c.id, "ids")))
_BY_NUMBER = Prepared(sa.select(documents).where(_NUMBERED))
_LENGTHS = Prepared(sa.select(documents.c.number, _LENGTH).where(_NUMBERED))
_NUMBERS = Prepared(sa.select(documents.c.id, documents.c.number).where(among(documents.c.id, "ids")))
_DATES = Prepared(sa.select(documents.c.dated).where(OF_ARRIVALS))
_REPLACE = Prepared(sa.update(documents).where(documents.c.number == sa.bindparam("old")))
_TIMES = Prepared(sa.select(documents.c.number, documents.c.arrived_at, documents.c.dated).where(_NUMBERED))
_FIRST_FROM = sa.select(sa.func.min(documents.c.number)).where(documents.c.number >= sa.bindparam("number"))
_ARRIVED_AT = Prepared(
    sa.select(documents.c.arrived_at).where(
        documents.c.number == _FIRST_FROM.correlate(None).scalar_subquery()
    )
)
_IDS = Prepared(sa.select(documents.c.number, documents.c.id).where(_NUMBERED))


def add(connection: Connection, new: Sequence[Document]) -> None:
    insert_many(connection, documents, new)


def _unsettle_profiles(connection: Connection, numbers: Collection[int]) -> None:
    if taught := labels.profiles_using(connection, numbers):
        profiles.change(connection, taught)


def revise(connection: Connection, revisions: Mapping[int, Document]) -> None:
    """Replace the documents that have some numbers. Their labels and earlier matches follow them."""
    if revisions:
        _unsettle_profiles(connection, revisions)
        embeddings.delete(connection, revisions)
        _REPLACE.each(connection, [{"old": old, **new._asdict()} for old, new in revisions.items()])
        matches.follow_revisions(connection, {old: new.number for old, new in revisions.items()})


def delete(connection: Connection, numbers: Collection[int]) -> None:
    """Delete documents with their labels and matches."""
    _unsettle_profiles(connection, numbers)
    gone = connection.execute(sa.delete(documents).where(among(documents.c.number, numbers))).rowcount
    installation.advance(connection, "documents", -gone)
    matches.forget_documents(connection, numbers)


def by_id(connection: Connection, ids: Collection[str]) -> dict[str, Document]:
    return {document.id: document for document in map(Document._make, _BY_ID(connection, ids=ids))}


def by_number(connection: Connection, numbers: Collection[int]) -> dict[int, Document]:
    """The documents that are still stored, in order of arrival."""
    found = sorted(map(Document._make, _BY_NUMBER(connection, numbers=numbers)))
    return {document.number: document for document in found}


def lengths(connection: Connection, numbers: Collection[int]) -> dict[int, int]:
    """The characters of each document that is still stored, in order of arrival."""
    return dict(sorted(_LENGTHS(connection, numbers=numbers)))


def numbers_of(connection: Connection, ids: Collection[str]) -> dict[str, int]:
    return dict(_NUMBERS(connection, ids=ids))


def ids_of(connection: Connection, numbers: Collection[int]) -> dict[int, str]:
    return dict(_IDS(connection, numbers=numbers))


def dates_of(connection: Connection, numbers: Collection[int]) -> list[float]:
    """The dates of some arrivals' documents, where they are still stored."""
    return [dated for (dated,) in _DATES(connection, numbers=numbers)]


def latest(
    connection: Connection, limit: int, *, source: str | None = None, since: float | None = None
) -> Ints:
    """The rising numbers of the latest documents: by date where there is a filter, else by arrival."""
    query = sa.select(documents.c.number).limit(limit)
    if source is not None:
        query = query.where(documents.c.source == source)
    if since is not None:
        query = query.where(documents.c.dated >= since)
    order = documents.c.number if query.whereclause is None else documents.c.dated
    # As one string: a row for each of 50,000 numbers would take longer than scoring them.
    found = query.order_by(order.desc()).subquery()
    listed = connection.scalar(sa.select(sa.func.aggregate_strings(sa.cast(found.c.number, sa.Text), " ")))
    return np.sort(np.fromstring(listed or "", np.int64, sep=" "))


def oldest_number(connection: Connection) -> int:
    return connection.scalar(sa.select(sa.func.min(documents.c.number))) or 0


def expired(connection: Connection, before: float, limit: int) -> list[int]:
    """The oldest unlabelled documents, of those that arrived before a time."""
    unlabelled = ~sa.exists().where(tables.labels.c.document == documents.c.number)
    oldest = (
        sa.select(documents.c.number, documents.c.arrived_at).where(unlabelled).order_by(documents.c.number)
    )
    return [number for number, arrived_at in connection.execute(oldest.limit(limit)) if arrived_at < before]


def arrived_at(connection: Connection, number: int) -> float:
    """When the first stored document from a number on arrived, or 0 if there is none."""
    return next((time for (time,) in _ARRIVED_AT(connection, number=number)), 0.0)


def per_day(connection: Connection) -> float:
    """The stream's rate, from a sample of the arrivals that thins out into the past."""
    last = installation.read(connection).last_arrival
    ages = np.unique(np.geomspace(1, max(min(last, _RATE_WINDOW), 1), _RATE_SAMPLE).round().astype(int))
    counts = dict(zip((last + 1 - ages).tolist(), np.diff(ages, prepend=0).tolist(), strict=True))
    found = [
        (arrived, dated, counts[number]) for number, arrived, dated in _TIMES(connection, numbers=counts)
    ]
    return daily_rate(*np.array(found).reshape(-1, 3).T)
