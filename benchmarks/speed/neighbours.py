"""Ingest's latency while another user, with an ordinary key, asks too much."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.speed.workload import Document, seconds, stocked, workload
from benchmarks.tables import header, row
from tests.services import Api

SECONDS = 5
PROFILES = 100


def _flood(port: int, key: str, target: str, body: bytes, clients: int) -> Counter[int]:
    """Count the statuses of a request that clients repeat. After a refusal, each waits for a second."""
    head = f"{target} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\nConnection: close\r\n"
    request = b"%bContent-Length: %d\r\n\r\n%b" % (head.encode(), len(body), body)
    statuses, end = Counter[int](), time.monotonic() + SECONDS

    async def client() -> None:
        while time.monotonic() < end:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(request)
            statuses[status := int((await reader.read()).split(maxsplit=2)[1])] += 1
            writer.close()
            await asyncio.sleep(status != 200)

    async def crowd() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    asyncio.run(crowd())
    return statuses


def _latencies(api: Api, documents: Iterator[Document]) -> list[float]:
    """The median, the 99th percentile and the longest, in milliseconds."""
    times, end = [], time.monotonic() + SECONDS
    while time.monotonic() < end:
        times.append(1000 * seconds(lambda: api.call("POST", "/documents", next(documents))))
        # A steady trickle, too small to start a reindex.
        time.sleep(0.02)
    return np.percentile(times, [50, 99, 100]).tolist()


def run(folder: Path) -> None:
    work = workload(folder, "reuters21578")
    empty_items = b'{"documents": [%b{}]}' % (b"{}," * 20_000_000)
    floods = {
        "300 clients read a queue": ("GET /v1/profiles/grain/queue", b"", 300),
        "60 MB bodies of `{}` items": ("POST /v1/score", empty_items, 1),
    }
    header("The other user", "Median ms", "99th percentile", "Longest", "Their statuses")
    with stocked(work, PROFILES) as service, ThreadPoolExecutor(1) as thread:
        feeder, other = service.api.with_key("ingest"), service.api.with_key("user", user="other")
        other.profile("grain", description="wheat harvest and grain exports")
        other.get("/profiles/grain/queue")
        documents, port = work.spliced(10**6), service.api.http.base_url.port
        row("Quiet", *_latencies(feeder, documents), "")
        for name, flood in floods.items():
            statuses = thread.submit(_flood, port, other.key, *flood)
            latencies = _latencies(feeder, documents)
            row(name, *latencies, ", ".join(f"{n} of {status}" for status, n in statuses.result().items()))
