"""The fields that queries read whole: a document's source, its date and its metadata."""

import math
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from core.text.folding import fold

SOURCE, PUBLISHED, METADATA = "source", "published", "metadata."
UNBOUNDED = sys.float_info.max
"""Compiled loops assume that no number is infinite."""

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)
_DATE = re.compile(r"(\d{4})(-\d\d)?(-\d\d)?([t ]\d\d:.*)?", re.ASCII)


class Subject(NamedTuple):
    """A document as queries read it."""

    title: str
    text: str
    source: str | None = None
    dated: float = 0.0
    metadata: Mapping[str, Any] | None = None


def fold_value(text: str) -> str:
    return " ".join(fold(text).split())


def _flattened(field: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flattened(f"{field}.{fold_value(key)}", inner)
    elif isinstance(value, list):
        for item in value:
            yield from _flattened(field, item)
    elif value is not None:
        yield field, fold_value(str(value).removesuffix(".0") if isinstance(value, float) else str(value))


def values_of(subject: Subject, *, with_metadata: bool = True) -> Iterator[tuple[str, str]]:
    """Each field's name and folded value.

    >>> list(values_of(Subject("", "", "Wire", metadata={"place": {"Tags": ["EU", 7]}})))
    [('source', 'wire'), ('metadata.place.tags', 'eu'), ('metadata.place.tags', '7')]
    """
    if subject.source:
        yield SOURCE, fold_value(subject.source)
    if with_metadata and subject.metadata:
        yield from _flattened(METADATA.removesuffix("."), subject.metadata)


def number_span(value: str) -> tuple[float, float] | None:
    """The number that a folded value states, and the next one above it."""
    if _NUMBER.fullmatch(value) and abs(number := float(value)) < UNBOUNDED:
        return number, math.nextafter(number, math.inf)
    return None


def date_span(value: str) -> tuple[float, float] | None:
    """The start and end of the year, month, day or moment that a folded value states in ISO 8601."""
    if found := _DATE.fullmatch(value):
        year, month, day, time = found.groups()
        with suppress(ValueError, OverflowError):
            start = datetime.fromisoformat(f"{year}{month or '-01'}{day or '-01'}{time or ''}".upper())
            start = start.replace(tzinfo=start.tzinfo or UTC)
            if time:
                return start.timestamp(), math.nextafter(start.timestamp(), math.inf)
            step = relativedelta(days=1) if day else relativedelta(months=1 if month else 12)
            return start.timestamp(), (start + step).timestamp()
    return None
