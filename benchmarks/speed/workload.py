"""The documents and profiles that are timed, and a service that holds them."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import batched
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import orjson
import psutil

from benchmarks.corpora import load
from tests.services import POSTGRES, Service, empty_postgres

CORPORA = {"reuters21578": "English, short", "20newsgroups": "English, long", "chinese": "Chinese"}
DATABASES = ["SQLite", "Postgres"] if POSTGRES else ["SQLite"]
BATCH = 500

Document = dict[str, str]


class Workload:
    """The first quarter of a corpus is history, from which each profile takes three examples of one topic."""

    def __init__(self, folder: Path, name: str) -> None:
        records = load(folder, name)
        documents = [
            {"id": f"d{at}", "title": r.title or "", "text": r.text or ""} for at, r in enumerate(records)
        ]
        self.history, self.stream = documents[: len(records) // 4], documents[len(records) // 4 :]
        self._by_topic = defaultdict(list)
        for at, record in enumerate(records[: len(self.history)]):
            for topic in record.topics:
                self._by_topic[topic].append(at)

    def of_topic(self, profile: int) -> list[int]:
        """Places in the history. Topics that make up much of the stream are nobody's standing interest."""
        topics = [places for places in self._by_topic.values() if 5 <= len(places) <= len(self.history) / 8]
        return topics[profile % len(topics)]

    def examples(self, profiles: int) -> list[list[int]]:
        rng = np.random.default_rng(1)
        return [rng.choice(self.of_topic(at), 3, replace=False).tolist() for at in range(profiles)]

    def spliced(self, count: int, start: int = 0) -> Iterator[Document]:
        """Any number of distinct documents, each the first half of one and the second half of another."""
        for number in range(start, start + count):
            turn, place = divmod(number, len(self.stream))
            one, other = self.stream[place], self.stream[(place + turn + 1) % len(self.stream)]
            text = one["text"][: len(one["text"]) // 2] + other["text"][len(other["text"]) // 2 :]
            yield {"id": f"s{number}", "title": one["title"], "text": text}


workload = cache(Workload)


def bodies(documents: Iterable[Document]) -> Iterator[bytes]:
    return (orjson.dumps({"documents": batch}) for batch in batched(documents, BATCH))


def post_all(service: Service, encoded: Sequence[bytes]) -> None:
    """Post batches from two clients, and leave the replies unread."""
    with ThreadPoolExecutor(2) as clients:
        list(
            clients.map(
                lambda body: (
                    service.api.request("POST", "/documents/batch", body).raise_for_status().status_code
                ),
                encoded,
            )
        )


@contextmanager
def stocked(
    work: Workload, profiles: int, database: str = "SQLite", encoder: str = "off"
) -> Iterator[Service]:
    """A service with the history and profiles p0, p1 and so on, all fitted."""
    with (
        tempfile.TemporaryDirectory() as folder,
        empty_postgres() if database == "Postgres" else nullcontext() as url,
        Service(Path(folder), database_url=url, encoder=encoder) as service,
    ):
        api = service.api
        api.http.timeout = None
        api.settle(600)
        post_all(service, list(bodies(work.history)))
        api.settle()
        for number, places in enumerate(work.examples(profiles)):
            api.profile(f"p{number}")
            api.label(f"p{number}", {work.history[place]["id"]: True for place in places})
        api.post()
        # The models are stored in the background.
        time.sleep(2)
        yield service


def wait_for_rest(service: Service) -> None:
    """Until the jobs have ended, and the API has done what it does in the background after a large batch."""
    service.api.settle(900)
    process = psutil.Process(service.process.pid)
    while process.cpu_percent(1.5) > 5:
        pass


def seconds(work: Callable[[], Any]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def median_ms(work: Callable[[Any], Any], items: Iterable[Any]) -> float:
    return 1000 * median(seconds(lambda item=item: work(item)) for item in items)
