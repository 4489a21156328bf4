"""Memory, disk and time in a small installation and in a large one."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from app.encoder.cache import MAX_IDLE_SECONDS
from benchmarks.speed import reading
from benchmarks.speed.workload import Workload, bodies, post_all, seconds, stocked, workload
from benchmarks.tables import header, row
from tests.services import Service

LARGE_PROFILES = 10_000
LARGE_DOCUMENTS = int(os.environ.get("LARGE_DOCUMENTS", 1_000_000))
STEP = 20_000
TIMEOUT_SECONDS = 900


def megabytes(service: Service) -> tuple[float, float]:
    """Resident memory of the API process, and of it and its workers with shared pages counted once."""
    api = psutil.Process(service.process.pid)
    everyone = [api, *api.children(recursive=True)]
    return api.memory_info().rss / 1e6, sum(process.memory_full_info().pss for process in everyone) / 1e6


@contextmanager
def peaks_of(service: Service) -> Iterator[list[float]]:
    peaks, done = [0.0, 0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            with suppress(psutil.Error):
                peaks[:] = map(max, peaks, megabytes(service), strict=False)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peaks
    finally:
        done.set()
        watcher.join()


def _rate(service: Service, work: Workload, start: int) -> float:
    encoded = list(bodies(work.spliced(STEP, start)))
    return STEP / seconds(lambda: post_all(service, encoded))


def small(folder: Path) -> None:
    """Encoding the stories takes about twenty minutes on two cores."""
    work = workload(folder, "reuters21578")
    header("10 profiles, 50,000 documents", "MB after every kind of request", "At the peak")
    for encoder in "off", "on":
        documents = work.spliced(50_000 - len(work.history))
        with stocked(work, 10, encoder=encoder) as service, peaks_of(service) as peaks:
            post_all(service, list(bodies(documents)))
            service.api.settle(TIMEOUT_SECONDS)
            reading.timed(service)
            service.api.run_job("reindex")
            # The worker lets go of an encoder that it does not use.
            time.sleep(2 * MAX_IDLE_SECONDS if encoder == "on" else 0)
            row(f"Encoder {encoder}", megabytes(service)[1], peaks[1])


def _disk(service: Service) -> None:
    with closing(sqlite3.connect(service.folder / "tamiz.db")) as connection:

        def total(query: str) -> float:
            return connection.execute(query).fetchone()[0] / 1e6

        text = total("SELECT sum(length(CAST(title || text AS BLOB))) FROM documents")
        matches = total("SELECT sum(length(matches)) / 6 FROM arrivals")
        learned = total("SELECT sum(length(arrays)) FROM models") + total(
            "SELECT sum(length(array)) FROM space_arrays"
        )
    row("Text, MB", text)
    row("Matches, millions", matches)
    row("Models and context vectors, MB", learned)
    row("Database, MB", sum(path.stat().st_size for path in service.folder.glob("tamiz.db*")) / 1e6)
    row("3 × text + 16 bytes a match + models and context vectors, MB", 3 * text + 16 * matches + learned)


def large(folder: Path) -> None:
    work = workload(folder, "reuters21578")
    header(f"{LARGE_PROFILES:,} profiles, {LARGE_DOCUMENTS:,} documents", "")
    with stocked(work, LARGE_PROFILES) as service, peaks_of(service) as peaks:
        api = service.api
        for start in range(0, LARGE_DOCUMENTS, STEP):
            is_timed = start + STEP in (100_000, LARGE_DOCUMENTS)
            if is_timed:
                api.settle(TIMEOUT_SECONDS)
                api.post()
            rate = _rate(service, work, start)
            if is_timed:
                row(f"Documents a second at {start + STEP:,}", rate)
        api.settle(TIMEOUT_SECONDS)
        job, waits = api.call("POST", "/jobs", {"kind": "reindex"}), []
        arriving = work.spliced(10**6, LARGE_DOCUMENTS)
        while (job := api.get(f"/jobs/{job['id']}"))["state"] != "succeeded":
            waits.append(1000 * seconds(lambda: api.call("POST", "/documents", next(arriving))))
            time.sleep(0.05)
        waits.append(1000 * seconds(lambda: api.call("POST", "/documents", next(arriving))))
        row("Reindex with all refits while documents arrive, s", job["result"]["timings"]["total"])
        row("A document meanwhile, median ms", sorted(waits)[len(waits) // 2])
        row("The longest wait, at the swap, ms", max(waits))
        for name, milliseconds in reading.timed(service).items():
            row(f"{name}, ms", milliseconds)
        row("API process at its peak, MB", peaks[0])
        service.kill()
        row("Ready after kill -9, s", seconds(service.start))
        _disk(service)
