"""Search a stream. The index gives candidates, and the documents themselves decide."""

from collections.abc import Iterator
from itertools import batched, islice

import numpy as np

from app.domain.content import subjects_of
from app.domain.documents import Document, DocumentView
from app.domain.queries import DocumentFilter
from app.domain.search import DatedNumber, Hit, Hits, SearchResult
from app.domain.values import Page
from app.runtime.vectorizer import live_documents
from app.storage import documents, search_index, streams
from app.storage.database import Database
from core.arrays import Flags, Ints, within
from core.query.index_terms import requirement
from core.query.percolator import Percolator
from core.query.tree import Query, Words, clauses
from core.query.values import Subject

MAX_READ = 100_000
"""A page ends early once so many documents have been read for it."""
MAX_HITS = 200
MAX_SORTED = 4000
"""So many candidates are looked up and sorted by date. With more, the index of dates is walked."""
_FIRST_WALK, _MAX_WALK, _MAX_BATCH_SIZE = 500, 32_000, 1000


class _Candidates:
    """The documents that may match a query: those that the index gives, and those that it lacks."""

    def __init__(self, database: Database, stream: int, query: Query) -> None:
        self._indexed: Ints = np.empty(0, np.int64)
        with database.read() as connection:
            # Read first: all that this counts as indexed is then in the index.
            state = streams.read(connection, stream)
            self._unindexed = range(state.base + 1, state.last_arrival + 1)
            if required := requirement(query):
                self._indexed = search_index.candidates(connection, required, state.base, state.searchable)
                self._unindexed = range(state.searchable + 1, state.last_arrival + 1)

    def __len__(self) -> int:
        return len(self._indexed) + len(self._unindexed)

    def numbers(self) -> list[int]:
        return [*self._indexed.tolist(), *self._unindexed]

    def include(self, numbers: Ints) -> Flags:
        return within(self._indexed, numbers) | (numbers >= self._unindexed.start)


def _newest(
    database: Database, stream: int, wanted: DocumentFilter, before: DatedNumber | None
) -> Iterator[DatedNumber]:
    """The candidates within the filter's period, newest first."""
    candidates, (start, end) = _Candidates(database, stream, wanted.query), wanted.period
    before = min(before or DatedNumber(end, 0), DatedNumber(end, 0))
    if len(candidates) <= MAX_SORTED:
        with database.read() as connection:
            dates = documents.dates(connection, candidates.numbers())
        places = (DatedNumber(dated, number) for number, dated in dates.items() if dated >= start)
        yield from sorted((place for place in places if place < before), reverse=True)
        return
    size = _FIRST_WALK
    while True:
        with database.read() as connection:
            rows = documents.before(connection, stream, before, size, since=start, source=wanted.source)
        for at in np.flatnonzero(candidates.include(np.array([row[1] for row in rows], np.int64))).tolist():
            yield DatedNumber(*rows[at])
        if len(rows) < size:
            return
        before, size = DatedNumber(*rows[-1]), min(2 * size, _MAX_WALK)


def _scan(
    database: Database, wanted: DocumentFilter, places: Iterator[DatedNumber], size: int
) -> Iterator[tuple[DatedNumber, Document | None]]:
    """Each candidate, with its document if that passes the filter."""
    while batch := next(batched(places, size), None):
        found = live_documents(database, np.array([place.number for place in batch]))
        passed = {number: each for some in found for number, each in wanted.select(some).items()}
        yield from ((place, passed.get(place.number)) for place in batch)
        size = min(2 * size, _MAX_BATCH_SIZE)


def _results(query: Query, found: list[Document]) -> Iterator[SearchResult]:
    sought = Percolator.of(
        [each for each, negated in clauses(query) if isinstance(each, Words) and not negated]
    )
    for document in found:
        title, text = (
            [Hit(start=start, end=end) for start, end in spans]
            for spans in sought.spans(Subject(document.title, document.text), MAX_HITS)
        )
        yield SearchResult(**dict(DocumentView.of(document)), hits=Hits(title=title, text=text))


def page(
    database: Database, stream: int, wanted: DocumentFilter, after: str | None, limit: int
) -> Page[SearchResult]:
    last, found, more = DatedNumber.parse(after, stream) if after else None, list[Document](), False
    scanned = _scan(database, wanted, _newest(database, stream, wanted, last), limit + 1)
    for read, (place, document) in enumerate(scanned):
        if more := read == MAX_READ or (document is not None and len(found) == limit):
            break
        last = place
        found += [document] if document else []
    return Page(items=list(_results(wanted.query, found)), cursor=last.cursor() if last else "", more=more)


def latest(database: Database, stream: int, wanted: DocumentFilter, limit: int) -> Ints:
    """The rising numbers of the latest documents that pass a filter."""
    if not wanted.q:
        with database.read() as connection:
            period = wanted.period if wanted.narrows else None
            return documents.latest(connection, stream, limit, source=wanted.source, period=period)
    scanned = _scan(database, wanted, _newest(database, stream, wanted, None), _MAX_BATCH_SIZE)
    return np.sort(
        np.fromiter(islice((place.number for place, passed in scanned if passed), limit), np.int64)
    )


def matching(database: Database, stream: int, query: Query, numbers: Ints) -> Ints:
    """Those of some rising numbers whose documents match a query."""
    percolator, kept = Percolator.of([query]), [numbers[:0]]
    for found in live_documents(database, numbers[_Candidates(database, stream, query).include(numbers)]):
        kept.append(np.array(list(found), np.int64)[percolator.match(subjects_of(found.values()))[:, 0]])
    return np.concatenate(kept)
