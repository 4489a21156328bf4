"""What the user is told about one file: the fields that were left out, and where its decisions may be."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from app.connectors.files.decisions import ANSWERS, EPPI_ANSWERS
from app.connectors.files.fields import COLUMNS
from app.connectors.files.header import Header
from app.connectors.files.rows import REFERENCE_FORMATS, Format, Layout, Location, ReadOptions
from app.connectors.files.withholding import is_decision, names_a_decision, names_a_fact

MAX_NOTES_PER_COLUMN = 3
MAX_COLUMNS_NAMED = 8
ROWS_SEARCHED_FOR_DECISIONS = 500
WITHOUT_COLUMNS = {*REFERENCE_FORMATS, Format.TEXT, Format.HTML, Format.LINES}


def _listed(names: list[str]) -> str:
    more = len(names) - MAX_COLUMNS_NAMED
    return ", ".join(map(repr, names[:MAX_COLUMNS_NAMED])) + (f" and {more} more" if more > 0 else "")


class FileReport:
    """Gives the notes on one file, and completes its layout."""

    def __init__(self, file: str, reading: ReadOptions) -> None:
        self._file = file
        self._note = reading.note or (lambda _: None)
        self._expects_decisions = reading.expects_decisions
        self.layout = reading.layouts.get(file) or Layout(Format.JSONL)
        self.decisions = 0
        self.is_searching = True
        self._left_out: Counter[str] = Counter()
        self._searched = 0
        self._answers: dict[str, set[bool | None] | None] = {}
        """The answers that each column has held, or None once it has held anything else."""
        self._likely: dict[str, None] = {}

    def add_header(self, names: Iterable[str], header: Header) -> None:
        if self.layout.format not in WITHOUT_COLUMNS:
            self.layout.add_to_header(names)
            for field, candidates in header.fields.items():
                self.layout.columns.setdefault(field, candidates[0])

    def left_out(self, location: Location, column: str, cause: object) -> None:
        self._left_out[column] += 1
        if self._left_out[column] <= MAX_NOTES_PER_COLUMN:
            self._note(f"{location}: {column!r} was left out: {cause}")

    def withheld(self, cells: Mapping[str, Any]) -> None:
        for name, value in cells.items():
            if name not in self.layout.withheld and COLUMNS.field(name) != "profile":
                self.layout.withheld.append(name)
            if not self.decisions and is_decision(name, value):
                self._likely[name] = None

    def search_for_decisions(self, cells: Mapping[str, Any]) -> None:
        """Look among the unused cells of a row without a decision for the column that may hold them."""
        self._searched += 1
        self.is_searching = not self.decisions and self._searched < ROWS_SEARCHED_FOR_DECISIONS
        for name, value in cells.items():
            if (answers := self._answers.setdefault(name, set())) is not None:
                word = str(value).strip().casefold()
                if word in ANSWERS or word in EPPI_ANSWERS:
                    answers.add(ANSWERS.get(word, EPPI_ANSWERS.get(word)))
                else:
                    self._answers[name] = None

    def _likely_decisions(self) -> list[str]:
        both = [
            name
            for name, answers in self._answers.items()
            if answers and {True, False} <= answers and not names_a_fact(name)
        ]
        # A column that is only named like one may be empty so far, or hold words of the reviewers' own.
        named = filter(names_a_decision, [*self.layout.withheld, *self._answers])
        likely = dict.fromkeys([*self._likely, *both]) or dict.fromkeys(named)
        # A yes under `Excluded` means the opposite.
        return [name for name in likely if not name.lower().startswith("exclu")]

    def finish(self) -> None:
        for column, count in self._left_out.items():
            if count > MAX_NOTES_PER_COLUMN:
                self._note(f"{self._file}: {column!r} was left out of {count:,} records in all")
        if withheld := self.layout.withheld:
            self._note(f"{self._file}: not kept as metadata, which other users can read: {_listed(withheld)}")
        if not self.decisions:
            likely = self.layout.likely_decisions = self._likely_decisions()
            if likely and self._expects_decisions:
                self._note(
                    f"{self._file}: no decision was found. The likely columns are {_listed(likely)}; "
                    f'name one, as in --column "relevant={likely[0]}"'
                )
