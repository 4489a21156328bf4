"""The dates of a feed's entries. One that could mean two moments gives none."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

_MAX_LENGTH = 100
_MIN_YEAR = 1500
_MAX_MISSES = 20
"""dateparser tries every language before it gives up, which is slow."""

_UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|\d{13}")
_RFC_822 = re.compile(r"(\w{3}, ?)?\d\d? [A-Za-z]{3} (\d\d){1,2} \d\d?:\d\d(:\d\d)?")
_YEAR_AFTER_ZONE = re.compile(r"(\w{3} \w{3} \d\d?) ([\d:]+ \S+) (\d{4})")
_YEAR_ZERO = re.compile(r"(?<![\d.,+-])000\d")
_NUMERIC_DAY = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_YEAR_FIRST = re.compile(r"(?<![\d+-])\d{4}[./-] ?\d\d?[./-]")
_TIME = r"(?P<local>.*\d:\d\d(?:[.,]\d+)?(?: ?[AaPp]\.?[Mm]\.?)?+)"
_OFFSET = re.compile(
    _TIME + r" ?[A-Z]{0,5} ?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?: ?[A-Z]{1,5}| \(.*\))?"
)
_NAMED_ZONE = re.compile(_TIME + r" ?\(?(?![AP]M$)(?P<zone>[A-Z]{1,5}|\w+/[A-Za-z_/-]+)\)?")
# dateparser takes these for standard time all year.
_REGIONS = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}
# Names that several zones share, with the zone that a feed's language or country implies.
_SHARED_NAMES = {
    "IST": {"in": "Asia/Kolkata", "hi": "Asia/Kolkata", "he": "Asia/Jerusalem", "ie": "Europe/Dublin"},
    "CST": {"zh": "Asia/Shanghai", "": "Etc/GMT+6"},
    "BST": {"bd": "Asia/Dhaka", "bn": "Asia/Dhaka", "": "Etc/GMT-1"},
    "AST": {"ar": "Asia/Riyadh", "ca": "Etc/GMT+4", "us": "Etc/GMT+4"},
    "AMT": {},
    "ECT": {},
    "SST": {},
}


@cache
def _parser(order: str) -> Any:
    # Slow to import, and most feeds never need it.
    from dateparser.date import DateDataParser

    settings: Any = {
        "DATE_ORDER": order,
        "PARSERS": ["absolute-time"],
        "STRICT_PARSING": True,
        "TIMEZONE": "UTC",
        "RETURN_AS_TIMEZONE_AWARE": True,
    }
    return DateDataParser(settings=settings)


class DateReader:
    """Reads the dates of one feed, which together may show whether the day or the month comes first."""

    def __init__(self, texts: Iterable[str], language: str = "") -> None:
        self._locale = [*re.split("[-_]", language.lower()), ""]
        self._misses = 0
        days = [day for text in texts if (day := _NUMERIC_DAY.search(text[:_MAX_LENGTH]))]
        self._orders = {order for day in days for order in self._evident_orders(day)}

    @staticmethod
    def _evident_orders(day: re.Match[str]) -> set[str]:
        return {order for order, part in (("DMY", day[1]), ("MDY", day[3])) if int(part) > 12}

    def read(self, text: str) -> datetime | None:
        """In UTC, which is also the zone of a date that names none."""
        text = " ".join(text.split())
        if len(text) > _MAX_LENGTH or not any(map(str.isdigit, text)) or _YEAR_ZERO.search(text):
            return None
        try:
            moment = self._read(text)
            # The start of Unix time stands for no date, and a year such as 1405 is of another calendar.
            is_real = moment and abs(moment.timestamp()) > 86_400 and moment.year >= _MIN_YEAR
            return moment.astimezone(UTC) if moment and is_real else None
        except ValueError, OverflowError, LookupError, OSError:
            return None

    def _read(self, text: str) -> datetime | None:
        if _UNIX_TIME.fullmatch(text):
            return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
        local, zone = self._split_zone(_YEAR_AFTER_ZONE.sub(r"\1 \3 \2", text))
        moment = self._standard(local) or self._loose(local)
        return moment.replace(tzinfo=zone or moment.tzinfo or UTC) if moment else None

    def _split_zone(self, text: str) -> tuple[str, tzinfo | None]:
        """The text without its zone. A name that dateparser reads rightly stays in the text."""
        if found := _OFFSET.fullmatch(text):
            offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
            return found["local"], timezone(-offset if found["sign"] == "-" else offset)
        if not (found := _NAMED_ZONE.fullmatch(text)):
            return text, None
        local, name = found["local"], found["zone"]
        if name in ("Z", "UT", "UTC", "GMT"):
            return local, UTC
        if name in _SHARED_NAMES:
            meant = [_SHARED_NAMES[name][part] for part in self._locale if part in _SHARED_NAMES[name]]
            return local, ZoneInfo(meant[0])
        return (
            (local, ZoneInfo(_REGIONS.get(name, name))) if name in _REGIONS or "/" in name else (text, None)
        )

    @staticmethod
    def _standard(text: str) -> datetime | None:
        with suppress(ValueError):
            return parsedate_to_datetime(text) if _RFC_822.fullmatch(text) else datetime.fromisoformat(text)
        return None

    def _possible_orders(self, text: str) -> set[str]:
        if _YEAR_FIRST.search(text):
            return {"YMD"}
        if day := _NUMERIC_DAY.search(text):
            usual = {"DMY"} if day[2] == "." else {"DMY", "MDY"}
            return self._evident_orders(day) or self._orders or usual
        return {"DMY", "MDY"}

    def _loose(self, text: str) -> datetime | None:
        if self._misses >= _MAX_MISSES:
            return None
        readings = {_parser(order).get_date_data(text).date_obj for order in self._possible_orders(text)}
        self._misses += readings == {None}
        moment: datetime | None = readings.pop()
        return None if readings else moment
