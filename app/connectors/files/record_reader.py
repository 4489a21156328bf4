"""From the rows of one file to its records."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from app.connectors.files.cells import Cells
from app.connectors.files.date_order import DateOrders
from app.connectors.files.decisions import covidence_list, read_answer, read_decision, take_tool_notes
from app.connectors.files.file_report import FileReport
from app.connectors.files.formats import STANDARD_INPUT
from app.connectors.files.header import Header, read_header
from app.connectors.files.record import LOCAL_ID, Record
from app.connectors.files.row_dates import read_published
from app.connectors.files.row_labels import read_labels, tool_decision
from app.connectors.files.row_papers import complete_paper
from app.connectors.files.rows import REFERENCE_FORMATS, Columns, ReadOptions, Rejection, Row, UnreadableError
from app.connectors.files.values import read_json, read_name, read_text
from app.connectors.files.withholding import vote_columns, withhold, withhold_plain_decisions

NOT_A_WORD = re.compile(r"</?\w+>|\W+")
ROWS_SEARCHED_FOR_VOTES = 100
ABSTRACKR_DIVIDER = "citations that are not yet labeled by anyone"


def _read_source(value: Any) -> str:
    return read_name(value.get("name") or value.get("title") or value if isinstance(value, dict) else value)


TEXT_READERS: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(["title", "text", "html"], read_text),
    **dict.fromkeys(["id", "url", "profile"], read_name),
    "source": _read_source,
}


class RecordReader:
    """Makes records of the rows of one file."""

    def __init__(self, file: str, columns: Columns, reading: ReadOptions) -> None:
        self.report = FileReport(file, reading)
        self._columns = columns
        self._reading = reading
        self._orders = DateOrders(columns)
        # A pipe may never end, so there only the rows so far count.
        self._may_buffer = file != STANDARD_INPUT
        self._votes: set[str] = set()
        self._header = lru_cache(maxsize=256)(self._read_header)
        # Hashes, so that a large file takes little memory.
        self._title_of_doi: dict[int, int] = {}
        self._covidence_list = None if "relevant" in reading.columns else covidence_list(file)
        if self._covidence_list and reading.note:
            reading.note(f"{file}: by its name, this is Covidence's list of {self._covidence_list} papers")

    def records(self, rows: Iterator[Row | Rejection]) -> Iterator[Record | Rejection]:
        if self.report.layout.format in REFERENCE_FORMATS:
            rows = map(self._with_chosen_tags, rows)
        elif self._may_buffer:
            rows = self._with_votes_found(rows)
        yield from self._records(rows)
        self.report.finish()

    def _with_chosen_tags(self, row: Row | Rejection) -> Row | Rejection:
        """The user may name a reference's tag as a column, by its key in the metadata."""
        if isinstance(row, Row):
            tags = row.values["metadata"]
            row.values.update(
                {name: tags.pop(name) for name in self._reading.columns.values() if name in tags}
            )
        return row

    def _with_votes_found(self, rows: Iterator[Row | Rejection]) -> Iterator[Row | Rejection]:
        """In a table of papers, look ahead for columns of votes under a reviewer's bare name."""
        top = list(islice(rows, 1))
        first = top[0].values if top and isinstance(top[0], Row) else {}
        if read_header(tuple(first), self._columns, self._reading.columns).is_paper:
            top += islice(rows, ROWS_SEARCHED_FOR_VOTES)
            self._votes = vote_columns(row.values for row in top if isinstance(row, Row))
        return chain(top, rows)

    def _read_header(self, names: tuple[str, ...]) -> Header:
        header = read_header(names, self._columns, self._reading.columns)
        header.private.extend(name for name in names if name in self._votes)
        self.report.add_header(names, header)
        return header

    def _records(self, rows: Iterator[Row | Rejection]) -> Iterator[Record | Rejection]:
        for row in rows:
            if isinstance(row, Rejection):
                yield row
                continue
            header = self._header(tuple(row.values))
            dates = not self._reading.dates and header.fields.get("published")
            if dates and self._orders.observe(row, dates) and self._may_buffer:
                self._may_buffer = False
                yield from self._records(self._orders.buffered(chain([row], rows)))
            elif not (header.reviewers and ABSTRACKR_DIVIDER in row.values.values()):
                yield self._record(row, header)

    def _record(self, row: Row, header: Header) -> Record | Rejection:
        location, values = row
        # Every row passes here, so the tests for a blank and for plain text are written out.
        filled = values.copy()
        for name, value in values.items():
            if value is None or (type(value) is str and (not value or value.isspace())):
                del filled[name]
        metadata = filled.copy()
        record = Record(location=location, is_paper=header.is_paper, metadata=metadata)
        used: dict[str, str] = {}
        for field, names in header.fields.items():
            for name in names:
                if name in filled:
                    metadata.pop(name, None)
                    if (read := TEXT_READERS.get(field)) is None:
                        used[field] = name
                    elif read is read_text and type(filled[name]) is str:
                        setattr(record, field, filled[name])
                    else:
                        try:
                            setattr(record, field, read(filled[name]))
                        except UnreadableError as error:
                            self.report.left_out(location, name, error)
                    break
        if not (record.text or record.title or record.html):
            found = ", ".join(name for name, value in values.items() if value) or "nothing"
            return Rejection(location, f"no title, text or html; it has {found[:200]}")
        if record.id and LOCAL_ID.fullmatch(record.id):
            record.has_local_id = True
        if "relevant" in used and self._reading.strict_labels and not header.is_paper:
            try:
                read_decision(filled[used["relevant"]])
            except UnreadableError as error:
                return Rejection(location, str(error))
        if used or metadata or header.is_paper:
            self._complete(record, Cells(location, header, filled, used, self.report))
        return record

    def _complete(self, record: Record, cells: Cells) -> None:
        """Read all but the plain texts."""
        if column := cells.used.get("published"):
            order = self._reading.dates or self._orders.of(cells.location, column)
            record.published = read_published(cells, order)
        nested = cells.read("metadata", read_json)
        if not isinstance(nested, dict):
            nested = {} if nested is None else {"metadata": nested}
        if record.is_paper or "doi" in nested or "pmid" in nested or "journal" in nested:
            record.is_paper = True
            record.metadata |= nested
            self._read_decision(record, cells)
            complete_paper(record, cells)
            if "doi" in cells.used:
                self._drop_shared_doi_id(record)
        else:
            self._read_decision(record, cells)
            # Untouched, so that an export is imported as it was.
            record.metadata |= nested

    def _drop_shared_doi_id(self, record: Record) -> None:
        """The abstracts of a conference may share one DOI. Only the first title has it as its id."""
        if record.title and record.id == f"doi:{record.metadata.get('doi')}":
            title = hash(NOT_A_WORD.sub("", record.title).casefold())
            if self._title_of_doi.setdefault(hash(record.id), title) != title:
                record.id = None

    def _read_decision(self, record: Record, cells: Cells) -> None:
        """Set the label, and take everything that reveals it out of the metadata."""
        metadata, chosen, header = record.metadata, self._reading.columns, cells.header
        notes = take_tool_notes(metadata) if record.is_paper or header.has_notes else None
        if notes and not record.id and "id" not in chosen:
            record.id = notes.id()
        withheld = {} if record.is_paper else withhold_plain_decisions(metadata)
        for name in header.private:
            if name in metadata:
                withheld[name] = metadata.pop(name)
        if self._covidence_list:
            record.relevant = read_answer(self._covidence_list)
        elif (notes or header.reviewers) and "relevant" not in cells.used and "relevant" not in chosen:
            record.relevant = tool_decision(cells, notes)
        read_labels(record, cells)
        if record.is_paper:
            withheld |= withhold(metadata)
        if withheld:
            self.report.withheld(withheld)
        if record.relevant is not None:
            self.report.decisions += 1
        elif self.report.is_searching:
            self.report.search_for_decisions(metadata | withheld)
