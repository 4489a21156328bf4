"""The worker process: it hands stored jobs to DBOS, and takes over from workers that have died."""

import logging
import os
import signal
import sys
import threading
import time
import uuid
from contextlib import suppress

from app.connectors.outbound import attempts
from app.domain.errors import Unavailable
from app.jobs.workflows import OWN_QUEUES, Workflows
from app.process import open_database, retrying
from app.settings import Settings
from app.storage import jobs
from app.storage.database import Database

log = logging.getLogger(__name__)

POLL_SECONDS = 0.05
HEARTBEAT_SECONDS = 1.5
MISSED_HEARTBEATS = 5
"""A worker is dead after so many heartbeats of another without one of its own. An outage stops both."""
_HEARTBEATS_BETWEEN_CLEANING = 40
_MAX_SUBMITTED = 200


class Worker:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._database, self._id = database, uuid.uuid4().hex
        self._heartbeats, self._heartbeat_at = 0, 0.0
        self._first_seen: dict[tuple[str, int], int] = {}
        """For each worker's id and count of heartbeats, the heartbeat of this worker that first saw them."""
        self._submitted: set[str] = set()
        # Nobody could take over a workflow from a worker that died before its first heartbeat.
        with database.write() as connection:
            jobs.heartbeat(connection, self._id, 0)
        self._workflows = Workflows.launched(settings, database, self._id)

    def poll(self) -> None:
        with self._database.read() as connection:
            active = jobs.page(connection, states=jobs.ACTIVE, limit=_MAX_SUBMITTED)
            # A reindex has a queue of its own, and must not wait behind a night's training.
            for kind in OWN_QUEUES if len(active) == _MAX_SUBMITTED else ():
                active += jobs.page(connection, kinds=[kind], states=jobs.ACTIVE, limit=_MAX_SUBMITTED)
        for job in active:
            if job.id not in self._submitted:
                self._workflows.submit(job)
        self._submitted = {job.id for job in active}
        if any(job.state == "queued" for job in active):
            self._workflows.wake()
        if time.monotonic() - self._heartbeat_at >= HEARTBEAT_SECONDS:
            self._heartbeat()

    def _heartbeat(self) -> None:
        abandoned = self._workflows.ended(self._submitted)
        with self._database.write() as connection:
            counts = jobs.heartbeat(connection, self._id, self._heartbeats + 1)
            for id in abandoned:
                jobs.finish(
                    connection, id, "failed", error="Its worker or the database kept failing. Start it again."
                )
        self._heartbeats, self._heartbeat_at = self._heartbeats + 1, time.monotonic()
        self._first_seen = {seen: self._first_seen.get(seen, self._heartbeats) for seen in counts.items()}
        if dead := [
            id for (id, _), at in self._first_seen.items() if self._heartbeats - at >= MISSED_HEARTBEATS
        ]:
            self._workflows.take_over(dead)
            with self._database.write() as connection:
                jobs.forget_workers(connection, dead)
        if self._heartbeats % _HEARTBEATS_BETWEEN_CLEANING == 0:
            self._workflows.forget_old()


def _stop_with_parent(stopping: threading.Event) -> None:
    sys.stdin.read()
    stopping.set()


def run(settings: Settings, *, attached: bool) -> None:
    """Work until told to stop or, if attached, until the parent's end of standard input closes."""
    stopping = threading.Event()
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, lambda *_: stopping.set())
    if attached:
        threading.Thread(target=_stop_with_parent, args=[stopping], daemon=True).start()
    # Requests come first when the two share a machine.
    with suppress(AttributeError):
        os.nice(10)
    database = open_database(settings)
    worker = retrying(lambda: Worker(settings, database))
    log.info("The worker is running")
    while not stopping.wait(POLL_SECONDS):
        try:
            worker.poll()
        except Unavailable as problem:
            log.warning(problem.detail)
            stopping.wait(1)
        except Exception:
            log.exception("Could not hand over jobs")
            stopping.wait(1)
    attempts.stop(settings.outbound_seconds)
    logging.shutdown()
    # A running job is left as a crash would leave it, for the next worker: waiting could take minutes.
    os._exit(0)
