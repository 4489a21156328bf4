"""Many small private streams: the memory that they take, and how soon one that was evicted answers."""

import os
import random
import tempfile
from pathlib import Path
from statistics import median, quantiles

from benchmarks.speed.size import megabytes, peaks_of
from benchmarks.speed.workload import seconds, workload
from benchmarks.tables import header, row
from tests.services import Service

STREAMS = int(os.environ.get("STREAMS", 1000))
DOCUMENTS, PROFILES, TIMED = 500, 3, 50


def run(folder: Path) -> None:
    work, rng = workload(folder, "reuters21578"), random.Random(0)
    with tempfile.TemporaryDirectory() as data, Service(Path(data)) as service, peaks_of(service) as peaks:
        api = service.api
        api.http.timeout = None
        for number in range(STREAMS):
            documents, stream = rng.sample(work.stream, DOCUMENTS), f"s{number}"
            api.stream(stream)
            api.post(*documents, stream=stream)
            for profile in range(PROFILES):
                api.profile(
                    f"{stream}-{profile}", stream=stream, description=documents[profile]["title"] or "oil"
                )
                api.label(f"{stream}-{profile}", {documents[profile]["id"]: True})
        api.settle(3600)
        requests = {
            "A document": lambda stream: api.post(rng.choice(work.history), stream=stream),
            "A queue": lambda stream: api.get(f"/profiles/{stream}-0/queue"),
            "Nearest terms": lambda stream: api.request("GET", "/terms/dollar", stream=stream),
        }
        # Each stream is asked once, in the order of making, so each has long been evicted.
        names, times = (f"s{number}" for number in range(STREAMS)), {name: [] for name in requests}
        for _ in range(TIMED):
            for name, request in requests.items():
                times[name].append(1000 * seconds(lambda request=request: request(next(names))))
        header("The first request to an evicted stream", "Median ms", "95th percentile")
        for name, found in times.items():
            row(name, median(found), quantiles(found, n=20)[-1])
        for stream in names:
            requests["A queue"](stream)
        print()
        header(f"{STREAMS:,} streams", "MB")
        row("API and worker, after a request to each stream", megabytes(service)[1])
        row("The same, at their peak", peaks[1])
