"""Cells as people fill them in: names, texts and lists."""

import re
import unicodedata
from contextlib import suppress
from typing import Any

import orjson

from app.connectors.files.rows import UnreadableError
from app.domain.errors import Invalid

PLACEHOLDERS = frozenset(["", "?", "-", "na", "n/a", "nan", "null", "none"])
"""What people and programs write in a cell that has no value."""
QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_MAX_UNCOUNTED_LENGTH = 200_000
"""JSON of this length is within every limit of `check_json_size`."""


def read_name(value: Any) -> str:
    """An id, a source or a topic, without the differences that nobody can see."""
    text = value if isinstance(value, str) else read_text(value)
    return (text if text.isascii() else unicodedata.normalize("NFC", text)).strip()


def read_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return "\n\n".join(map(read_text, value))
    if isinstance(value, dict):
        raise UnreadableError(f"expected text, found the object {str(value)[:60]}")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_size(text: str) -> None:
    # Imported here because it loads Numba, which commands seldom need.
    from app.domain.json_size import check_json_size

    try:
        check_json_size(text.encode(errors="replace"))
    except Invalid as error:
        raise UnreadableError("its JSON has too many values") from error


def read_json(value: Any) -> Any:
    """A cell's list or object, which a table can hold only as JSON text; any other value as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        if len(value) > _MAX_UNCOUNTED_LENGTH:
            _check_size(value)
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
