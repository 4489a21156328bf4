"""What a serving process does as it starts, and whether it is ready."""

import logging
import time
from contextlib import suppress
from dataclasses import asdict

from app.domain.errors import NotFound
from app.services import encoder_use
from app.settings import Settings
from app.storage import installation, jobs, streams
from app.storage.database import Database
from app.storage.installation import Installation
from app.storage.secret_check import can_read_secrets

log = logging.getLogger(__name__)

WRITE_CHECK_SECONDS = 60


def record_settings(database: Database, settings: Settings) -> None:
    """Store the settings that shape a space. If they are new, jobs rebuild while the old spaces serve."""
    wanted = Installation(asdict(settings.indexing), settings.encoder, settings.encoder_model)
    with database.write() as connection:
        old = installation.read(connection)
        installation.save(connection, wanted)
        installation.save_user_jobs(connection, settings.user_jobs)
        if old.encoder_model != wanted.encoder_model:
            streams.change_all(connection, encoder_ready_at=None)
            for job in jobs.page(connection, kinds=["encoder"], states=jobs.ACTIVE):
                jobs.finish(connection, job.id, "cancelled")
        every = streams.every(connection)
        for stream in every:
            if stream.space and old.indexing != wanted.indexing:
                jobs.add_reindex(connection, stream)
        if not can_read_secrets(connection):
            log.warning("Some feeds, webhooks or Atom links were stored under another secret key")
    for stream in every:
        if old != wanted or encoder_use.is_pending(stream):
            with suppress(NotFound), database.write(stream.number) as connection:
                encoder_use.apply_mode(connection, streams.read(connection, stream.number))


def check_ready(database: Database) -> None:
    """Raise `Unavailable` unless a write can be committed: a full disk still answers reads."""
    database.check_room()
    with database.write() as connection:
        installation.touch(connection)


def probe(database: Database) -> None:
    """`check_ready` for a caller that asks often. While nothing fails, it writes once a minute."""
    if database.checked_at is None or time.monotonic() - database.checked_at > WRITE_CHECK_SECONDS:
        check_ready(database)
        database.checked_at = time.monotonic()
    else:
        with database.read() as connection:
            installation.read(connection)
