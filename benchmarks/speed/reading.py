"""Feedback, and everything that people read."""

import os
import subprocess
import sys
from collections.abc import Callable
from itertools import batched
from pathlib import Path

from benchmarks.corpora import load
from benchmarks.speed.workload import DATABASES, bodies, median_ms, post_all, seconds, stocked, workload
from benchmarks.tables import header, row, side_by_side
from tests.services import ADMIN_KEY, Service

PROFILES_READ = 9


def feedback(folder: Path) -> None:
    work = workload(folder, "reuters21578")
    everything = work.history + work.stream
    truth = [
        (d["id"], "grain" in r.topics) for d, r in zip(everything, load(folder, "reuters21578"), strict=True)
    ]
    header("Database", "Profiles", "100 labels, ms", "1,000 labels", "10,000 labels")
    for database, profiles in [("SQLite", 10), *((database, 1000) for database in DATABASES)]:
        with stocked(work, profiles, database) as service:
            api, times = service.api, []
            post_all(service, list(bodies(work.stream)))
            api.settle()
            api.post()
            api.profile("grain", description="grain")

            def teach_then_score(place: int, api=api) -> None:
                id, relevant = truth[place]
                api.call("POST", "/feedback", {"profile": "grain", "document": id, "relevant": relevant})
                api.scores("grain", everything[place])

            for count in 100, 1000, 10_000:
                for batch in batched(truth[: count - 20], 5000):
                    api.label("grain", dict(batch))
                times.append(median_ms(teach_then_score, range(count - 20, count + 20)))
            row(database, profiles, *times)


def calls(service: Service) -> dict[str, Callable[[int], object]]:
    """Each takes the number of a profile."""
    api = service.api
    environment = os.environ | {"TAMIZ_URL": service.url, "TAMIZ_KEY": ADMIN_KEY}

    def command(*arguments: str) -> None:
        subprocess.run(
            [sys.executable, "-m", "app", *arguments], env=environment, check=True, capture_output=True
        )

    feeds = [api.call("POST", f"/profiles/p{n}/feeds")["url"] for n in range(PROFILES_READ)]
    return {
        "Stats": lambda n: api.stats(f"p{n}"),
        "Matches, the newest 100": lambda n: api.get(f"/profiles/p{n}/matches", order="newest"),
        "Matches, the oldest 100, grouped": lambda n: api.get(f"/profiles/p{n}/matches", group=True),
        "Queue": lambda n: api.get(f"/profiles/p{n}/queue"),
        "Reasons": lambda n: api.call("POST", f"/profiles/p{n}/reasons", {"document": "d1"}),
        "Preview": lambda n: api.call("POST", "/preview", {"description": "wheat harvest and grain exports"}),
        "List of 100 profiles": lambda n: api.get("/profiles"),
        "Nearest terms": lambda n: api.get("/terms/wheat"),
        "Atom feed": lambda n: api.http.get(feeds[n]).raise_for_status(),
        "`tamiz export matches PROFILE`": lambda n: command("export", "matches", f"p{n}"),
        "`tamiz stats PROFILE`": lambda n: command("stats", f"p{n}"),
        "`tamiz --help`": lambda n: command("--help"),
    }


def timed(service: Service) -> dict[str, float]:
    """Median milliseconds. The first queue reads and encodes whatever documents are not ready."""
    first = {
        "Queue, the first since the start": 1000 * seconds(lambda: service.api.get("/profiles/p0/queue"))
    }
    return first | {name: median_ms(call, range(PROFILES_READ)) for name, call in calls(service).items()}


def run(folder: Path) -> None:
    work, columns = workload(folder, "reuters21578"), {}
    for database, count in [("SQLite", 5000), *((database, 50_000) for database in DATABASES)]:
        with stocked(work, 1000, database) as service:
            post_all(service, list(bodies(work.spliced(count - len(work.history)))))
            service.api.settle()
            columns[f"{database}, {count:,} documents"] = timed(service)
    side_by_side("Median ms", columns)
