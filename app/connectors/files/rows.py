"""What every format is read into: named values that know where they stood, or the reason why not."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

import orjson

Result = TypeVar("Result")


class Format(StrEnum):
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    XLSX = "xlsx"
    RIS = "ris"
    TEXT = "text"
    HTML = "html"
    LINES = "lines"


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What the user says about a file that does not speak for itself."""

    format: Format | None = None
    encoding: str | None = None
    dates: DateOrder | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column that holds a field, as in `{"text": "Full story"}`; an empty name means none."""
    note: Callable[[str], object] | None = None
    """Tells the user of a guess that may be wrong."""


class Location(NamedTuple):
    file: str
    line: int | None = None
    unit: str = "line"
    """What `line` counts: lines, the rows of a sheet or the items of a JSON array."""

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}, {self.unit} {self.line}"


class Rejection(NamedTuple):
    location: Location
    reason: str

    def __str__(self) -> str:
        return f"{self.location}: {self.reason}"


class Row(NamedTuple):
    location: Location
    values: dict[str, Any]


class UnreadableError(ValueError):
    """A value or a file cannot be understood. The message says why and what to do."""


def map_rows(read: Callable[[Row], Result], rows: Iterable[Row | Rejection]) -> Iterator[Result | Rejection]:
    """What `read` makes of each row, or a rejection in its place where `read` finds it unreadable."""
    for row in rows:
        try:
            yield row if isinstance(row, Rejection) else read(row)
        except UnreadableError as error:
            yield Rejection(row.location, str(error))


def document_json(location: Location, document: Mapping[str, Any]) -> bytes | Rejection:
    try:
        # A spreadsheet's durations have no JSON form of their own.
        return orjson.dumps(document, default=str)
    except orjson.JSONEncodeError as error:
        return Rejection(location, f"cannot be sent as JSON: {error}")


@lru_cache(maxsize=1024)
def _spelling(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


class Columns:
    """The fields that a reader wants, and the names they go by, best first.

    >>> Columns({"text": ["text", "abstract"]}, essential=["text"]).field(" ABSTRACT")
    'text'
    """

    def __init__(self, names: Mapping[str, Sequence[str]], *, essential: Sequence[str]) -> None:
        self.names = names
        self.essential = essential
        self._known = {
            _spelling(name): (wanted, rank)
            for wanted, spellings in names.items()
            for rank, name in enumerate(spellings)
        }
        self._arranged = lru_cache(maxsize=64)(self._arrange)

    def chosen(self, choices: Mapping[str, str]) -> "Columns":
        """These columns, with the user's word on which column holds which field."""
        if unknown := sorted(choices.keys() - self.names.keys()):
            raise UnreadableError(f"{unknown[0]!r} is not a field; the fields are {', '.join(self.names)}")
        taken = {_spelling(name) for name in choices.values()}
        names = {
            wanted: [name for name in spellings if _spelling(name) not in taken]
            for wanted, spellings in self.names.items()
        }
        names |= {wanted: [name] if name else [] for wanted, name in choices.items()}
        return Columns(names, essential=self.essential)

    def field(self, name: str) -> str | None:
        return self._known.get(_spelling(name), (None,))[0]

    def holding(self, wanted: str, values: Mapping[str, Any]) -> dict[str, Any]:
        """All that a row holds for one field, under the columns' own names."""
        arranged = self._arranged(tuple(values))
        return {name: values[name] for name, field in arranged if field == wanted and values[name]}

    def recognised(self, cells: Sequence[str]) -> int:
        """How many fields these cells would name as a header; 0 without an essential one."""
        fields = {self.field(cell) for cell in cells if len(cell) < 100} - {None}
        return len(fields) if fields.intersection(self.essential) else 0

    def _arrange(self, names: tuple[str, ...]) -> list[tuple[str, str | None]]:
        ranked = sorted(names, key=lambda name: self._known.get(_spelling(name), ("", 0))[1])
        return [(name, self.field(name)) for name in ranked]

    def split(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Each field's best value that is not blank, and all other values under their own names."""
        fields: dict[str, Any] = {}
        others: dict[str, Any] = {}
        for name, wanted in self._arranged(tuple(values)):
            value = values[name]
            if value is None or (isinstance(value, str) and (not value or value.isspace())):
                continue
            if wanted is None or wanted in fields:
                others[name] = value
            else:
                fields[wanted] = value
        return fields, others
