"""What the statements of app/storage/prepared.py save, against running each through SQLAlchemy."""

import tempfile
from contextlib import closing, nullcontext
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from sqlalchemy import Connection

from app.domain.documents import NewDocument
from app.domain.streams import DEFAULT_STREAM
from app.runtime.stream import RuntimeCache
from app.services.ingest import Ingestor
from app.storage.database import Database
from app.storage.prepared import Prepared
from benchmarks.speed.workload import seconds, workload
from benchmarks.tables import header, row
from tests.services import SECRET_KEY

DOCUMENTS = 2000


def _through_sqlalchemy(self: Prepared, connection: Connection, /, **parameters: Any) -> list[Any]:
    result = connection.execute(self._statement, parameters)
    return list(result) if result.returns_rows else []


def run(folder: Path) -> None:
    documents, times = workload(folder, "reuters21578").spliced(DOCUMENTS), ([], [])
    with (
        tempfile.TemporaryDirectory() as data,
        closing(Database(f"sqlite:///{data}/db", SECRET_KEY)) as database,
    ):
        database.migrate()
        ingestor = Ingestor(database, RuntimeCache(database, 1), 1)
        for number, document in enumerate(documents):
            posted = [NewDocument(**document)]
            with patch.object(Prepared, "__call__", _through_sqlalchemy) if number % 2 else nullcontext():
                times[number % 2].append(
                    seconds(lambda posted=posted: ingestor.ingest(DEFAULT_STREAM, posted))
                )
    header("One document in process, SQLite", "Prepared", "Through SQLAlchemy")
    row("Median µs", *(1e6 * median(found) for found in times))
