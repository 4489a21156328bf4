"""The kinds of job, the periodic tasks and the outbound rounds that a worker runs."""

from collections.abc import Callable
from typing import Any, NamedTuple

from app.connectors.feeds import polling
from app.connectors.notifications import sending as notifications
from app.connectors.webhooks import sending as webhooks
from app.encoder.cache import MAX_IDLE_SECONDS, encoders
from app.jobs import encoder, maintenance
from app.jobs.implicit_labels import freeze
from app.jobs.reindex import reindex
from app.jobs.run import Run
from app.jobs.training import train
from app.settings import Settings
from app.storage import webhooks as outputs
from app.storage.database import Database
from app.storage.remotes import Remotes
from app.storage.sources import sources

JOBS: dict[str, Callable[[Run], None]] = {
    "reindex": reindex,
    "encoder": encoder.prepare,
    "rbf": train,
    "pheromone": train,
    "implied": freeze,
}
LANES = {kind: "training" if work is train else kind for kind, work in JOBS.items()}
SLOTS = {"reindex": 2, "encoder": 2, "training": 3, "implied": 1}
"""How many jobs of each lane one worker runs at once, each for another user."""


class PeriodicTask(NamedTuple):
    """Work that every worker does at intervals. It may be cut short, or run beside another's."""

    seconds: float
    work: Callable[[Database, Settings], None]


PERIODIC_TASKS = (
    PeriodicTask(60, maintenance.expire),
    PeriodicTask(60, maintenance.resume_encoder),
    PeriodicTask(MAX_IDLE_SECONDS, lambda *_: encoders.unload_if_idle()),
    PeriodicTask(4 * 3600, maintenance.follow_rate),
    PeriodicTask(60, maintenance.nightly_if_due),
)


class Round(NamedTuple):
    """Work that contacts the remotes that are due."""

    remotes: Remotes[Any]
    work: Callable[[Database, Settings], None]


ROUNDS = (
    Round(sources, polling.poll),
    Round(outputs.webhooks, webhooks.send),
    Round(outputs.notifications, notifications.send),
)
