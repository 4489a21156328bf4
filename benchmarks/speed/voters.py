"""Ingest among 1,000 profiles with 200 labels and rules each, while twenty people vote."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.speed.queries import Queries
from benchmarks.speed.workload import Document, Workload, seconds, stocked, wait_for_rest, workload
from benchmarks.tables import header, row
from tests.services import Api

PROFILES, LABELS, PHRASES = 1000, 200, 10
VOTERS, SECONDS_BETWEEN_VOTES = 20, 2
REQUESTS, PAUSE_SECONDS = 600, 0.015


def _teach(api: Api, work: Workload) -> None:
    queries, rng = Queries(work), np.random.default_rng(1)
    for number in range(PROFILES):
        relevant = work.of_topic(number)
        places = {*rng.permutation(relevant)[: LABELS // 4].tolist()}
        while len(places) < LABELS:
            places.add(int(rng.integers(len(work.history))))
        api.call("PATCH", f"/profiles/p{number}", {"rules": {"never": queries.phrases(PHRASES)}})
        api.label(f"p{number}", {work.history[place]["id"]: place in relevant for place in places})


@contextmanager
def _voting(api: Api, work: Workload) -> Iterator[list[float]]:
    done, waits = threading.Event(), []

    def vote(number: int) -> None:
        rng = np.random.default_rng()
        while not done.wait(rng.uniform(0, 2 * SECONDS_BETWEEN_VOTES)):
            place = int(rng.integers(len(work.history)))
            label = {work.history[place]["id"]: place in work.of_topic(number)}
            waits.append(1000 * seconds(lambda label=label: api.label(f"p{number}", label)))

    with ThreadPoolExecutor(VOTERS) as people:
        votes = people.map(vote, range(VOTERS))
        try:
            yield waits
        finally:
            done.set()
        list(votes)


def _ingest(api: Api, arriving: Iterator[Document]) -> list[float]:
    """The median and the 99th percentile, in milliseconds."""
    waits = []
    for _ in range(REQUESTS):
        waits.append(1000 * seconds(lambda: api.call("POST", "/documents", next(arriving))))
        time.sleep(PAUSE_SECONDS)
    return np.percentile(waits, [50, 99]).tolist()


def run(folder: Path) -> None:
    work = workload(folder, "reuters21578")
    with stocked(work, PROFILES) as service:
        api, arriving = service.api, work.spliced(10**6)
        # A stream of this size does not outgrow its space during the run.
        api.post(*(next(arriving) for _ in range(5000)))
        api.run_job("reindex")
        _teach(api, work)
        header("The voters' model", "Quiet, median ms", "99th", "With votes", "99th", "Ratio", "A vote, ms")
        for model in "adaptive", "centroid", "pheromone", "rbf":
            for number in range(VOTERS):
                api.call("PATCH", f"/profiles/p{number}", {"model": model})
            api.settle(900)
            api.post()
            wait_for_rest(service)
            quiet = _ingest(api, arriving)
            with _voting(api, work) as votes:
                busy = _ingest(api, arriving)
            row(f"`{model}`", *quiet, *busy, busy[1] / quiet[1], float(np.median(votes)))
