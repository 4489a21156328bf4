"""The files that a command was given, read under a progress bar."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from app.cli.display import note, progress_bar
from app.cli.exits import CommandError, Exit
from app.connectors.files.rows import Columns, ReadOptions, Rejection, Row, UnreadableError

PIPE = Path("-")


def _standard_input() -> IO[bytes]:
    if sys.stdin is None:
        raise CommandError("Standard input is closed. Pipe documents into the command.", Exit.USAGE)
    # Python cannot exit while a thread waits on the buffered stream.
    return getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)


def _rows(
    paths: Sequence[Path], columns: Columns, reading: ReadOptions, advance: Callable[[int], object] | None
) -> Iterator[Row | Rejection]:
    from app.connectors.files.formats import STANDARD_INPUT, path_rows, stream_rows

    for path in paths:
        if path == PIPE:
            yield from stream_rows(_standard_input(), STANDARD_INPUT, columns, reading)
            continue
        row = None
        for row in path_rows(path, columns, reading, advance=advance):
            yield row
        if row is None:
            note(f"{path} holds nothing to read.")


def chosen(columns: Columns, reading: ReadOptions) -> Columns:
    try:
        return columns.chosen(reading.columns)
    except UnreadableError as error:
        raise CommandError(f"--column: {error}.", Exit.USAGE) from error


@contextmanager
def rows_of(
    paths: Sequence[Path], columns: Columns, reading: ReadOptions
) -> Iterator[Iterator[Row | Rejection]]:
    """The rows of files and folders, or of standard input for `-`, which gets no progress bar."""
    from app.connectors.files.formats import files_under

    if PIPE in paths:
        yield _rows(paths, columns, reading, None)
        return
    size = sum(file.stat().st_size for path in paths for file in files_under(path) if file.is_file())
    with progress_bar() as bar:
        yield _rows(paths, columns, reading, partial(bar.advance, bar.add_task("Reading", total=size)))
