"""Whether 02/04/2026 has the day or the month first, going by the other dates in its column."""

import pickle
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from tempfile import SpooledTemporaryFile

from app.connectors.files.rows import Columns, DateOrder, Location, Rejection, Row

DAY_AND_MONTH = re.compile(r"\s*(?:[^\W\d]+\.?,? )?(\d\d?) ?([/.-]) ?(\d\d?) ?\2 ?(?:\d{4}|\d\d)(?!\d)")
BATCH_SIZE = 100
MAX_BYTES_IN_MEMORY = 1 << 20


class DateOrders:
    """The orders that the dates of one file show, for each column of each sheet."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._shown: defaultdict[tuple[str, str], set[DateOrder]] = defaultdict(set)

    def of(self, location: Location, column: str) -> DateOrder | None:
        """None if the column shows neither order, or both."""
        shown = self._shown.get((location.unit, column), ())
        return next(iter(shown)) if len(shown) == 1 else None

    def observe(self, row: Row, columns: Iterable[str]) -> bool:
        """Learn from the row's dates, and say whether one of them could be read both ways."""
        is_ambiguous = False
        for column in columns:
            if isinstance(value := row.values[column], str) and (found := DAY_AND_MONTH.match(value)):
                first, second = int(found[1]), int(found[3])
                if max(first, second) <= 12:
                    is_ambiguous = is_ambiguous or first != second
                elif min(first, second) <= 12 and max(first, second) <= 31:
                    self._shown[row.location.unit, column].add(DateOrder.DMY if first > 12 else DateOrder.MDY)
        return is_ambiguous

    def buffered(self, rows: Iterator[Row | Rejection]) -> Iterator[Row | Rejection]:
        """The rows, once all of them have been observed."""
        with SpooledTemporaryFile(MAX_BYTES_IN_MEMORY) as spool:
            batches = 0
            while batch := list(islice(rows, BATCH_SIZE)):
                for row in batch:
                    if isinstance(row, Row):
                        self.observe(row, self._columns.arranged(tuple(row.values)).get("published", ()))
                pickle.dump(batch, spool)
                batches += 1
            spool.seek(0)
            for _ in range(batches):
                yield from pickle.load(spool)
