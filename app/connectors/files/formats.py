"""From a path or a stream to rows, in whichever format it turns out to be."""

import csv
import io
import os
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO

from app.connectors.files import bibtex, ris, tagged
from app.connectors.files.decoding import Advance, decoded, lines_of, unpacked
from app.connectors.files.json_rows import json_rows, line_rows
from app.connectors.files.rows import (
    REFERENCE_FORMATS,
    Columns,
    Format,
    Layout,
    Location,
    ReadOptions,
    Rejection,
    Row,
    UnreadableError,
)
from app.connectors.files.tables import NoHeaderError, csv_rows, header_in, workbook_rows
from app.connectors.files.values import read_name

SUFFIXES = {
    **dict.fromkeys([".jsonl", ".ndjson"], Format.JSONL),
    ".json": Format.JSON,
    **dict.fromkeys([".csv", ".tsv", ".tab"], Format.CSV),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], Format.XLSX),
    ".ris": Format.RIS,
    **dict.fromkeys([".nbib", ".medline"], Format.MEDLINE),
    **dict.fromkeys([".ciw", ".isi"], Format.WOS),
    ".enw": Format.ENDNOTE,
    **dict.fromkeys([".bib", ".bibtex"], Format.BIBTEX),
    **dict.fromkeys([".txt", ".text", ".md"], Format.TEXT),
    **dict.fromkeys([".html", ".htm", ".xhtml"], Format.HTML),
}
STANDARD_INPUT = "standard input"
REFERENCE_STARTS = {
    Format.RIS: ris.START,
    **{format: dialect.start for format, dialect in tagged.DIALECTS.items()},
    Format.BIBTEX: bibtex.START,
}
PREAMBLE_CHARACTERS = 1000
WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def _suffix(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def named_format(name: str, reading: ReadOptions) -> Format | None:
    """The format that the user or the file's suffix gives."""
    return reading.format or SUFFIXES.get(_suffix(name))


def starts_like_json(start: str) -> bool:
    first_line = start.lstrip().partition("\n")[0]
    return first_line.strip() in ("{", "[") or first_line.replace(" ", "").startswith(('{"', "[{"))


def _reference_format(start: str, within: int) -> Format | None:
    """The format whose first reference begins soonest, if one does within so many characters."""
    found = {
        first.start(): format
        for format, pattern in REFERENCE_STARTS.items()
        if (first := pattern.search(start)) and first.start() <= within
    }
    return found[min(found)] if found else None


def _evident_format(start: str, named: Format | None, columns: Columns) -> Format | None:
    """Databases save tables and references as .txt, PubMed's format as .ris, and a pipe has no name."""
    start = start.lstrip()
    if named not in (None, Format.TEXT, *REFERENCE_FORMATS):
        return _reference_format(start[:PREAMBLE_CHARACTERS], 0)
    if starts_like_json(start):
        return Format.JSONL
    if references := _reference_format(start[: 20 * PREAMBLE_CHARACTERS], PREAMBLE_CHARACTERS):
        return references
    return Format.CSV if header_in(start.partition("\n")[0], columns)[0] > 1 else None


def _plain_rows(text: IO[str], name: str, *, is_guess: bool) -> Iterator[Row | Rejection]:
    for number, line in enumerate(lines_of(text), 1):
        if is_guess and line.startswith('{"'):
            reason = "JSON among lines of plain text; give --format jsonl or --format lines"
            yield Rejection(Location(name, number), reason)
        elif line.strip():
            yield Row(Location(name, number), {"text": line.rstrip("\n")})


def _text_rows(
    content: io.BufferedReader,
    name: str,
    named: Format | None,
    reading: ReadOptions,
    columns: Columns,
    id: str | None,
) -> Iterator[Row | Rejection]:
    def announce(encoding: str) -> None:
        if reading.note and not encoding.startswith("utf"):
            remedy = "if letters look wrong, save it as UTF-8, or give --encoding"
            reading.note(f"{name}: read as {encoding}; {remedy}")

    start, text = decoded(content, reading.encoding, announce)
    if not reading.format:
        evident = _evident_format(start, named, columns)
        if reading.note and named is Format.TEXT and evident is Format.CSV:
            reading.note(f"{name}: read as a table; if it is prose, give --format text")
        named = evident or named
    format = named or (Format.LINES if name == STANDARD_INPUT else Format.TEXT)
    reading.layouts[name] = Layout(format)
    match format:
        case Format.JSONL if reading.format:
            yield from line_rows(text, name)
        case Format.JSONL | Format.JSON:
            yield from json_rows(start, text, name, columns, by_line=named is Format.JSONL)
        case Format.CSV:
            yield from csv_rows(lines_of(text), name, columns)
        case Format.RIS:
            yield from ris.ris_rows(lines_of(text), name)
        case Format.BIBTEX:
            yield from bibtex.bibtex_rows("".join(lines_of(text)), name)
        case _ if format in tagged.DIALECTS:
            yield from tagged.tagged_rows(lines_of(text), name, tagged.DIALECTS[format])
        case Format.LINES:
            yield from _plain_rows(text, name, is_guess=not reading.format)
        case whole:
            if named is None and "\0" in start:
                raise UnreadableError("not text, nor any other format that is read")
            if not start.strip():
                raise UnreadableError("the file is empty")
            yield Row(Location(name), {"id": id, whole.value: "".join(lines_of(text)).strip()})


def _parsed(
    content: io.BufferedReader, name: str, reading: ReadOptions, columns: Columns, id: str | None
) -> Iterator[Row | Rejection]:
    suffix, named = _suffix(name), named_format(name, reading)
    if named is None and suffix and not suffix[1:].isdigit():
        raise UnreadableError(
            f"{suffix} files are not read; use JSON Lines, JSON, CSV, TSV, xlsx, RIS, MEDLINE, BibTeX, "
            "text or HTML, and --format if it is one of them"
        )
    # Databases name tab-separated text .xls, and people rename a workbook to .csv.
    if not reading.format and (named is Format.CSV or suffix == ".xls"):
        named = Format.XLSX if content.peek().startswith(WORKBOOK_MAGIC) else Format.CSV
    if named is Format.XLSX:
        reading.layouts[name] = Layout(named)
        return workbook_rows(content.read(), name, columns)
    return _text_rows(content, name, named, reading, columns, id)


def stream_rows(
    stream: IO[bytes],
    name: str,
    columns: Columns,
    reading: ReadOptions,
    *,
    advance: Advance | None = None,
    id: str | None = None,
) -> Iterator[Row | Rejection]:
    """The rows of one file. `id` is for a file that is a single document."""
    try:
        yield from _parsed(unpacked(stream, advance), name, reading, columns, id)
    except UnreadableError as error:
        if isinstance(error, NoHeaderError):
            reading.layouts[name].add_to_header(error.cells)
        yield Rejection(Location(name), str(error))
    except (OSError, EOFError, zlib.error, csv.Error, UnicodeError) as error:
        yield Rejection(Location(name), f"damaged, so reading stopped ({error})")


def files_under(path: Path) -> Iterator[Path]:
    """A file itself, or the files of a folder at any depth in order of name, without the hidden ones."""
    try:
        children = sorted(path.iterdir())
    except OSError:
        yield path
        return
    for child in children:
        # Office leaves a ~$ file beside each open workbook, and a link to a folder may lead in a circle.
        if not child.name.startswith((".", "~$")) and not (child.is_symlink() and child.is_dir()):
            yield from files_under(child)


def _id_within(folder: Path, file: Path) -> str:
    place = f"{folder.resolve().name}/{file.relative_to(folder).as_posix().removesuffix('.gz')}"
    # macOS keeps accents apart from their letters, and an old archive's names need not be UTF-8.
    return read_name(os.fsencode(place).decode(errors="backslashreplace"))


def path_rows(
    path: Path, columns: Columns, reading: ReadOptions, *, advance: Advance | None = None
) -> Iterator[Row | Rejection]:
    """The rows of a file, or of all files in a folder, where a text's id is its path from the folder on."""
    for file in files_under(path):
        id = None if file == path else _id_within(path, file)
        try:
            with file.open("rb") as stream:
                yield from stream_rows(stream, str(file), columns, reading, advance=advance, id=id)
        except OSError as error:
            yield Rejection(Location(str(file)), f"cannot be opened: {error.strerror}")
