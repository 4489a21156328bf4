"""When a document was published, from a row's date, or from its year, month and day."""

import re
from datetime import datetime

from app.connectors.files.cells import Cells
from app.connectors.files.dates import AmbiguousDateError, read_date, read_date_in, year_in
from app.connectors.files.rows import DateOrder, UnreadableError
from app.connectors.files.values import PLACEHOLDERS, read_name

JUST_A_YEAR = re.compile(r"\d{4}(\.0)?")
# `MAR 15`, `MAY-JUN`, `SPR`, `03/15`: Web of Science and EndNote keep the year elsewhere.
WITHOUT_YEAR = re.compile(r"(?!.*\d{3})(?!\d+([/. -])\w+\1\d+).{1,24}")


def _year(cells: Cells) -> int | None:
    """The year in any of the row's other date columns."""
    others = (name for name in cells.header.fields["published"] if name != cells.used["published"])
    return next(filter(None, (year_in(cells.values.get(name)) for name in others)), None)


def read_published(cells: Cells, order: DateOrder | None) -> datetime | None:
    """The most exact date that the row gives, which is its year if the day cannot be read."""
    column = cells.used["published"]
    value = cells.values[column]
    if cells.header.is_paper and JUST_A_YEAR.fullmatch(str(value)) and (year := year_in(value)):
        parts = [cells.read("month", read_name), cells.read("day", read_name)]
        return read_date_in(year, " ".join(filter(None, parts)) if parts[0] else "")
    has_others = len(cells.header.fields["published"]) > 1
    if has_others and isinstance(value, str) and WITHOUT_YEAR.fullmatch(value) and (year := _year(cells)):
        return read_date_in(year, value)
    try:
        return read_date(value, order)
    except UnreadableError as error:
        year = year_in(value) if cells.header.is_paper else None
        # A paper's date may well be `2020 Mar-Apr` or `Spring 2021`.
        if year and not isinstance(error, AmbiguousDateError):
            return read_date_in(year, str(value))
        if str(value).strip().casefold() not in PLACEHOLDERS:
            cells.leave_out(column, error)
    year = year or _year(cells)
    return read_date_in(year, "") if year else None
