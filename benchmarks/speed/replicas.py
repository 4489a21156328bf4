"""How often two replicas on Postgres wait for each other's locks."""

import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path

import psycopg

from benchmarks.speed.workload import Document, workload
from benchmarks.tables import header, row
from tests.services import Api, Service, empty_postgres

DOCUMENTS, BATCH = 3000, 20
WAITING = """
    SELECT min(wait_event || ' in ' || split_part(query, ' ', 1)) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'
"""


def _write(api: Api, stream: str, documents: list[Document]) -> None:
    for batch in batched(documents, BATCH):
        api.post(*batch, stream=stream)
        api.label(stream, {batch[0]["id"]: True})


def run(folder: Path) -> None:
    work = workload(folder, "reuters21578")
    with (
        tempfile.TemporaryDirectory() as data,
        empty_postgres() as url,
        Service(Path(data), "--no-worker", database_url=url) as one,
        Service(Path(data), "--no-worker", database_url=url) as other,
        psycopg.connect(url, autocommit=True) as observer,
        ThreadPoolExecutor(2) as writers,
    ):
        for stream in "a", "b", "c":
            one.api.stream(stream)
            one.api.profile(stream, stream=stream, description="wheat and grain")
        header("Two replicas write to", "Samples of `pg_stat_activity`", "With a wait for a lock", "Which")
        for name, streams in ("Different streams", "ab"), ("One stream", "cc"):
            halves = [list(work.spliced(DOCUMENTS, start)) for start in (0, DOCUMENTS)]
            writing = [*map(writers.submit, [_write] * 2, [one.api, other.api], streams, halves, strict=True)]
            samples = []
            while not all(each.done() for each in writing):
                samples.append(observer.execute(WAITING).fetchone()[0])
                observer.execute("SELECT pg_sleep(0.002)")
            for each in writing:
                each.result()
            waits = Counter(filter(None, samples))
            row(
                name,
                len(samples),
                waits.total(),
                ", ".join(f"{count} {kind}" for kind, count in waits.items()),
            )
