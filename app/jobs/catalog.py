"""All that a worker does."""

from collections.abc import Callable
from typing import NamedTuple

from app.jobs import encoder, upkeep
from app.jobs.implied import freeze
from app.jobs.reindex import reindex
from app.jobs.run import Run
from app.jobs.training import train
from app.outbound.rounds import in_background
from app.outputs import sending
from app.settings import Settings
from app.sources import polling
from app.storage.database import Database

JOBS: dict[str, Callable[[Run], None]] = {
    "reindex": reindex,
    "encoder": encoder.prepare,
    "rbf": train,
    "pheromone": train,
    "implied": freeze,
}


class Chore(NamedTuple):
    """Work that one of the workers does by the clock. It may be cut short, or run twice."""

    cron: str
    """In UTC. With six fields, the first is seconds."""
    work: Callable[[Database, Settings], None]


CHORES = {
    "expire": Chore("* * * * *", upkeep.expire),
    "encoder": Chore("* * * * *", upkeep.resume_encoder),
    "rate": Chore("30 */4 * * *", upkeep.follow_rate),
    "nightly": Chore("0 3 * * *", upkeep.nightly),
    "outbound": Chore("*/2 * * * * *", in_background(polling.poll, sending.send)),
}
