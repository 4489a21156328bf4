"""JSON Lines, and JSON with its documents in an array."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

import ijson
import orjson

from app.connectors.files.decoding import BLOCK_BYTES, lines_of
from app.connectors.files.rows import Columns, Location, Rejection, Row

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


def line_rows(text: IO[str], name: str) -> Iterator[Row | Rejection]:
    for number, line in enumerate(lines_of(text), 1):
        if not line or line.isspace():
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


def _unwrapped(rows: Iterator[Row | Rejection], name: str, columns: Columns) -> Iterator[Row | Rejection]:
    """The rows, unless there is only one and it is an envelope with nothing of a document's own."""
    top = list(islice(rows, 1))
    if top and isinstance(top[0], Row) and not columns.recognised(list(top[0].values)):
        arrays = [
            items for key, items in top[0].values.items() if key in ENVELOPES and isinstance(items, list)
        ]
        top += islice(rows, 1)
        if len(top) == 1 and (items := next(filter(None, arrays), None)):
            return (_row(Location(name, number, "item"), item) for number, item in enumerate(items, 1))
    return chain(top, rows)


def json_rows(
    start: str, text: IO[str], name: str, columns: Columns, *, by_line: bool
) -> Iterator[Row | Rejection]:
    """Either kind, whatever the file's name promised. `start` is how the text begins."""
    first_line, _, rest = (part.strip() for part in start.lstrip().partition("\n"))
    path = _array_path(start)
    by_line = by_line or (first_line.endswith("}") and (rest.startswith("{") or not path))
    if not first_line or (by_line and first_line != "{" and not first_line.startswith("[")):
        return _unwrapped(line_rows(text, name), name, columns)
    # A whole array may stand on one line.
    return _item_rows(lines_of(text, BLOCK_BYTES), name, path or "")
