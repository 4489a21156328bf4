"""Documents. A query by number needs no stream, since the number holds it."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.documents import Document
from app.domain.search import DatedNumber
from app.domain.streams import Stream
from app.storage import embeddings, search_index, streams, tables
from app.storage.prepared import Prepared
from app.storage.statements import among, insert_many, sorted_numbers
from app.storage.tables import arrivals, documents
from core.arrays import Ints
from core.rate import daily_rate

_RATE_WINDOW, _RATE_SAMPLE = 10_000_000, 4000


_NUMBERED = among(documents.c.number, "numbers")
OF_ARRIVALS = among(arrivals.c.number, "numbers") & (
    documents.c.number == sa.func.coalesce(arrivals.c.revised_to, arrivals.c.number)
)
_LENGTH = sa.func.length(documents.c.title) + sa.func.length(documents.c.text)
_LIVE = documents.c.retired == sa.literal_column("0")
_RETIRED = documents.c.retired != sa.literal_column("0")
_NAMED = (documents.c.stream == sa.bindparam("stream")) & among(documents.c.id, "ids")
_BY_ID = Prepared(sa.select(documents).where(_NAMED))
_BY_NUMBER = Prepared(sa.select(documents).where(_NUMBERED))
_LENGTHS = Prepared(sa.select(documents.c.number, _LENGTH).where(_NUMBERED))
_NUMBERS = Prepared(sa.select(documents.c.id, documents.c.number, documents.c.retired).where(_NAMED))
_DATES = Prepared(sa.select(documents.c.dated, documents.c.arrived_at).where(OF_ARRIVALS))
_REPLACE = Prepared(sa.update(documents).where(documents.c.number == sa.bindparam("old")))
_TIMES = Prepared(
    sa.select(documents.c.number, documents.c.arrived_at, documents.c.dated).where(_NUMBERED, _LIVE)
)
_DATED = documents.c.dated, documents.c.number
_BEFORE = (
    sa.select(*_DATED)
    .where(
        documents.c.stream == sa.bindparam("stream"),
        documents.c.dated.between(sa.bindparam("since"), sa.bindparam("dated")),
        (documents.c.dated < sa.bindparam("dated")) | (documents.c.number < sa.bindparam("number")),
    )
    .order_by(*(column.desc() for column in _DATED))
    .limit(sa.bindparam("limit"))
)
_FROM_SOURCE = documents.c.source == sa.bindparam("source")
_ALL_BEFORE, _SOURCE_BEFORE = Prepared(_BEFORE), Prepared(_BEFORE.where(_FROM_SOURCE))
_HAS_SOURCE = Prepared(
    sa.select(documents.c.number)
    .where(_FROM_SOURCE, documents.c.stream == sa.bindparam("stream"), _LIVE)
    .limit(1)
)
_IDS = Prepared(sa.select(documents.c.number, documents.c.id).where(_NUMBERED))


def add(connection: Connection, new: Sequence[Document]) -> None:
    insert_many(connection, documents, new)


def revise(connection: Connection, revisions: Mapping[int, Document]) -> None:
    """Replace the documents that have some numbers. Their labels follow them."""
    if revisions:
        embeddings.delete(connection, revisions)
        search_index.delete(connection, revisions)
        _REPLACE.each(connection, [{"old": old, **new._asdict()} for old, new in revisions.items()])


def retire(connection: Connection, numbers: Collection[int]) -> None:
    """Take documents out of the stream, and keep them for their labels."""
    if numbers:
        update = sa.update(documents).where(among(documents.c.number, numbers))
        connection.execute(update.values(retired=documents.c.number, duplicate_of=None))
        search_index.delete(connection, numbers)


def delete(connection: Connection, numbers: Collection[int]) -> None:
    """Delete documents with their labels, embeddings and search terms."""
    connection.execute(sa.delete(documents).where(among(documents.c.number, numbers)))


def with_retired(connection: Connection, stream: int, ids: Collection[str]) -> list[Document]:
    """All documents that are stored under some ids, in order of arrival."""
    return sorted(map(Document._make, _BY_ID(connection, stream=stream, ids=ids)))


def by_id(connection: Connection, stream: int, ids: Collection[str]) -> dict[str, Document]:
    return {
        document.id: document for document in with_retired(connection, stream, ids) if not document.retired
    }


def by_number(connection: Connection, numbers: Collection[int]) -> dict[int, Document]:
    """The documents that are still stored, in order of arrival."""
    found = sorted(map(Document._make, _BY_NUMBER(connection, numbers=numbers)))
    return {document.number: document for document in found}


def lengths(connection: Connection, numbers: Collection[int]) -> dict[int, int]:
    """The characters of each document that is still stored, in order of arrival."""
    return dict(sorted(_LENGTHS(connection, numbers=numbers)))


def numbers_of(
    connection: Connection, stream: int, ids: Collection[str]
) -> dict[str, list[tuple[int, bool]]]:
    """By id, the number of each stored document, and whether it is retired."""
    found = defaultdict(list)
    for id, number, retired in _NUMBERS(connection, stream=stream, ids=ids):
        found[id].append((number, bool(retired)))
    return found


def ids_of(connection: Connection, numbers: Collection[int]) -> dict[int, str]:
    return dict(_IDS(connection, numbers=numbers))


def dates_of(connection: Connection, numbers: Collection[int]) -> list[float]:
    """The dates of some arrivals' documents, where they are still stored. None is after its arrival."""
    return [min(times) for times in _DATES(connection, numbers=numbers)]


def dates(connection: Connection, numbers: Collection[int]) -> dict[int, float]:
    """The dates of those of some documents that are in their stream."""
    return {number: dated for number, _, dated in _TIMES(connection, numbers=numbers)}


def latest(
    connection: Connection,
    stream: int,
    limit: int,
    *,
    source: str | None = None,
    period: tuple[float, float] | None = None,
) -> Ints:
    """The rising numbers of the latest documents: by date within a period, else by arrival."""
    query = sa.select(documents.c.number).where(_LIVE).limit(limit)
    if source is not None:
        query = query.where(documents.c.source == source)
    if period is None:
        query = query.where(streams.holds(stream, documents.c.number)).order_by(documents.c.number.desc())
    else:
        query = query.where(documents.c.dated >= period[0], documents.c.dated < period[1])
        query = query.where(documents.c.stream == stream).order_by(documents.c.dated.desc())
    return sorted_numbers(connection, query)


def before(
    connection: Connection, stream: int, place: DatedNumber, limit: int, *, since: float, source: str | None
) -> list[tuple[float, int]]:
    """Dates and numbers, newest first. Retired documents are among them, so that an index alone answers."""
    statement = _ALL_BEFORE if source is None else _SOURCE_BEFORE
    return statement(connection, stream=stream, limit=limit, since=since, source=source, **place._asdict())


def has_source(connection: Connection, stream: int, source: str) -> bool:
    return bool(_HAS_SOURCE(connection, stream=stream, source=source))


def source_counts(connection: Connection, stream: int, limit: int) -> dict[str, int]:
    """The stream's sources with their numbers of documents, the largest first."""
    query = sa.select(documents.c.source, sa.func.count()).group_by(documents.c.source).limit(limit)
    query = query.where(documents.c.stream == stream, documents.c.source.is_not(None), _LIVE)
    return dict(connection.execute(query.order_by(sa.func.count().desc(), documents.c.source)).all())


def oldest(connection: Connection, stream: Stream, limit: int = 1, after: int = 0) -> list[tuple[int, float]]:
    """The numbers of a stream's first documents after an arrival, and when they arrived."""
    query = sa.select(documents.c.number, documents.c.arrived_at).order_by(documents.c.number).limit(limit)
    wanted = documents.c.number.between(max(after, stream.base) + 1, stream.last_arrival)
    return [*connection.execute(query.where(wanted, _LIVE))]


def oldest_number(connection: Connection, stream: Stream) -> int:
    """Or that of the next arrival, if no document is stored."""
    return next((number for number, _ in oldest(connection, stream)), stream.last_arrival + 1)


def retired(connection: Connection, stream: int) -> list[int]:
    query = sa.select(documents.c.retired).where(_RETIRED, streams.holds(stream, documents.c.retired))
    return list(connection.scalars(query))


def judged_terms(connection: Connection, numbers: Collection[int]) -> dict[int, bytes]:
    query = sa.select(tables.judged_terms).where(among(tables.judged_terms.c.document, numbers))
    return dict(connection.execute(query).all())


def set_judged_terms(connection: Connection, numbers: Collection[int], terms: Mapping[int, bytes]) -> None:
    """Replace those of some documents. A document that `terms` lacks is left with none."""
    connection.execute(sa.delete(tables.judged_terms).where(among(tables.judged_terms.c.document, numbers)))
    insert_many(connection, tables.judged_terms, list(terms.items()))


def per_day(connection: Connection, stream: Stream) -> float:
    """The stream's rate, from a sample of the arrivals that thins out into the past."""
    ages = np.unique(
        np.geomspace(1, max(min(stream.arrivals, _RATE_WINDOW), 1), _RATE_SAMPLE).round().astype(int)
    )
    counts = dict(
        zip((stream.last_arrival + 1 - ages).tolist(), np.diff(ages, prepend=0).tolist(), strict=True)
    )
    found = [
        (arrived, dated, counts[number]) for number, arrived, dated in _TIMES(connection, numbers=counts)
    ]
    return daily_rate(*np.array(found).reshape(-1, 3).T)
