"""When the sentence encoder is in use: its setting, the stream's load, and what stats say of it."""

import time

from sqlalchemy import Connection

from app.domain.stats import EncoderStatus
from app.encoder.cache import RETRY_SECONDS, encoders
from app.settings import Settings
from app.storage import documents, installation, jobs
from app.storage.database import Database
from app.storage.installation import Installation

MAX_IN_REQUEST = 1000
MAX_PER_HOUR = 10_000
CALM_SECONDS = 300
"""After a busy hour, the worker starts to catch up once the stream has kept under that rate for this long."""


def suspend(connection: Connection) -> None:
    """Serve the published space without the encoder, until a job has caught up."""
    installation.change(connection, space_encoder=None, encoder_ready_at=None)


def queue_job(connection: Connection) -> None:
    jobs.add(connection, "encoder", 0)


def choose(connection: Connection, settings: Settings) -> None:
    """Record the settings. A job fetches the model, while the published space serves as it is."""
    state = installation.read(connection)
    installation.change(connection, encoder_mode=settings.encoder, encoder_model=settings.encoder_model)
    if settings.encoder == "off" or settings.encoder_model != state.encoder_model:
        installation.change(connection, encoder_ready_at=None)
        for job in jobs.of_installation(connection, "encoder"):
            jobs.finish(connection, job.id, "cancelled")
    if settings.encoder == "off":
        suspend(connection)
    elif installation.read(connection).encoder_ready_at is None:
        queue_job(connection)
    elif state.space_encoder is None:
        jobs.add(connection, "reindex", state.last_arrival)


def _came_within(connection: Connection, state: Installation, count: int, seconds: float) -> bool:
    """Whether the latest `count` arrivals all came within some time."""
    return (
        count <= 0 or documents.arrived_at(connection, state.last_arrival - count + 1) > time.time() - seconds
    )


def is_too_busy(database: Database, state: Installation, arriving: int) -> bool:
    """Whether some more documents are more than an encoder on `auto` can afford."""
    if state.encoder_mode != "auto" or (state.encoder_ready_at is None and state.space_encoder is None):
        return False
    if arriving > MAX_IN_REQUEST:
        return True
    # What came before the worker last caught up does not count against it.
    before = MAX_PER_HOUR + 1 - arriving
    if state.last_arrival - (state.encoder_ready_at or 0) < before:
        return False
    with database.read() as connection:
        return _came_within(connection, state, before, 3600)


def is_wanting(state: Installation) -> bool:
    """Whether the encoder is to be used, and the published space lacks it."""
    return state.encoder_mode != "off" and (state.encoder_ready_at is None or state.space_encoder is None)


def resume_if_calm(connection: Connection) -> None:
    """Queue the job that brings the encoder back, unless the stream is busy or that job has just failed."""
    state = installation.read(connection)
    kind = "encoder" if state.encoder_ready_at is None else "reindex"
    latest = jobs.latest(connection, kind)
    has_failed = (
        latest
        and latest.state in ("failed", "cancelled")
        and time.time() - (latest.finished_at or 0) < RETRY_SECONDS
    )
    if not is_wanting(state) or has_failed or jobs.of_installation(connection, kind):
        return
    if kind == "reindex":
        jobs.add(connection, kind, state.last_arrival)
        return
    calm = MAX_PER_HOUR * CALM_SECONDS // 3600
    if (
        state.encoder_mode == "on"
        or state.last_arrival < calm
        or not _came_within(connection, state, calm, CALM_SECONDS)
    ):
        queue_job(connection)


def _reason(connection: Connection, state: Installation) -> str:
    if state.encoder_mode == "off":
        return "TAMIZ_ENCODER is off."
    if state.space_encoder:
        return encoders.error or "This replica is fetching it."
    latest = jobs.latest(connection, "encoder")
    if state.encoder_ready_at is not None or (latest and latest.state in jobs.ACTIVE):
        return "The worker is fetching it, or is encoding the stored documents."
    if latest and latest.state != "succeeded":
        cause = latest.error or "Its job was cancelled."
        return f"{cause} It is tried again every {RETRY_SECONDS // 60} minutes."
    return "The stream was too busy for it. It returns when the stream is calm and the worker has caught up."


def describe(connection: Connection, in_use: bool) -> EncoderStatus:
    state = installation.read(connection)
    note = None if in_use else f"Profiles filter without the sentence encoder. {_reason(connection, state)}"
    return EncoderStatus(mode=state.encoder_mode, active=in_use, note=note)
