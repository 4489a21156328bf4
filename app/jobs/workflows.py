"""Jobs and periodic tasks as DBOS workflows, which are queued, scheduled and resumed after a crash."""

import logging
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any, Self

from dbos import DBOS, DBOSPortableJSONSerializer, SetWorkflowID
from sqlalchemy.exc import OperationalError

from app import memory
from app.domain.errors import Problem, Unavailable
from app.domain.jobs import Job
from app.jobs.catalog import JOBS, PERIODIC_TASKS
from app.jobs.run import Run, StoppedError
from app.settings import Settings
from app.storage import jobs
from app.storage.backups import WORKFLOWS_FILE
from app.storage.database import Database

log = logging.getLogger(__name__)

MAX_CRASHES = 5
"""A job that takes its worker down this often is shown as failed."""
OWN_QUEUES = ("reindex", "encoder")
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


def attempt_job(database: Database, id: str) -> None:
    """Run a job to its end. Only a database that is away raises, so that it is tried again."""
    with database.read() as connection:
        job = jobs.by_id(connection, id)
    try:
        if job:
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
            jobs.finish(connection, id, "failed", error=reason)
    memory.release()


def _ended(**filters: Any) -> list[str]:
    found = DBOS.list_workflows(status=_ENDED, load_input=False, load_output=False, **filters)
    return [workflow.workflow_id for workflow in found]


class Workflows:
    def __init__(self, settings: Settings, database: Database, worker: str) -> None:
        url = f"sqlite:///{settings.data_dir / WORKFLOWS_FILE}" if database.is_sqlite else None
        DBOS(
            config={
                "name": "tamiz",
                "system_database_url": url or database.url.render_as_string(hide_password=False),
                "sys_db_pool_size": 5,
                # Pinned, so that an upgraded worker takes over what an older one left.
                "application_version": "1",
                "executor_id": worker,
                "serializer": DBOSPortableJSONSerializer(),
                "scheduler_polling_interval_sec": 5,
                "log_level": "WARNING",
            }
        )

        @DBOS.step(name="attempt", retries_allowed=True, max_attempts=10, max_interval_seconds=10)
        def attempt(id: str) -> None:
            attempt_job(database, id)

        @DBOS.workflow(name="job", max_recovery_attempts=MAX_CRASHES)
        def job(id: str) -> None:
            attempt(id)

        @DBOS.workflow(name="chore", max_recovery_attempts=MAX_CRASHES)
        def chore(_: datetime, name: str) -> None:
            PERIODIC_TASKS[name].work(database, settings)

        self._job = job
        DBOS.launch()
        for kind in OWN_QUEUES:
            DBOS.register_queue(kind, global_concurrency=1)
        DBOS.register_queue("training", worker_concurrency=1)
        for name in PERIODIC_TASKS:
            DBOS.register_queue(f"chore-{name}", global_concurrency=1)
        DBOS.apply_schedules(
            [
                {
                    "schedule_name": name,
                    "workflow_fn": chore,
                    "schedule": cron,
                    "context": name,
                    "queue_name": f"chore-{name}",
                }
                for name, (cron, _) in PERIODIC_TASKS.items()
            ]
        )

    @classmethod
    def launched(cls, settings: Settings, database: Database, worker: str) -> Self:
        """Start DBOS, or leave it so that it can be started again."""
        try:
            return cls(settings, database, worker)
        except OperationalError as error:
            DBOS.destroy(destroy_registry=True)
            raise Unavailable("The database is away.") from error

    def submit(self, job: Job) -> None:
        """Queue a job's workflow. It has the job's id, so it runs once however many workers submit it."""
        with SetWorkflowID(job.id):
            DBOS.enqueue_workflow(job.kind if job.kind in OWN_QUEUES else "training", self._job, job.id)

    def wake(self) -> None:
        """Look for the next job now, rather than at the next poll."""
        for queue in *OWN_QUEUES, "training":
            DBOS.wake_queue(queue)

    def ended(self, ids: Collection[str]) -> list[str]:
        return _ended(workflow_ids=list(ids)) if ids else []

    def take_over(self, workers: list[str]) -> None:
        DBOS.recover_workflows(workers)

    def forget_old(self) -> None:
        before = (datetime.now(UTC) - timedelta(hours=1)).isoformat()
        DBOS.delete_workflows(_ended(end_time=before, limit=500))
