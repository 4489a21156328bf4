"""Queries and dates that narrow a list of documents."""

from collections.abc import Mapping
from functools import cached_property
from itertools import compress
from typing import Annotated

from pydantic import AfterValidator

from app.domain.content import subjects_of
from app.domain.documents import Document, SourceField
from app.domain.values import Input, Moment
from core.query.parsing import parse
from core.query.percolator import Percolator
from core.query.tree import EVERYTHING, And, Query, Range
from core.query.values import PUBLISHED, UNBOUNDED


def _parsable(text: str | None) -> str | None:
    if not text or text.isspace():
        return None
    parse(text)
    return text


QueryText = Annotated[str | None, AfterValidator(_parsable)]
"""A query in Lucene's syntax. A blank one is no query."""


class DocumentFilter(Input):
    """Narrows a list to some of its documents."""

    q: QueryText = None
    """A query: words, "phrases", AND, OR, NOT, brackets, prefix*, "near words"~5 and fields."""
    since: Moment | None = None
    """From this time on, by `published` or else by arrival."""
    until: Moment | None = None
    """Before this time."""
    source: SourceField | None = None
    """Exactly this source."""

    @property
    def narrows(self) -> bool:
        return any(value is not None for value in (self.q, self.since, self.until, self.source))

    @cached_property
    def query(self) -> Query:
        return parse(self.q) if self.q else EVERYTHING

    @cached_property
    def period(self) -> tuple[float, float]:
        """The start and end of the dates that can pass, with those that the query itself requires."""
        start = self.since.timestamp() if self.since else -UNBOUNDED
        end = self.until.timestamp() if self.until else UNBOUNDED
        for part in self.query.operands if isinstance(self.query, And) else [self.query]:
            if isinstance(part, Range) and part.field == PUBLISHED:
                start, end = max(start, part.low), min(end, part.high)
        return start, end

    @cached_property
    def _percolator(self) -> Percolator:
        return Percolator.of([self.query])

    def select(self, documents: Mapping[int, Document]) -> dict[int, Document]:
        """Those that pass, by number."""
        start, end = self.period
        kept = [d for d in documents.values() if start <= d.dated < end and self.source in (None, d.source)]
        if self.q:
            kept = list(compress(kept, self._percolator.match(subjects_of(kept))[:, 0]))
        return {document.number: document for document in kept}


NO_FILTER = DocumentFilter()
