"""Time each training job in a real service with 5,000 labels and 50,000 unlabelled documents.

uv run --group benchmarks python -m benchmarks.training_jobs CORPUS_FOLDER
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.corpora import load
from benchmarks.tables import table
from tests.services import Service

LABELS, UNLABELLED, BATCH = 5000, 50_000, 1000
SEARCH = {"search_centres": [100, 220], "search_variance_thresholds": [0, 1e-4], "runs": 2}
JOBS = {
    "`rbf`": {"kind": "rbf"},
    "`rbf`, a search of 4 candidates, 2 runs": {"kind": "rbf", "params": SEARCH},
    "`pheromone`": {"kind": "pheromone"},
}


def _stream(folder: Path) -> tuple[list[dict[str, str]], dict[str, bool]]:
    """Newsgroup posts, and which of the first are on computers. Shortened copies make up the number."""
    records = load(folder, "20newsgroups")
    documents = []
    for number in range(LABELS + UNLABELLED):
        copy, at = divmod(number, len(records))
        text = records[at].text[copy * len(records[at].text) // 10 :]
        documents.append({"id": str(number), "title": records[at].title, "text": f"{text} copy{copy}"})
    return documents, {str(at): records[at].topics[0].startswith("comp.") for at in range(LABELS)}


def _watch(service: Any, job: dict[str, Any], probe: dict[str, str]) -> list[str]:
    """Run a job, and meanwhile keep asking the API for a score."""
    workers = psutil.Process(service.process.pid).children(recursive=True)
    busy = -sum(sum(worker.cpu_times()[:2]) for worker in workers)
    started, memory, waits = time.monotonic(), 0, []
    id = service.api.call("POST", "/jobs", job | {"profile": "computers"})["id"]
    while (reply := service.api.get(f"/jobs/{id}"))["state"] in ("queued", "running"):
        asked = time.monotonic()
        service.api.scores("computers", probe)
        waits.append(time.monotonic() - asked)
        memory = max(memory, sum(worker.memory_info().rss for worker in workers))
        time.sleep(0.05)
    if reply["state"] != "succeeded":
        raise SystemExit(f"The job {reply['state']}: {reply['error']}")
    busy += sum(sum(worker.cpu_times()[:2]) for worker in workers)
    seconds = time.monotonic() - started
    return [
        f"{seconds:.0f} s",
        f"{busy:.0f} s",
        f"{memory / 1e6:,.0f} MB",
        f"{np.quantile(waits, 0.99) * 1e3:.0f} ms",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds 20newsgroups.jsonl.gz")
    documents, labels = _stream(parser.parse_args().folder)
    with tempfile.TemporaryDirectory() as data, Service(Path(data)) as service:
        for first in range(0, len(documents), BATCH):
            service.api.post(*documents[first : first + BATCH])
        service.api.settle()
        service.api.profile("computers")
        for first in range(0, LABELS, BATCH):
            service.api.label("computers", dict([*labels.items()][first : first + BATCH]))
        service.api.settle()
        rows = {name: _watch(service, job, documents[-1]) for name, job in JOBS.items()}
    headings = [
        "Job, with its comparison",
        "Time",
        "Processor time",
        "Worker's peak memory",
        "A score meanwhile, p99",
    ]
    table(headings, rows)


if __name__ == "__main__":
    main()
