"""Run one job, and record a failure."""

import logging

from app import memory
from app.domain.errors import Problem, Unavailable
from app.jobs.catalog import JOBS
from app.jobs.run import Run, StoppedError
from app.storage import jobs
from app.storage.database import Database

log = logging.getLogger(__name__)


def attempt_job(database: Database, id: str, worker: str | None = None) -> None:
    """Run a worker's job to its end. Only a database that is away raises, so that it is tried again."""
    with database.read() as connection:
        job = jobs.by_id(connection, id)
    try:
        if job and job.worker == worker:
            JOBS[job.kind](Run(database, job))
            log.info("Job %s (%s) succeeded", id, job.kind)
    except StoppedError:
        log.info("Job %s was stopped", id)
    except Unavailable:
        raise
    except Exception as error:
        log.exception("Job %s failed", id)
        reason = (
            error.detail if isinstance(error, Problem) else "An internal error. The worker's log has more."
        )
        with database.write() as connection:
            jobs.finish(connection, id, "failed", jobs.held_by(worker), error=reason)
    memory.release()
