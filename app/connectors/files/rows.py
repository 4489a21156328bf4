"""What every format is read into: rows with their locations, or rejections."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

MAX_COLUMNS_LISTED = 200


class Format(StrEnum):
    JSONL = "jsonl"
    JSON = "json"
    CSV = "csv"
    XLSX = "xlsx"
    RIS = "ris"
    MEDLINE = "medline"
    WOS = "wos"
    ENDNOTE = "endnote"
    REFWORKS = "refworks"
    BIBTEX = "bibtex"
    TEXT = "text"
    HTML = "html"
    LINES = "lines"


REFERENCE_FORMATS = {Format.RIS, Format.MEDLINE, Format.WOS, Format.ENDNOTE, Format.REFWORKS, Format.BIBTEX}


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


@dataclass(slots=True)
class Layout:
    """How one file was understood."""

    format: Format
    columns: dict[str, str] = field(default_factory=dict)
    """The column or JSON key that each field is read from. Other formats have no columns."""
    withheld: list[str] = field(default_factory=list)
    """Columns kept out of the metadata, because they hold decisions or name reviewers."""
    likely_decisions: list[str] = field(default_factory=list)
    """If no decision was found: the columns that look as if they held one."""
    header: list[str] = field(default_factory=list)
    """The first 200 columns or JSON keys. If no header was recognised, the cells of the first row."""

    def add_to_header(self, names: Iterable[str]) -> None:
        self.header = [*dict.fromkeys([*self.header, *names])][:MAX_COLUMNS_LISTED]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The user's options for reading files, and the layouts found while reading them."""

    format: Format | None = None
    encoding: str | None = None
    dates: DateOrder | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column that holds a field, as in `{"text": "Full story"}`; an empty name means none."""
    note: Callable[[str], object] | None = None
    """Tells the user of a guess that may be wrong, and of a field that was left out."""
    expects_decisions: bool = False
    """Whether to note that no decision was found, as when the user has named a profile."""
    strict_labels: bool = False
    """Whether a label that cannot be read rejects its row, as an evaluation wants. Never so for a paper."""
    layouts: dict[str, Layout] = field(default_factory=dict)
    """Filled in while reading, under each file's name. A layout is complete after the file's last record."""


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

    def __init__(self, message: str, *, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


def reading_of(
    format: Format | None, encoding: str | None, dates: DateOrder | None, columns: Sequence[str] | None
) -> ReadOptions:
    """From options as a user gives them, with each of `columns` as FIELD=NAME."""
    try:
        "".encode(codecs.lookup(encoding or "utf-8").name)
    except (LookupError, ValueError) as error:
        message = f"--encoding: {encoding!r} is unknown; try utf-8 or cp1252."
        raise UnreadableError(message, option="encoding") from error
    for pair in columns or []:
        if "=" not in pair:
            raise UnreadableError(f"--column takes two parts with = between them, not {pair!r}.")
    chosen = dict(pair.split("=", 1) for pair in columns or [])
    return ReadOptions(format=format, encoding=encoding, dates=dates, columns=chosen)


def map_rows[Result](
    read: Callable[[Row], Result], rows: Iterable[Row | Rejection]
) -> Iterator[Result | Rejection]:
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


def is_blank(value: Any) -> bool:
    return not value or value.isspace() if isinstance(value, str) else value is None


@lru_cache(maxsize=1024)
def spelling(name: str) -> str:
    """A column's name without case, punctuation or a hint on how to fill it in.

    >>> spelling("Include? (Y/N)")
    'include'
    """
    return re.sub(r"(?<=.)[(\[][^()/=]*[/=][^()]*[)\]]\W*$|[\W_]", "", name).casefold()


class Columns:
    """The fields that a reader wants, and the names they go by, best first. A column may serve two fields.

    >>> Columns({"text": ["text", "abstract"]}, essential=["text"]).field(" ABSTRACT")
    'text'
    """

    def __init__(self, names: Mapping[str, Sequence[str]], *, essential: Sequence[str]) -> None:
        self.names = names
        self.essential = essential
        self._known: dict[str, dict[str, int]] = {}
        for wanted, spellings in names.items():
            for rank, name in enumerate(spellings):
                self._known.setdefault(spelling(name), {}).setdefault(wanted, rank)
        self.arranged = lru_cache(maxsize=256)(self._arrange)

    def chosen(self, choices: Mapping[str, str]) -> Columns:
        """These columns, with the user's choice of which column holds which field."""
        if unknown := sorted(choices.keys() - self.names.keys()):
            raise UnreadableError(f"{unknown[0]!r} is not a field; the fields are {', '.join(self.names)}")
        taken = {spelling(name) for name in choices.values()}
        names = {
            wanted: [name for name in spellings if spelling(name) not in taken]
            for wanted, spellings in self.names.items()
        }
        names |= {wanted: [name] if name else [] for wanted, name in choices.items()}
        return Columns(names, essential=self.essential)

    def field(self, name: str) -> str | None:
        return next(iter(self._known.get(spelling(name), ())), None)

    def recognised(self, cells: Sequence[str]) -> int:
        """How many fields these cells would name as a header; 0 without an essential one."""
        fields = {self.field(cell) for cell in cells if len(cell) < 100} - {None}
        return len(fields) if fields.intersection(self.essential) else 0

    def _arrange(self, names: tuple[str, ...]) -> dict[str, list[str]]:
        """The columns among these that may hold each field, best first."""
        found = [
            (rank, position, wanted, name)
            for position, name in enumerate(names)
            for wanted, rank in self._known.get(spelling(name), {}).items()
        ]
        arranged: dict[str, list[str]] = {}
        for _, _, wanted, name in sorted(found):
            arranged.setdefault(wanted, []).append(name)
        return arranged

    def split(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Each field's best value that is not blank, and all other values under their own names."""
        others = {name: value for name, value in values.items() if not is_blank(value)}
        fields = {}
        for wanted, names in self.arranged(tuple(values)).items():
            if name := next(filter(others.__contains__, names), None):
                fields[wanted] = others.pop(name)
        return fields, others
