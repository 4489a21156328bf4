"""What rules cost, how fast many queries are matched beside tantivy, and how long a search takes."""

import os
import random
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import batched, pairwise
from pathlib import Path
from statistics import median, quantiles

import numpy as np
import tantivy

from app.runtime.search_indexer import MIN_BATCH_SIZE
from benchmarks.speed.workload import (
    DATABASES,
    Document,
    Workload,
    bodies,
    post_all,
    seconds,
    stocked,
    workload,
)
from benchmarks.tables import header, row
from core.query.parsing import parse
from core.query.percolator import Percolator
from core.query.values import Subject
from tests.services import Service

SEARCHED = int(os.environ.get("SEARCHED", 1_000_000))
ROUNDS, ROUND_SIZE, ALERTS, SEARCHES = 5, 5000, 10_000, 200


class Queries:
    """Draws from the words and pairs of words that stand in 5 to 100 documents of the history."""

    def __init__(self, work: Workload) -> None:
        texts = [re.findall(r"[a-z]+", document["text"].lower()) for document in work.history]
        words = Counter(word for text in texts for word in dict.fromkeys(text) if len(word) > 3)
        pairs = Counter(f"{one} {two}" for text in texts for one, two in dict.fromkeys(pairwise(text)))
        self._words, self._pairs = (
            [each for each, n in found.items() if 5 <= n <= 100] for found in (words, pairs)
        )
        self._rng = random.Random(0)

    def phrases(self, count: int) -> list[str]:
        return self._rng.sample(self._words, count // 2) + self._rng.sample(self._pairs, count // 2)

    def query(self) -> str:
        form = self._rng.choice(
            ["{0}", '"{3}"', "{0} OR {1}", "{0} AND ({1} OR {2})", '({0} OR "{3}") AND {1}']
        )
        return form.format(*self.phrases(6))


def _cost_of_rules(plain: Service, ruled: Service, work: Workload, start: int) -> list[float]:
    """The median microseconds for a document, without rules and with them. The two take turns."""
    times: tuple[list[float], ...] = [], []
    for round in range(start, start + ROUNDS):
        encoded = list(bodies(work.spliced(ROUND_SIZE, round * ROUND_SIZE)))
        for service, found in zip((plain, ruled), times, strict=True):
            service.api.post()
            found.append(1e6 * seconds(lambda s=service, e=encoded: post_all(s, e)) / ROUND_SIZE)
            service.api.settle()
            # It indexes what has come meanwhile, which would slow the other.
            time.sleep(3)
    return [median(found) for found in times]


def rules(folder: Path) -> None:
    work = workload(folder, "reuters21578")
    queries = Queries(work)
    header("Rules, among 1,000 profiles", "Without, µs a document", "With", "Ratio")
    with stocked(work, 1000) as plain, stocked(work, 1000) as ruled:
        for case, (profiles, phrases) in enumerate([(1000, 10), (200, 200)]):
            for number in range(1000):
                never = queries.phrases(phrases) if number < profiles else []
                ruled.api.call("PATCH", f"/profiles/p{number}", {"rules": {"never": never}})
            without, with_rules = _cost_of_rules(plain, ruled, work, case * ROUNDS)
            row(f"{phrases} phrases on each of {profiles:,}", without, with_rules, with_rules / without)


def _tamiz(texts: Sequence[str]) -> Callable[[Sequence[Document]], int]:
    percolator = Percolator.of(list(map(parse, texts)))
    return lambda some: len(np.flatnonzero(percolator.match([Subject(d["title"], d["text"]) for d in some])))


def _tantivy(texts: Sequence[str]) -> Callable[[Sequence[Document]], int]:
    """It has no percolator, so each batch is indexed in memory, and every query is run on that."""
    schema = tantivy.SchemaBuilder().add_text_field("text").build()
    parsed = [tantivy.Index(schema).parse_query(text, ["text"]) for text in texts]

    def match(some: Sequence[Document]) -> int:
        index = tantivy.Index(schema)
        writer = index.writer(num_threads=1)
        for document in some:
            writer.add_document(tantivy.Document(text=[document["title"], document["text"]]))
        writer.commit()
        index.reload()
        searcher = index.searcher()
        return sum(len(searcher.search(query, len(some), count=False).hits) for query in parsed)

    return match


def alerts(folder: Path) -> None:
    work = workload(folder, "reuters21578")
    queries = Queries(work)
    texts = [queries.query() for _ in range(ALERTS)]
    matchers = _tamiz(texts), _tantivy(texts)
    header("Documents a batch", "Tamiz, a second", "tantivy", "Ratio", "Tamiz's matches", "tantivy's")
    for size in (10, 500, 5000):
        rates, counts = [], []
        for match in matchers:
            match(work.history[:1])
            batches, began = list(batched(work.stream[: min(10 * size, 5000)], size)), time.perf_counter()
            counts.append(sum(map(match, batches)))
            rates.append(sum(map(len, batches)) / (time.perf_counter() - began))
        row(size, *rates, rates[0] / rates[1], *counts)


def search(folder: Path) -> None:
    work = workload(folder, "reuters21578")
    queries = Queries(work)
    kinds = {
        "Drawn at random": queries.query,
        "Two common words": lambda: "said year",
        "A prefix": lambda: "acqui*",
        "Common words, seldom a phrase": lambda: '"year said"',
    }
    header(f"{SEARCHED:,} documents", "Query", "Median ms", "95th percentile")
    for database in DATABASES:
        with stocked(work, 0, database) as service:
            for start in range(0, SEARCHED, 20_000):
                post_all(service, list(bodies(work.spliced(20_000, start))))
            service.api.settle(3600)
            while service.api.get("/stats")["search_backlog"] >= MIN_BATCH_SIZE:
                time.sleep(1)
            for kind, draw in kinds.items():
                texts = [draw() for _ in range(SEARCHES if draw == queries.query else 5)]
                times = [1000 * seconds(lambda q=q, s=service: s.api.get("/documents", q=q)) for q in texts]
                row(database, kind, median(times), quantiles(times, n=20, method="inclusive")[-1])
