"""Documents over HTTP, committed to disk, at 1,000 profiles."""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import orjson

from benchmarks.speed import peers
from benchmarks.speed.workload import (
    CORPORA,
    DATABASES,
    Document,
    bodies,
    median_ms,
    post_all,
    seconds,
    stocked,
    workload,
)
from benchmarks.tables import header, row
from tests.services import ADMIN_KEY, free_port, wait_until

PROFILES = 1000
CLIENTS = 32
GROWN = 40_000


def batches(folder: Path) -> None:
    header("Documents", "Database", "Tamiz", "Vowpal Wabbit in memory", "Ratio")
    for name, kind in CORPORA.items():
        work = workload(folder, name)
        encoded = list(bodies(work.stream))
        for database in DATABASES:
            with stocked(work, PROFILES, database) as service:
                ours = len(work.stream) / seconds(
                    lambda service=service, encoded=encoded: post_all(service, encoded)
                )
            theirs = peers.vowpal_wabbit(work.stream, PROFILES)
            row(kind, database, ours, theirs, ours / theirs)


async def _crowd(port: int, requests: Iterator[bytes]) -> None:
    """Clients on bare sockets: an HTTP library would use more of the machine than the service does."""

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in requests:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 200"):
                raise SystemExit(head.decode())
            await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))


def _one_by_one(http: httpx.Client, documents: Sequence[Document]) -> tuple[float, float]:
    """One client's median milliseconds, and the documents a second of many."""
    headers = {"Authorization": f"Bearer {ADMIN_KEY}", "Content-Type": "application/json"}
    encoded = [*map(orjson.dumps, documents)]
    alone = median_ms(
        lambda body: http.post("/v1/documents", content=body, headers=headers).raise_for_status(),
        encoded[:500],
    )
    head = "POST /v1/documents HTTP/1.1\r\nHost: x\r\n" + "".join(
        f"{name}: {value}\r\n" for name, value in headers.items()
    )
    requests = [
        b"%bContent-Length: %d\r\n\r\n%b" % (head.encode(), len(body), body) for body in encoded[500:]
    ]
    return alone, len(requests) / seconds(lambda: asyncio.run(_crowd(http.base_url.port, iter(requests))))


@contextmanager
def _bare_route() -> Iterator[httpx.Client]:
    port = free_port()
    command = [
        sys.executable,
        "-m",
        "uvicorn",
        "benchmarks.speed.bare:app",
        f"--port={port}",
        "--log-level=error",
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, env=os.environ | {"BARE_DATABASE": f"{folder}/bare.db"}) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http,
    ):

        def answers() -> bool:
            with suppress(httpx.TransportError):
                return http.get("/openapi.json").is_success
            return False

        try:
            wait_until(answers)
            yield http
        finally:
            server.terminate()


def singles(folder: Path) -> None:
    work = workload(folder, "reuters21578")
    header("Service", "Stream", "One client, median ms", f"{CLIENTS} clients, documents a second")
    for database in DATABASES:
        with stocked(work, PROFILES, database) as service:
            api, name = service.api, f"Tamiz, {database}"
            row(name, "New, so the worker reindexes all the while", *_one_by_one(api.http, work.stream))
            post_all(service, list(bodies(work.spliced(GROWN))))
            api.settle()
            api.run_job("reindex")
            api.post()
            later = list(work.spliced(len(work.stream), GROWN))
            row(name, "Grown, between two reindexes", *_one_by_one(api.http, later))
    with _bare_route() as http:
        row("Bare FastAPI route, SQLite", "", *_one_by_one(http, work.stream))
