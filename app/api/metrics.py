"""What Prometheus reads. No label names a user, a profile or a document."""

import time
from collections.abc import Iterator
from functools import cache

from prometheus_client import CollectorRegistry, Histogram, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from app.connectors.webhooks.sending import oldest_undelivered_seconds
from app.domain.errors import Unavailable
from app.runtime.context_updater import ContextUpdater
from app.storage import jobs, streams
from app.storage.database import Database

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


def _age(since: float | None) -> float:
    return 0 if since is None else max(0, time.time() - since)


class _Stored(Collector):
    """Read at each scrape, so these take in the work of every replica, worker and consumer."""

    def __init__(self, database: Database, context: ContextUpdater) -> None:
        self._database, self._context = database, context

    def _read(self) -> Iterator[Metric]:
        position = self._context.position if self._context.is_loaded else None
        with self._database.read() as connection:
            every, active = streams.every(connection), jobs.page(connection, states=jobs.ACTIVE)
            undelivered = oldest_undelivered_seconds(connection)
        for name, meaning, value in (
            ("arrivals", "Documents and revisions taken in.", sum(stream.arrivals for stream in every)),
            (
                "profile_changes",
                "Commits that changed profiles or labels.",
                sum(stream.revision for stream in every),
            ),
        ):
            yield CounterMetricFamily(f"tamiz_{name}", meaning, value)
        for name, meaning, level in (
            ("streams", "Streams, with the default one.", len(every)),
            ("documents", "Documents stored.", sum(stream.documents for stream in every)),
            (
                "follower_lag",
                "Arrivals not yet in the default stream's context vectors.",
                0 if position is None else every[0].last_arrival - position,
            ),
            (
                "space_lag",
                "Arrivals since their stream's space was built.",
                sum(stream.last_arrival - stream.space_arrival for stream in every),
            ),
            ("outbox_age_seconds", "Age of the oldest match that a webhook has yet to take.", undelivered),
        ):
            yield GaugeMetricFamily(f"tamiz_{name}", meaning, level)
        counts = GaugeMetricFamily("tamiz_jobs", "Active jobs.", labels=["state"])
        ages = GaugeMetricFamily("tamiz_job_age_seconds", "Age of the oldest active job.", labels=["state"])
        for job_state in jobs.ACTIVE:
            made = [job.created_at for job in active if job.state == job_state]
            counts.add_metric([job_state], len(made))
            ages.add_metric([job_state], _age(min(made, default=None)))
        yield from (counts, ages)

    def collect(self) -> list[Metric]:
        try:
            found = list(self._read())
        except Unavailable:
            found = []
        return [GaugeMetricFamily("tamiz_database_up", "Whether the database answers.", bool(found)), *found]


class Metrics:
    def __init__(self, database: Database, context: ContextUpdater) -> None:
        self._registry = CollectorRegistry()
        self._registry.register(_Stored(database, context))
        ProcessCollector(registry=self._registry)
        requests = Histogram(
            "tamiz_request_seconds",
            "Time until a reply starts.",
            ["method", "route", "status"],
            buckets=BUCKETS,
            registry=self._registry,
        )
        self._series = cache(requests.labels)

    def count_request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._series(method, route, status).observe(seconds)

    def render(self) -> bytes:
        return generate_latest(self._registry)
