"""One attempt at a job: its progress, its timings and its ending."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import Connection

from app.domain.jobs import Job
from app.domain.profiles import Profile
from app.domain.streams import Stream
from app.storage import jobs, profiles, streams
from app.storage.database import Database
from core.model import Progress

REPORT_SECONDS = 0.5


class StoppedError(Exception):
    """The job was cancelled or passed to another worker, or its profile or stream deleted."""


class Run:
    def __init__(self, database: Database, job: Job) -> None:
        self.database, self.job, self.stream = database, job, job.stream
        self._seconds: dict[str, float] = {}
        self._progress = 0.0
        self._started = self._reported = time.monotonic()
        # A worker that was taken for dead gives way to the one that took over.
        self._is_held = jobs.held_by(job.worker)
        self._change(state="running", started_at=time.time(), progress=0.0)

    def _change(self, **values: Any) -> None:
        with self.write() as connection:
            if not jobs.change(connection, self.job.id, self._is_held, **values):
                raise StoppedError

    def write(self) -> AbstractContextManager[Connection]:
        return self.database.write(self.stream)

    def state(self) -> Stream:
        """The job's stream, as it is now."""
        with self.database.read() as connection:
            return streams.read(connection, self.stream)

    def profile(self, connection: Connection) -> Profile:
        """The job's profile, as it is now."""
        if found := profiles.by_number(connection, [self.job.profile or 0]):
            return found.popitem()[1]
        raise StoppedError

    @contextmanager
    def stage(self, name: str, start: float, end: float) -> Iterator[Progress]:
        """Time a stage that takes the job's progress from `start` to `end`."""

        def report(share: float) -> None:
            self._progress = max(self._progress, start + (end - start) * min(share, 1))
            if time.monotonic() - self._reported >= REPORT_SECONDS:
                self._change(progress=round(self._progress, 3))
                self._reported = time.monotonic()

        began = time.monotonic()
        report(0)
        yield report
        self._seconds[name] = round(time.monotonic() - began, 3)

    def succeed(self, connection: Connection, **result: Any) -> None:
        """End the job in the transaction that puts its work to use, or undo that transaction."""
        result["timings"] = self._seconds | {"total": round(time.monotonic() - self._started, 3)}
        if not jobs.finish(connection, self.job.id, "succeeded", self._is_held, progress=1.0, result=result):
            raise StoppedError
