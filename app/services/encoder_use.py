"""When the sentence encoder is in use: its setting, the stream's load, and what stats say of it."""

import time

from sqlalchemy import Connection

from app.domain.stats import EncoderStatus
from app.domain.streams import Stream
from app.encoder.cache import RETRY_SECONDS, encoders
from app.storage import documents, jobs, streams
from app.storage.database import Database

MAX_IN_REQUEST = 1000
MAX_PER_HOUR = 10_000
CALM_SECONDS = 300
"""After a busy hour, the worker starts to catch up once the stream has kept under that rate for this long."""


def suspend(connection: Connection, stream: int) -> None:
    """Serve the published space without the encoder, until a job has caught up."""
    streams.change(connection, stream, space_encoder=None, encoder_ready_at=None)


def queue_job(connection: Connection, stream: int) -> None:
    jobs.add(connection, stream, "encoder", 0)


def apply_mode(connection: Connection, state: Stream) -> None:
    """Turn the encoder off, or queue the job that brings it while the published space serves."""
    if state.encoder_mode == "off":
        for job in jobs.of_stream(connection, state.number, "encoder"):
            jobs.finish(connection, job.id, "cancelled")
        suspend(connection, state.number)
    elif state.encoder_ready_at is None:
        queue_job(connection, state.number)
    elif state.space_encoder is None:
        jobs.add_reindex(connection, state)


def start_new(connection: Connection, state: Stream) -> None:
    """An empty stream has nothing to catch up with, so it uses a model that has been fetched at once."""
    if state.encoder_mode != "off" and streams.any_uses(connection, state.encoder_model):
        streams.change(
            connection, state.number, encoder_ready_at=state.base, space_encoder=state.encoder_model
        )
    else:
        apply_mode(connection, state)


def _came_within(connection: Connection, state: Stream, count: int, seconds: float) -> bool:
    """Whether the latest `count` arrivals all came within some time."""
    first = documents.oldest(connection, state, after=state.last_arrival - count)
    return count <= 0 or any(arrived_at > time.time() - seconds for _, arrived_at in first)


def is_too_busy(database: Database, state: Stream, arriving: int, earlier: int) -> bool:
    """Whether some more documents are more than an encoder on `auto` can afford."""
    if state.encoder_mode != "auto" or (state.encoder_ready_at is None and state.space_encoder is None):
        return False
    if earlier + arriving > MAX_IN_REQUEST:
        return True
    # What came before the worker last caught up does not count against it.
    before = MAX_PER_HOUR + 1 - arriving
    if state.last_arrival - (state.encoder_ready_at or state.base) < before:
        return False
    with database.read() as connection:
        return _came_within(connection, state, before, 3600)


def is_pending(state: Stream) -> bool:
    """Whether the encoder is to be used, and the published space lacks it."""
    return state.encoder_mode != "off" and (state.encoder_ready_at is None or state.space_encoder is None)


def resume_if_calm(connection: Connection, state: Stream) -> None:
    """Queue the job that brings the encoder back, unless the stream is busy or that job has just failed."""
    kind = "encoder" if state.encoder_ready_at is None else "reindex"
    latest = jobs.latest(connection, state.number, kind)
    has_failed = (
        latest
        and latest.state in ("failed", "cancelled")
        and time.time() - (latest.finished_at or 0) < RETRY_SECONDS
    )
    if not is_pending(state) or has_failed or jobs.of_stream(connection, state.number, kind):
        return
    if kind == "reindex":
        jobs.add_reindex(connection, state)
        return
    calm = MAX_PER_HOUR * CALM_SECONDS // 3600
    if (
        state.encoder_mode == "on"
        or state.arrivals < calm
        or not _came_within(connection, state, calm, CALM_SECONDS)
    ):
        queue_job(connection, state.number)


def _reason(connection: Connection, state: Stream) -> str:
    if state.encoder_mode == "off":
        return "TAMIZ_ENCODER is off." if state.installation_encoder == "off" else "The stream has it off."
    if state.space_encoder:
        return encoders.error or "This replica is fetching it."
    latest = jobs.latest(connection, state.number, "encoder")
    if state.encoder_ready_at is not None or (latest and latest.state in jobs.ACTIVE):
        return "The worker is fetching it, or is encoding the stored documents."
    if latest and latest.state != "succeeded":
        cause = latest.error or "Its job was cancelled."
        return f"{cause} It is tried again every {RETRY_SECONDS // 60} minutes."
    return "The stream was too busy for it. It returns when the stream is calm and the worker has caught up."


def describe(connection: Connection, state: Stream, in_use: bool) -> EncoderStatus:
    note = None if in_use else f"Profiles filter without the sentence encoder. {_reason(connection, state)}"
    return EncoderStatus(mode=state.encoder_mode, active=in_use, note=note)
