"""What the clock makes due."""

import time

from app.runtime.fitting import load_space
from app.services import encoder_use, job_triggers
from app.settings import Settings
from app.storage import documents, installation, jobs, profiles
from app.storage.database import Database
from core.rate import DAY

KEEP_JOBS_DAYS = 30
MAX_SPACE_AGE_DAYS = 7
"""A slow stream would otherwise wait months for the growth that brings a new space."""
_EXPIRED_PER_TRANSACTION = 2000


def expire(database: Database, settings: Settings) -> None:
    """Delete the unlabelled documents that retention no longer keeps."""
    while settings.retention_days:
        with database.write() as connection:
            before = time.time() - settings.retention_days * DAY
            if not (numbers := documents.expired(connection, before, _EXPIRED_PER_TRANSACTION)):
                return
            documents.delete(connection, numbers)


def resume_encoder(database: Database, settings: Settings) -> None:
    with database.read() as connection:
        state = installation.read(connection)
    if encoder_use.is_wanting(state):
        with database.write() as connection:
            encoder_use.resume_if_calm(connection)


def follow_rate(database: Database, settings: Settings) -> None:
    with database.write() as connection:
        job_triggers.new_rate(connection)


def nightly(database: Database, settings: Settings) -> None:
    with database.read() as connection:
        state, everyone = installation.read(connection), profiles.changed_since(connection, 0)
    is_old = (
        state.space
        and time.time() - load_space(database, state.space, with_encoder=False).clock
        > MAX_SPACE_AGE_DAYS * DAY
    )
    with database.write() as connection:
        jobs.delete_finished(connection, time.time() - KEEP_JOBS_DAYS * DAY)
        if is_old and state.last_arrival > state.space_arrival:
            jobs.add(connection, "reindex", state.last_arrival)
        scheduled = [profile.number for profile in everyone if profile.settings.get("schedule")]
        job_triggers.training(connection, profiles.by_number(connection, scheduled).values(), night=True)
