"""What commands print: results on standard output, and all else on standard error."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import orjson
import typer

if TYPE_CHECKING:
    from rich.progress import Progress

# Control characters, and the marks that reverse the direction of what follows.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d)[\d:.]*(?:Z|\+00:00)")
HEADLINE_LENGTH = 100

Table = Mapping[str, str | Callable[[Any], Any]]
"""Headings, each with the field of an item, or the function of one, that fills its column."""


def printable(text: str) -> str:
    """One line without control characters, so that untrusted text is safe to print."""
    return UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def shown(value: Any) -> str:
    match value:
        case None | "" | []:
            return "-"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.3f}"
        case list():
            return ", ".join(map(shown, value))
        case dict():
            return ", ".join(f"{name} {shown(each)}" for name, each in _flattened(value, "")) or "-"
    return printable(TIMESTAMP.sub(r"\1 \2", value) if TIMESTAMP.fullmatch(value) else value)


def shortened(text: str | None) -> str:
    line = " ".join((text or "")[: 10 * HEADLINE_LENGTH].split())
    return line if len(line) <= HEADLINE_LENGTH else f"{line[: HEADLINE_LENGTH - 1]}…"


def headline(document: Mapping[str, Any]) -> str:
    return shortened(document.get("title") or document.get("text") or document.get("html"))


def note(message: str) -> None:
    # A progress bar replaces `sys.stderr`, so that notes appear above it.
    print(printable(message), file=sys.stderr)


def print_json(value: Any) -> None:
    typer.echo(orjson.dumps(value))


def report(reply: Any, message: str, *, as_json: bool) -> None:
    """The outcome of a change: a sentence for people, or the service's reply for scripts."""
    if as_json:
        print_json(reply)
    else:
        typer.echo(printable(message))


def print_items(items: Iterable[Any], columns: Table, *, as_json: bool = False, if_empty: str = "") -> None:
    """A table for people, or one JSON object a line for scripts."""
    if as_json:
        for item in items:
            print_json(item)
        return
    fills = columns.values()
    rows = [
        [shown(item.get(fill) if isinstance(fill, str) else fill(item)) for fill in fills] for item in items
    ]
    if rows:
        _print_grid(list(columns), rows)
    else:
        note(if_empty)


def print_fields(item: Mapping[str, Any], *, as_json: bool) -> None:
    if as_json:
        print_json(item)
    else:
        _print_grid(None, [[name, shown(value)] for name, value in _flattened(item, "")])


def _flattened(item: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in item.items():
        label = prefix + printable(name).replace("_", " ")
        if isinstance(value, dict) and value:
            yield from _flattened(value, f"{label}: ")
        else:
            # A measure may be 220 or 0.0002, where a column of scores is better aligned.
            yield label, f"{value:.4g}" if isinstance(value, float) and abs(value) < 1e4 else value


def _print_grid(headings: list[str] | None, rows: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Table as Grid

    grid = Grid(box=None, show_header=headings is not None, pad_edge=False)
    for number, heading in enumerate(headings or ["", ""]):
        # Only the last column wraps, so that an id can always be copied whole.
        grid.add_column(heading, no_wrap=number < len(rows[0]) - 1, overflow="fold")
    for row in rows:
        grid.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False)
    fixed = sum(max(map(len, column)) + 2 for column in [*zip(headings or rows[0], *rows, strict=True)][:-1])
    if not console.is_terminal or console.width < fixed + 20:
        console.width = 100_000
    for line in console.render_lines(grid, pad=False):
        typer.echo("".join(part.text for part in line).rstrip())


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, if that is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    console = Console(stderr=True, markup=False, emoji=False, highlight=False)
    hidden = not console.is_terminal
    with Progress(
        *columns, console=console, transient=True, disable=hidden, redirect_stdout=False
    ) as progress:
        yield progress
