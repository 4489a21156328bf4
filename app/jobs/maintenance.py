"""Periodic and nightly maintenance."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from sqlalchemy import Connection

from app.domain.errors import NotFound
from app.domain.profiles import Profile, Schedule
from app.domain.streams import Stream
from app.services import deletion, encoder_use, import_history, job_triggers
from app.settings import Settings
from app.storage import installation, jobs, profiles, streams
from app.storage.database import Database
from core.rate import DAY

KEEP_JOBS_DAYS = 30
NIGHT_HOUR = 3
"""In UTC."""
MAX_SPACE_AGE_DAYS = 7
"""A slow stream would otherwise wait months for the growth that brings a new space."""


def _for_each_stream(
    database: Database, is_due: Callable[[Stream], object], work: Callable[[Connection, Stream], object]
) -> None:
    with database.read() as connection:
        numbers = [stream.number for stream in streams.every(connection) if is_due(stream)]
    for number in numbers:
        with suppress(NotFound), database.write(number) as connection:
            work(connection, streams.read(connection, number))


def expire(database: Database, settings: Settings) -> None:
    """Delete what retention no longer keeps, and have the traces of deleted documents removed."""
    with database.read() as connection:
        every, detached = streams.every(connection), streams.detached(connection)
    for number in detached:
        streams.erase(database, number)
    for stream in every:
        if days := stream.retention_days or (None if stream.owner else settings.retention_days):
            with suppress(NotFound):
                deletion.expire(database, stream, days)
    import_history.expire(database)
    _for_each_stream(database, lambda stream: stream.purge_at and stream.purge_at <= time.time(), _purge)


def _purge(connection: Connection, stream: Stream) -> None:
    jobs.add_reindex(connection, stream)
    # If that job fails or is cancelled, another follows.
    streams.change(connection, stream.number, purge_at=time.time() + 3600)


def resume_encoder(database: Database, settings: Settings) -> None:
    _for_each_stream(database, encoder_use.is_pending, encoder_use.resume_if_calm)


def follow_rate(database: Database, settings: Settings) -> None:
    _for_each_stream(
        database,
        lambda stream: stream.space,
        lambda connection, stream: job_triggers.new_rate(connection, stream.number),
    )


def _night() -> int:
    """The day, counted from 1970, on which the latest night began."""
    return int((time.time() - NIGHT_HOUR * 3600) // DAY)


def _not_trained_tonight(connection: Connection, stream: int) -> Iterator[Profile]:
    """The profiles with a schedule, without those whose scheduled job was queued since the night began."""
    scheduled = {profile.number: profile for profile in profiles.with_schedule(connection, stream)}
    start = _night() * DAY + NIGHT_HOUR * 3600
    queued = jobs.created_between(connection, scheduled, start, start + DAY)
    for number, profile in scheduled.items():
        schedule = Schedule.model_validate(profile.settings["schedule"])
        work = schedule.kind, schedule.promote, schedule.params
        if not any((job.kind, job.promote, job.params) == work for job in queued[number]):
            yield profile


def _each_night(connection: Connection, stream: Stream) -> None:
    is_old = stream.space and time.time() - stream.space_built_at > MAX_SPACE_AGE_DAYS * DAY
    if is_old and stream.last_arrival > stream.space_arrival:
        jobs.add_reindex(connection, stream)
    deletion.delete_unused(connection, stream.number)
    job_triggers.training(connection, _not_trained_tonight(connection, stream.number), night=True)


def nightly(database: Database, settings: Settings) -> None:
    """Safe to repeat within a night, and to run in several workers at once."""
    with database.write() as connection:
        jobs.delete_finished(connection, time.time() - KEEP_JOBS_DAYS * DAY)
    _for_each_stream(database, lambda stream: True, _each_night)


def nightly_if_due(database: Database, settings: Settings) -> None:
    """A night is recorded only after its task, so a task that was missed or cut short runs again."""
    night = _night()
    with database.read() as connection:
        last = installation.last_night(connection)
    # Another worker's clock may be a little ahead. More than that, and a clock has been set back.
    if last not in (night, night + 1):
        nightly(database, settings)
        with database.write() as connection:
            installation.replace_night(connection, last, night)
