"""The sparse block of a document's source, author, tags and short metadata values."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from core.rows import Rows
from core.text.words import fold, term_id

MAX_FIELDS, MAX_IN_LIST = 64, 16
MAX_VALUE_LENGTH = 100
_NOT_FIELDS = {"enclosures"}

Field = tuple[str, str]
"""A name and one value."""


def _flattened(name: str, value: Any) -> Iterator[Field]:
    if isinstance(value, Mapping):
        for key in sorted(value.keys() - _NOT_FIELDS):
            yield from _flattened(f"{name}.{key}" if name else key, value[key])
    elif isinstance(value, list):
        for item in value[:MAX_IN_LIST]:
            yield from _flattened(name, item)
    elif isinstance(value, str | int) and 0 < len(text := str(value).strip()) <= MAX_VALUE_LENGTH:
        yield name, text


def fields_of(source: str | None, metadata: Mapping[str, Any] | None) -> dict[int, Field]:
    """A document's fields by id. Case makes no difference, and fractions and long texts are left out.

    >>> list(fields_of("wire", {"tags": ["oil", "Oil"], "place": {"region": "EU"}, "price": 1.5}).values())
    [('source', 'wire'), ('place.region', 'EU'), ('tags', 'Oil')]
    """
    found = [("source", source)] if source else []
    found += islice(_flattened("", metadata), MAX_FIELDS) if metadata else ()
    return {term_id(fold(f"{name[:MAX_VALUE_LENGTH]}={value}")): (name, value) for name, value in found}


def field_rows(fields: Sequence[Mapping[int, Field]]) -> Rows:
    """Every field weighs 1. Each profile's feature scales decide which of them count."""
    ids = np.array([id for some in fields for id in some], np.uint32)
    return Rows(np.cumsum([0, *map(len, fields)]), ids, np.ones(len(ids), np.float32))
