"""What a serving process does as it starts, and whether it is ready."""

from dataclasses import asdict

from app.services import encoder_use
from app.settings import Settings
from app.storage import installation, jobs
from app.storage.database import Database


def record_settings(database: Database, settings: Settings) -> None:
    """Store the settings that shape a space. If they are new, jobs rebuild while the old space serves."""
    wanted = asdict(settings.indexing)
    with database.write() as connection:
        state = installation.read(connection)
        if state.indexing != wanted:
            installation.change(connection, indexing=wanted)
            if state.space:
                jobs.add(connection, "reindex", state.last_arrival)
        encoder_use.choose(connection, settings)


def check_ready(database: Database) -> None:
    """Raise `Unavailable` unless a write can be committed: a full disk still answers reads."""
    database.check_room()
    with database.write() as connection:
        installation.touch(connection)
