"""Claim stored jobs, run each in a thread, and take over from workers that have died."""

import logging
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from app.domain.errors import Unavailable
from app.jobs.attempt import attempt_job
from app.jobs.catalog import LANES, SLOTS
from app.storage import job_claims, jobs
from app.storage.database import Database
from app.storage.job_claims import SCOPE, Claim

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1.5
MISSED_HEARTBEATS = 5
MAX_CRASHES = 5
"""A job that takes its worker down this often is shown as failed."""
IDLE_SECONDS = 60
_ATTEMPTS, _MAX_RETRY_SECONDS = 10, 10


class UserLane(NamedTuple):
    """Among all workers, at most one job runs for each. So no stream is reindexed twice at once."""

    lane: str
    user: str | None


def _user_lane(claim: Claim) -> UserLane:
    return UserLane(LANES[claim.kind], claim.user)


class Dispatcher:
    def __init__(self, database: Database, on_job_end: Callable[[], None]) -> None:
        self._database, self._on_job_end, self._id = database, on_job_end, uuid.uuid4().hex
        self._running: dict[str, tuple[UserLane, threading.Event]] = {}
        """By job. The event is set when its thread ends."""
        self._missed: dict[tuple[str, int], int] = {}
        """For each job of another worker and its count of heartbeats, the polls that saw no more."""
        self._served_at: dict[UserLane, float] = {}
        self._heartbeat_at = time.monotonic()
        self._lock, self._stopped = threading.Lock(), False

    def poll(self) -> float:
        """Do what is due, and give the seconds until the next poll if nothing changes."""
        with self._lock:
            if self._stopped:
                return IDLE_SECONDS
            for id in [id for id, (_, ended) in self._running.items() if ended.is_set()]:
                self._release(id, self._id)
                del self._running[id]
            with self._database.read() as connection:
                claims = job_claims.current(connection)
            if not any(claim.worker for claim in claims):
                self._heartbeat_at = time.monotonic()
            elif time.monotonic() - self._heartbeat_at >= HEARTBEAT_SECONDS:
                self._heartbeat()
                return 0
            self._queue_deferred(claims)
            while self._next(claims) and self._start_next():
                with self._database.read() as connection:
                    claims = job_claims.current(connection)
            return self._heartbeat_at + HEARTBEAT_SECONDS - time.monotonic() if claims else IDLE_SECONDS

    def stop(self) -> None:
        """Give this worker's jobs back at once: waiting for them could take minutes."""
        with self._lock:
            self._stopped = True
            for id in self._running:
                with self._database.write(SCOPE) as connection:
                    job_claims.release(connection, id, self._id, crashed=False)

    def _release(self, id: str, worker: str) -> None:
        """For a job that nobody runs any more. If it has not ended, that counts as a crash."""
        with self._database.write(SCOPE) as connection:
            if job_claims.release(connection, id, worker, crashed=True) >= MAX_CRASHES:
                error = "Its worker or the database kept failing. Start it again."
                jobs.finish(connection, id, "failed", error=error)

    def _heartbeat(self) -> None:
        # One row to a transaction, so as never to deadlock with a request that cancels several jobs.
        for id in self._running:
            with self._database.write(SCOPE) as connection:
                job_claims.beat(connection, id, self._id)
        # Read as a writer: whatever holds up another's heartbeats then holds up this count too.
        with self._database.write(SCOPE) as connection:
            held = [claim for claim in job_claims.current(connection) if claim.worker]
        self._heartbeat_at = time.monotonic()
        # One of these may bear this worker's id, if the reply to the commit of its claim was lost.
        others = {(each.id, each.beats): each.worker for each in held if each.id not in self._running}
        self._missed = {seen: self._missed.get(seen, -1) + 1 for seen in others}
        for (id, beats), worker in others.items():
            if worker and self._missed[id, beats] >= MISSED_HEARTBEATS:
                log.warning("The worker of job %s is gone", id)
                self._release(id, worker)

    def _queue_deferred(self, claims: list[Claim]) -> None:
        """A job that is deleted with its profile does not end, so it has queued no deferred one."""
        training = [claim for claim in claims if claim.kind in jobs.LIMITED_KINDS]
        busy = {claim.user for claim in training if claim.state in jobs.ACTIVE}
        for user in {claim.user for claim in training if claim.state == jobs.DEFERRED} - busy:
            with self._database.write(SCOPE) as connection:
                jobs.queue_deferred(connection, user or "")

    def _next(self, claims: list[Claim]) -> Claim | None:
        """The oldest job of the user who was served longest ago, among those that may start."""
        own = [key for key, _ in self._running.values()]
        taken = {*own, *(_user_lane(claim) for claim in claims if claim.worker)}
        used = Counter(key.lane for key in own)
        ready = (
            claim
            for claim in claims
            if claim.state in jobs.ACTIVE
            and (key := _user_lane(claim)) not in taken
            and used[key.lane] < SLOTS[key.lane]
        )
        return min(ready, key=lambda claim: self._served_at.get(_user_lane(claim), 0), default=None)

    def _start_next(self) -> bool:
        with self._database.write(SCOPE) as connection:
            claim = self._next(job_claims.current(connection))
            if not (claim and job_claims.take(connection, claim.id, self._id)):
                return False
        key, ended = _user_lane(claim), threading.Event()
        threading.Thread(target=self._run, args=[claim.id, ended], name=claim.kind, daemon=True).start()
        self._running[claim.id], self._served_at[key] = (key, ended), time.monotonic()
        return True

    def _run(self, id: str, ended: threading.Event) -> None:
        try:
            for attempt in range(_ATTEMPTS):
                try:
                    return attempt_job(self._database, id, self._id)
                except Unavailable as problem:
                    log.warning("Job %s must wait: %s", id, problem.detail)
                    time.sleep(min(2**attempt, _MAX_RETRY_SECONDS))
        finally:
            ended.set()
            self._on_job_end()
