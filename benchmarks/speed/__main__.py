"""Time Tamiz and its peers, and print the tables of docs/performance.md.

uv run --group benchmarks python -m benchmarks.speed FOLDER [PART ...]

Set TEST_POSTGRES_URL to time Postgres too. Run nothing else meanwhile.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
from pathlib import Path

from benchmarks.speed import (
    encoder,
    idle,
    in_memory,
    ingest,
    nats,
    neighbours,
    pages,
    prepared,
    queries,
    reading,
    replicas,
    size,
    streams,
    voters,
)

PARTS = {
    "voters": voters.run,
    "memory": in_memory.run,
    "batches": ingest.batches,
    "encoder": encoder.run,
    "auto": encoder.importing,
    "singles": ingest.singles,
    "prepared": prepared.run,
    "nats": nats.run,
    "streams": streams.run,
    "replicas": replicas.run,
    "rules": queries.rules,
    "alerts": queries.alerts,
    "search": queries.search,
    "feedback": reading.feedback,
    "reading": reading.run,
    "neighbours": neighbours.run,
    "pages": pages.run,
    "idle": idle.run,
    "small": size.small,
    "large": size.large,
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("folder", type=Path, help="holds the corpora that docs/methods.md describes")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
arguments = parser.parse_args()
for part in arguments.parts or PARTS:
    print(f"\n## {part}\n", flush=True)
    PARTS[part](arguments.folder)
