"""Time `tamiz import` beside the batch route, and measure its memory as the file grows.

uv run --group benchmarks python -m benchmarks.importing CORPUS

CORPUS is any file that `tamiz import` reads. Its documents are repeated under new ids to fill the rows.
With --papers each gets a DOI and a title of its own, so that the import has papers to match.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import httpx
import orjson
import psutil

from app.cli.client import Client, route
from app.cli.read_ahead import MAX_ITEMS
from app.cli.temporary import temporary_service
from app.connectors.files.records import Record, read_records
from app.connectors.files.rows import Format
from app.connectors.files.writers import write_rows
from benchmarks.tables import header, row

Document = dict[str, Any]
Service = tuple[str, str]


@contextmanager
def fresh_service(profiles: list[str]) -> Iterator[Service]:
    with temporary_service() as service, Client(*service) as client:
        for number, description in enumerate(profiles):
            client.call("PUT", route("profiles", f"profile-{number}"), {"description": description})
        yield service


def time_route(service: Service, documents: list[Document]) -> float:
    """The route at its best: the bodies are encoded beforehand, and the replies are not parsed."""
    url, key = service
    starts = range(0, len(documents), MAX_ITEMS)
    bodies = [orjson.dumps({"documents": documents[start : start + MAX_ITEMS]}) for start in starts]
    with httpx.Client(headers={"Authorization": f"Bearer {key}"}, timeout=None, trust_env=False) as http:
        began = time.perf_counter()
        for body in bodies:
            http.post(url + route("documents", "batch"), content=body).raise_for_status()
        taken = time.perf_counter() - began
        assert http.get(url + route("stats")).json()["documents"] == len(documents)
    return taken


def time_import(service: Service, file: Path) -> tuple[float, int]:
    """Seconds from the command's start to its exit, and its peak resident memory in bytes."""
    environment = os.environ | dict(zip(["TAMIZ_URL", "TAMIZ_KEY"], service, strict=True))
    command = [sys.executable, "-m", "app", "import", str(file), "--json"]
    began, peak = time.perf_counter(), 0
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, watched.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"The import ended with status {process.returncode}.")
    return time.perf_counter() - began, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--profiles", type=int, default=100)
    parser.add_argument("--papers", action="store_true")
    arguments = parser.parse_args()
    corpus = [record for record in read_records(arguments.corpus) if isinstance(record, Record)]
    documents = [
        record.document() | {"id": str(number)}
        for number, record in enumerate(islice(cycle(corpus), arguments.rows))
    ]
    for number, document in enumerate(documents if arguments.papers else []):
        document["title"] = f"{document.get('title', '')} ({number})"
        document["metadata"] = {"doi": f"10.5555/{number}", "year": 2024}
    profiles = [record.title or record.text for record in corpus[: arguments.profiles]]

    header("Path", "Rows", "Documents a second", "Share of the route", "Peak memory, MB")
    with fresh_service(profiles) as service:
        route_rate = len(documents) / time_route(service, documents)
    row("Batch route", len(documents), route_rate, "", "")
    whole, tenth = len(documents), len(documents) // 10
    for format, rows in ((Format.JSONL, whole), (Format.CSV, whole), (Format.CSV, tenth)):
        with fresh_service(profiles) as service, tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / f"documents.{format}"
            file.write_bytes(b"".join(write_rows(documents[:rows], format)))
            seconds, peak = time_import(service, file)
        share = f"{rows / seconds / route_rate:.2f}" if rows == whole else ""
        row(f"Import, {format}", rows, rows / seconds, share, round(peak / 1e6))


if __name__ == "__main__":
    main()
