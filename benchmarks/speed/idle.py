"""What the API and its worker use while nothing happens, and how soon a webhook then gets a match."""

import os
import queue
import tempfile
import threading
import time
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import psycopg

from benchmarks.tables import side_by_side
from core.rate import DAY
from tests.services import POSTGRES, Service, empty_postgres

SECONDS = int(os.environ.get("IDLE_SECONDS", 300))
PROBE_SECONDS = 10
# Postgres may hold a session's counts back for ten seconds.
SETTLE_SECONDS = 12

_received: queue.SimpleQueue[float] = queue.SimpleQueue()


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        _received.put(time.monotonic())
        self.send_response_only(204)
        self.end_headers()


def _used(service: Service, url: str | None) -> tuple[float, int, int]:
    """Seconds of CPU, bytes that the processes wrote, and transactions on Postgres."""
    api, transactions = psutil.Process(service.process.pid), 0
    everyone = [api, *api.children(recursive=True)]
    if url and POSTGRES:
        with psycopg.connect(POSTGRES) as connection:
            [[transactions]] = connection.execute(
                "SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = %s",
                [psycopg.conninfo.conninfo_to_dict(url)["dbname"]],
            )
    return (
        sum(sum(process.cpu_times()[:2]) for process in everyone),
        sum(process.io_counters().write_bytes for process in everyone),
        transactions,
    )


def _delay(service: Service, number: int) -> float:
    time.sleep(1.1)
    service.api.post(f"Report {number} on wheat")
    stored_at = time.monotonic()
    return _received.get(timeout=60) - stored_at


def _measure(on_postgres: bool, webhook: str) -> dict[str, float]:
    with (
        tempfile.TemporaryDirectory() as folder,
        empty_postgres() if on_postgres else nullcontext() as url,
        Service(Path(folder), database_url=url, allowed_networks="127.0.0.1/32") as service,
    ):
        service.api.profile("wheat", rules={"always": "wheat"})
        service.api.call("POST", "/profiles/wheat/webhooks", {"url": webhook})
        _delay(service, 0)
        time.sleep(SETTLE_SECONDS)
        before, began = _used(service, url), time.monotonic()
        for _ in range(SECONDS // PROBE_SECONDS):
            service.api.http.get("/readyz").raise_for_status()
            time.sleep(PROBE_SECONDS)
        after, seconds = _used(service, url), time.monotonic() - began
        cpu, written, transactions = ((new - old) / seconds for new, old in zip(after, before, strict=True))
        return {
            "CPU, ms a second": 1000 * cpu,
            "Written by the processes, MB a day": written * DAY / 1e6,
            "Postgres transactions a minute": 60 * transactions,
            "From a match to its webhook, slowest of 5, ms": 1000
            * max(_delay(service, n) for n in range(1, 6)),
        }


def run(folder: Path) -> None:
    with HTTPServer(("127.0.0.1", 0), _Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        webhook = f"http://127.0.0.1:{server.server_port}/"
        databases = ["SQLite", "Postgres"] if POSTGRES else ["SQLite"]
        side_by_side("Idle", {name: _measure(name == "Postgres", webhook) for name in databases})
        server.shutdown()
