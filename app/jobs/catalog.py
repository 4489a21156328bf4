"""All that a worker does."""

from collections.abc import Callable
from typing import NamedTuple

from app.connectors.feeds import polling
from app.connectors.notifications import sending as notifications
from app.connectors.outbound.attempts import in_background
from app.connectors.webhooks import sending as webhooks
from app.jobs import encoder, maintenance
from app.jobs.implicit_labels import freeze
from app.jobs.reindex import reindex
from app.jobs.run import Run
from app.jobs.training import train
from app.settings import Settings
from app.storage.database import Database

JOBS: dict[str, Callable[[Run], None]] = {
    "reindex": reindex,
    "encoder": encoder.prepare,
    "rbf": train,
    "pheromone": train,
    "implied": freeze,
}


class PeriodicTask(NamedTuple):
    """Work that one of the workers does by the clock. It may be cut short, or run twice."""

    cron: str
    """In UTC. With six fields, the first is seconds."""
    work: Callable[[Database, Settings], None]


PERIODIC_TASKS = {
    "expire": PeriodicTask("* * * * *", maintenance.expire),
    "encoder": PeriodicTask("* * * * *", maintenance.resume_encoder),
    "rate": PeriodicTask("30 */4 * * *", maintenance.follow_rate),
    "nightly": PeriodicTask("0 3 * * *", maintenance.nightly),
    "outbound": PeriodicTask("*/2 * * * * *", in_background(polling.poll, webhooks.send, notifications.send)),
}
