"""Documents from NATS, committed to disk, with each match published."""

from pathlib import Path

import orjson
import psutil

from benchmarks.speed.workload import DATABASES, seconds, stocked, workload
from benchmarks.tables import header, row
from tests.production.servers import Nats, Watched


def run(folder: Path) -> None:
    work = workload(folder, "reuters21578")
    header("Database", "Profiles", "Documents a second", "Matches published a second")
    for database, profiles in [("SQLite", 10), *((database, 1000) for database in DATABASES)]:
        with stocked(work, profiles, database) as service, Nats(service.folder / "nats") as nats:
            url = service.environment.get("TAMIZ_DATABASE_URL")
            with Watched(service.folder, "consume", nats_url=nats.url, database_url=url) as consumer:
                consumer.ready()
                paused = psutil.Process(consumer.process.pid)
                # The backlog is there before the clock starts, so that publishing it is not timed.
                paused.suspend()
                nats.publish(map(orjson.dumps, work.stream))
                paused.resume()
                taken = seconds(nats.drain)
            row(database, profiles, len(work.stream) / taken, nats.count("tamiz_matches") / taken)
