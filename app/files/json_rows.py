"""JSON Lines, and JSON with its documents in an array."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import ijson
import orjson

from app.files.decoding import lines_of
from app.files.rows import Location, Rejection, Row

ENVELOPES = {"documents", "profiles", "items", "articles", "entries", "records", "results", "data"}


def _row(location: Location, value: Any) -> Row | Rejection:
    if isinstance(value, dict):
        return Row(location, value)
    return Rejection(location, f'expected an object such as {{"text": "…"}}, found {str(value)[:40]!r}')


def _array_path(start: str) -> str | None:
    """Where the array of objects is, going by the start of the text: at the top or just under it."""
    with suppress(ijson.JSONError):
        for path, event, _ in ijson.parse(start.encode(), allow_comments=True):
            key = path.removesuffix(".item")
            if (path, event) == ("", "start_array"):
                return "item"
            if event == "start_map" and key != path and key in ENVELOPES:
                return str(path)
    return None


def _line_rows(blocks: Iterable[str], name: str) -> Iterator[Row | Rejection]:
    for number, line in enumerate(lines_of(blocks), 1):
        if line.isspace():
            continue
        try:
            yield _row(Location(name, number), orjson.loads(line))
        except orjson.JSONDecodeError as error:
            yield Rejection(Location(name, number), f"not JSON at column {error.colno}: {error.msg}")


def _values(blocks: Iterable[str], path: str) -> Iterator[Any]:
    parsed = ijson.sendable_list()
    parser = ijson.items_coro(parsed, path, use_float=True, multiple_values=True, allow_comments=True)
    try:
        for block in filter(None, blocks):
            parser.send(block.encode())
            yield from parsed
            parsed.clear()
        parser.close()
    except ijson.JSONError:
        yield from parsed
        raise
    yield from parsed


def _item_rows(blocks: Iterable[str], name: str, path: str) -> Iterator[Row | Rejection]:
    number = 0
    try:
        for number, value in enumerate(_values(blocks, path), 1):
            yield _row(Location(name, number, "item"), value)
    except ijson.JSONError as error:
        cause = " ".join(" ".join(str(error).splitlines()[:2]).split())
        yield Rejection(Location(name, number + 1, "item"), f"not JSON, so reading stopped here ({cause})")


def json_rows(start: str, blocks: Iterable[str], name: str, *, by_line: bool) -> Iterator[Row | Rejection]:
    """Either kind, whatever the file's name promised. `start` is how the text in `blocks` begins."""
    first_line = start.lstrip().partition("\n")[0].strip()
    if not first_line or (by_line and first_line != "{" and not first_line.startswith("[")):
        return _line_rows(blocks, name)
    if path := _array_path(start):
        return _item_rows(blocks, name, path)
    return _line_rows(blocks, name) if first_line.endswith("}") else _item_rows(blocks, name, "")
