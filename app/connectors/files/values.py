"""Cells as people fill them in: dates, yes and no, names and lists."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import orjson
from dateutil import parser

from app.connectors.files.rows import DateOrder, UnreadableError

YES = "1 1.0 1,0 +1 yes y true t x ✓ relevant include included up sí si ja oui sim verdadero wahr vrai sant"
NO = "0 0.0 0,0 no n false f irrelevant exclude excluded down nein nej non não falso falsch faux falskt"
ANSWERS: dict[str, bool | None] = {
    **dict.fromkeys(YES.split(), True),
    **dict.fromkeys([*NO.split(), "not relevant"], False),
    **dict.fromkeys(["", "?", "-", "na", "n/a", "nan", "null", "none", "maybe", "unsure"], None),
}
# The zone names that mail and RSS allow, in hours from UTC.
ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
NO_YEAR = datetime(1, 1, 1)
# Seconds or milliseconds. Twelve digits that begin like a year are a date with its hour and minute.
UNIX_TIME = re.compile(r"\d{9,10}(\.\d+)?|\d{13}|(?!19|20)\d{12}")
# JavaScript prints `GMT+0100 (Central European Time)`, whose sign dateutil would reverse.
NAMED_OFFSET = re.compile(r"(?:GMT|UTC)([+-][\d:]+)(?: \(.*\))?$")
QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")


def read_name(value: Any) -> str:
    """An id, a source or a topic, without the differences that nobody can see."""
    return unicodedata.normalize("NFC", read_text(value)).strip()


def read_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n\n".join(map(read_text, value))
    if isinstance(value, dict):
        raise UnreadableError(f"expected text, found the object {str(value)[:60]}")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def read_json(value: Any) -> Any:
    """A cell's list or object, which a table can hold only as JSON text; any other value as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(value)
    return value


def read_names(value: Any) -> list[str]:
    value = read_json(value)
    if not isinstance(value, list):
        text = read_name(value)
        # pandas saves a list as Python prints it.
        printed = text.startswith(("['", '["'))
        value = [quoted[1:-1] for quoted in QUOTED.findall(text)] if printed else re.split(r"[;,|]", text)
    return [name for part in value if (name := read_name(part))]


def read_answer(value: Any) -> bool | None:
    """Yes, no, or None for a document that was not judged."""
    word = unicodedata.normalize("NFKC", str(value)).strip().rstrip(".").casefold()
    if word not in ANSWERS:
        raise UnreadableError(f"{value!r} is no label; write yes or no, 1 or 0, or leave it empty")
    return ANSWERS[word]


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is None and name and name not in ZONES:
        raise ValueError(name)
    return ZONES[name] * 3600 if offset is None and name else offset


def _parse_date(text: str, order: DateOrder | None) -> datetime:
    if UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise UnreadableError(f"the date {text} looks like a spreadsheet's day count; format it as a date")
    with suppress(ValueError):
        return datetime.fromisoformat(text)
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
    if others:
        raise UnreadableError(f"the date {text} may be day or month first; give --dates dmy or --dates mdy")
    if first.year == NO_YEAR.year:
        raise ValueError(text)
    return first


def read_date(value: Any, order: DateOrder | None) -> datetime:
    """A moment in UTC, which is also the zone of a date that names none."""
    try:
        moment = _parse_date(value.isoformat() if isinstance(value, date) else read_name(value), order)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except UnreadableError:
        raise
    except (ValueError, OverflowError) as error:
        raise UnreadableError(
            f"{value!r} is no date; write it like 2026-03-14, or leave dates out with --column published="
        ) from error


def read_date_in(year: str, day: str) -> datetime:
    """The most exact date that can be read. Databases write `MAR 15`, `MAY-JUN` or `SPR` beside a year."""
    for text in (day, f"{year} {day}", f"{year} {day.partition('-')[0]}"):
        with suppress(UnreadableError):
            return read_date(text, None)
    return read_date(year, None)
