"""A row's cells by field, where an unreadable cell is left out with a note."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from app.connectors.files.file_report import FileReport
from app.connectors.files.header import Header
from app.connectors.files.rows import Location, UnreadableError


@dataclass(slots=True)
class Cells:
    """The cells of one row that are not blank."""

    location: Location
    header: Header
    values: dict[str, Any]
    used: dict[str, str]
    """The column that holds each field in this row."""
    report: FileReport

    def get(self, field: str) -> Any:
        return self.values[self.used[field]] if field in self.used else None

    def read[Value](self, field: str, read: Callable[[Any], Value]) -> Value | None:
        """What `read` makes of a field, if the row has it."""
        column = self.used.get(field)
        return None if column is None else self.attempt(column, read, self.values[column])

    def attempt[Value](self, column: str, read: Callable[..., Value], *values: Any) -> Value | None:
        """What `read` makes of the values, or None and a note."""
        try:
            return read(*values)
        except UnreadableError as error:
            self.leave_out(column, error)
            return None

    def leave_out(self, column: str, cause: object) -> None:
        self.report.left_out(self.location, column, cause)
