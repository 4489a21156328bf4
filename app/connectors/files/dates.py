"""Dates as people, spreadsheets and databases write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

from dateutil import parser

from app.connectors.files.rows import DateOrder, UnreadableError
from app.connectors.files.values import read_name

# The zone names that mail and RSS allow, in hours from UTC.
ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
NO_YEAR = datetime(1, 1, 1)
# Seconds or milliseconds. Twelve digits that begin like a year are a date with its hour and minute.
UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|\d{13}|(?!19|20)\d{12}")
DAY_COUNT = re.compile(r"\d{5}([.,]\d+)?")
# JavaScript prints `GMT+0100 (Central European Time)`, whose sign dateutil would reverse.
NAMED_OFFSET = re.compile(r"(?:GMT|UTC)([+-][\d:]+)(?: \(.*\))?$")
YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
MONTH = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?( \d\d?\b)?", re.I)


class AmbiguousDateError(UnreadableError):
    """Nothing says whether the day or the month comes first."""


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is None and name and name not in ZONES:
        raise ValueError(name)
    return ZONES[name] * 3600 if offset is None and name else offset


@lru_cache(maxsize=4096)
def _parse_loosely(text: str, order: DateOrder | None) -> datetime:
    text = NAMED_OFFSET.sub(r"\1", text)
    if re.match(r"\d{4}", text):
        orders = [DateOrder.MDY]
    elif order or re.match(r"\d\d?\.\d", text):
        orders = [order or DateOrder.DMY]
    else:
        orders = list(DateOrder)
    first, *others = {
        parser.parse(text, default=NO_YEAR, dayfirst=each is DateOrder.DMY, tzinfos=_zone) for each in orders
    }
    if first.year == NO_YEAR.year:
        raise ValueError(text)
    if others:
        raise AmbiguousDateError(
            f"the date {text} may be day or month first; give --dates dmy or --dates mdy"
        )
    return first


def _parse(text: str, order: DateOrder | None) -> datetime:
    if UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    if DAY_COUNT.fullmatch(text):
        raise UnreadableError(f"the date {text} looks like a spreadsheet's day count; format it as a date")
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        # pandas writes the year 2024 as 2024.0 in a column that has gaps.
        return _parse_loosely(text.removesuffix(".0"), order)


def read_date(value: Any, order: DateOrder | None) -> datetime:
    """A moment in UTC, which is also the zone of a date that names none."""
    try:
        moment = _parse(value.isoformat() if isinstance(value, date) else read_name(value), order)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except UnreadableError:
        raise
    except (ValueError, OverflowError) as error:
        raise UnreadableError(f"{str(value)[:60]!r} is not a date such as 2026-03-14") from error


def year_in(value: Any) -> int | None:
    """The year in `2024`, `c2019`, `2019-2020` or `Spring 2021`."""
    found = YEAR.search(str(value))
    return int(found[0]) if found else None


def read_date_in(year: int, day: str) -> datetime:
    """The most exact date that can be read. Databases write `MAR 15`, `MAY-JUN` or `SPR` beside a year."""
    if not day:
        return datetime(year, 1, 1, tzinfo=UTC)
    month = MONTH.search(day)
    # Without its year, `29-Feb` would be read as February 2029.
    texts = [day if year_in(day) else f"{year} {day}", *([f"{year} {month[0]}"] if month else [])]
    for text in texts:
        with suppress(UnreadableError):
            if (moment := read_date(text, None)).year in (year, year_in(day)):
                return moment
    return read_date_in(year, "")
