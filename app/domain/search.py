"""The results of a search."""

from typing import NamedTuple, Self

from app.domain.documents import DocumentView
from app.domain.streams import number_at, position_of
from app.domain.values import Output

SEARCH_CURSOR_PATTERN = r"^(-?[0-9]{1,12}(\.[0-9]{1,20})?(e-[0-9]{1,2})?_[0-9]{1,11})?$"


class DatedNumber(NamedTuple):
    """A document's place in order of date, and then of arrival."""

    dated: float
    number: int

    @classmethod
    def parse(cls, cursor: str, stream: int) -> Self:
        dated, position = cursor.split("_")
        return cls(float(dated), number_at(stream, int(position)))

    def cursor(self) -> str:
        return f"{self.dated!r}_{position_of(self.number)}"


class Hit(Output):
    """Offsets count Unicode code points."""

    start: int
    end: int


class Hits(Output):
    """Where the query's words occur."""

    title: list[Hit]
    text: list[Hit]


class SearchResult(DocumentView):
    hits: Hits


class SourceName(Output):
    name: str
    documents: int
