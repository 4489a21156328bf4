"""CSV, TSV and spreadsheets: a header somewhere near the top, and rows under it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from app.connectors.files.rows import Columns, Location, Rejection, Row, UnreadableError
from app.connectors.files.sheet_size import check_sheet_sizes
from app.domain.plurals import counted

ROWS_SEARCHED_FOR_HEADER = 50
# The first is in no header, so a table of one column is not cut at its commas.
DELIMITERS = "\x1f,;\t|"
FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
"""A start that makes a spreadsheet run a cell. Exports put an apostrophe before it."""
# Databases write ="0012" so that a spreadsheet does not turn it into a number or a date.
TEXT_FORMULA = re.compile(r'="([^"]*)"')
# The last line of a table copied from a chat or a Markdown page.
CODE_FENCE = ["```"]
TOTALS = frozenset(["Total", "TOTAL", "Totals", "Grand Total", "Grand total", "Sum"])

csv.field_size_limit(1 << 26)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=delimiter), [])


def _likeliest_cells(line: str) -> list[str]:
    """Under the delimiter that gives the most cells without leaving a quote in one."""
    splits = (_cells(line, delimiter) for delimiter in DELIMITERS)
    return max(splits, key=lambda cells: ('"' not in "".join(cells), len(cells)))


def header_in(line: str, columns: Columns) -> tuple[int, str]:
    """How many fields the line names, and the delimiter under which it does."""
    counts = {delimiter: columns.recognised(_cells(line, delimiter)) for delimiter in DELIMITERS}
    best = max(counts, key=counts.__getitem__)
    return counts[best], best


def _header_position(counts: Iterable[int]) -> int | None:
    """The first row to name two fields, or else the first to name one: `Title,My export` is not a header."""
    position = None
    for number, count in enumerate(islice(counts, ROWS_SEARCHED_FOR_HEADER)):
        if count > 1:
            return number
        if count and position is None:
            position = number
    return position


class NoHeaderError(UnreadableError):
    """No row of a table names a column that is needed. `cells` are those of its first row."""

    def __init__(self, cells: Sequence[Any], columns: Columns) -> None:
        self.cells = [name for cell in cells if (name := str(cell).strip())]
        wanted = [name for field in columns.essential for name in columns.names[field][:2]]
        super().__init__(
            f"no column is named {' or '.join(wanted)}; the table begins {', '.join(self.cells)[:80]!r}. "
            f"Add a header, or say which column to read, as in --column {columns.essential[0]}=NAME"
        )


def _are_totals(cells: Sequence[Any]) -> bool:
    return "" in cells and any(cells) and all(re.fullmatch(r"[-\d.,]*", str(cell)) for cell in cells)


class _Header:
    def __init__(self, cells: Sequence[Any]) -> None:
        self._cells = cells
        self._names: list[str] = []
        for number, cell in enumerate(cells, 1):
            name = str(cell).strip() or f"column {number}"
            self._names.append(f"{name} ({number})" if name in self._names else name)

    def row(self, location: Location, cells: Sequence[Any]) -> Iterator[Row | Rejection]:
        """The row under these names; nothing for an empty row or the header again."""
        width = len(self._names)
        if cells == self._cells or cells == CODE_FENCE or not any(map(str.strip, map(str, cells))):
            return
        if len(cells) > width and any(cell.strip() for cell in cells[width:]):
            found = f"{len(cells)} cells under {counted(width, 'column')}"
            reason = f"{found}; put quotes around text with a delimiter"
            yield Rejection(location, reason)
        elif cells[0] in TOTALS and _are_totals(cells[1:]):
            yield Rejection(
                location, "this looks like a row of totals; if it is a document, fill its other cells"
            )
        else:
            if len(cells) < width:
                cells = [*cells, *repeat("", width - len(cells))]
            yield Row(location, dict(zip(self._names, cells, strict=False)))


def _unescape_formula(cell: str) -> str:
    if text := TEXT_FORMULA.fullmatch(cell):
        return text[1]
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def _requoted(line: str, tabs: int) -> str:
    """Databases write tab-separated files without quoting, so a title may simply begin with a quote."""
    if not (line.startswith('"') or '\t"' in line):
        return line
    cells = line.rstrip("\n").split("\t")
    is_whole_row = len(cells) > tabs and not any(cells[tabs + 1 :])
    # The first cell may be the end, and the last the start, of a quoted text of several lines.
    is_part = any(cell.count('"') % 2 for cell in (cells[0], cells[-1])) or cells[0].startswith('""')
    if is_whole_row and not is_part:
        try:
            next(csv.reader([line], delimiter="\t", strict=True))
        except csv.Error:
            return "\t".join('"' + cell.replace('"', '""') + '"' for cell in cells) + "\n"
    return line


def csv_rows(lines: Iterator[str], name: str, columns: Columns) -> Iterator[Row | Rejection]:
    top: list[str] = []

    def counts() -> Iterator[int]:
        for line in lines:
            top.append(line)
            yield header_in(line, columns)[0]

    above = _header_position(counts())
    if above is None:
        if first := next(filter(str.strip, top), None):
            raise NoHeaderError(_likeliest_cells(first), columns)
        return
    delimiter = header_in(top[above], columns)[1]
    lines = chain(top[above:], lines)
    if delimiter == "\t":
        lines = map(_requoted, lines, repeat(top[above].count("\t")))
    # Unless strict, a quote that is never closed would swallow the rows after it unnoticed.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    header = _Header(next(reader))
    while True:
        location = Location(name, above + reader.line_num + 1)
        try:
            cells = [_unescape_formula(cell) if cell[:1] in "'=" and cell else cell for cell in next(reader)]
            yield from header.row(location, cells)
        except StopIteration:
            return
        except csv.Error as error:
            reason = f"a quote is left open or not doubled ({error})"
            yield Rejection(location, f"{reason}; skipped to the end of line {above + reader.line_num}")


def _whole(cell: Any) -> Any:
    """A spreadsheet keeps 12 as 12.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def workbook_rows(content: bytes, name: str, columns: Columns) -> Iterator[Row | Rejection]:
    """The rows of every visible sheet that has a header."""
    found = False
    first: list[Any] = []
    for title, rows in sheets(content):
        top = list(islice(rows, ROWS_SEARCHED_FOR_HEADER))
        first = first or next(filter(any, top), [])
        above = _header_position(columns.recognised([str(cell) for cell in cells]) for cells in top)
        if above is not None:
            found, header = True, _Header(top[above])
            for number, cells in enumerate(chain(top[above + 1 :], rows), above + 2):
                location = Location(name, number, f"sheet {title}, row")
                yield from header.row(location, [_whole(cell) for cell in cells])
    if first and not found:
        raise NoHeaderError(first, columns)


def sheets(content: bytes) -> Iterator[tuple[str, Iterator[list[Any]]]]:
    check_sheet_sizes(content)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            for about in workbook.sheets_metadata:
                if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                    sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
                    if sheet.height:
                        yield about.name, sheet.iter_rows()
    except CalamineError as error:
        raise UnreadableError(f"not a workbook that opens ({error}); save it again as xlsx or CSV") from error
