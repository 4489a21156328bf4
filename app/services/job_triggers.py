"""When jobs fall due. Each is queued in the transaction that made it so."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection

from app.api.schemas.profiles import ProfileSettings
from app.runtime.fitting import shortfall
from app.storage import documents, installation, jobs, labels, profiles
from app.storage.installation import Installation
from app.storage.match_reader import MatchReader
from app.storage.profiles import Profile
from core import implicit_feedback, space
from core.models.catalog import METHODS, has_doubled

RATE_TOLERANCE = 0.1


def reindex(connection: Connection, state: Installation) -> None:
    """A reindex that is under way looks again as it publishes."""
    if space.is_due(state.space_arrival, state.last_arrival) and not jobs.of_installation(
        connection, "reindex"
    ):
        jobs.add(connection, "reindex", state.last_arrival)


def new_rate(connection: Connection) -> None:
    """Reindex if the stream's rate has moved, and a goal rests on it."""
    state = installation.read(connection)
    if (
        not state.space
        or jobs.of_installation(connection, "reindex")
        or not profiles.any_has_daily_goal(connection)
    ):
        return
    if abs(documents.per_day(connection) - state.per_day) > RATE_TOLERANCE * state.per_day:
        jobs.add(connection, "reindex", state.last_arrival)


def votes(connection: Connection, profile: Profile) -> tuple[int, int, int]:
    """A profile's deliveries with a thumbs up, with a thumbs down and, where that matters, with neither."""
    up, down = labels.on_deliveries(connection, profile.number)
    if implicit_feedback.implicit_label(up, down, unjudged=0) is None:
        return up, down, 0
    delivered = MatchReader(connection, profile.born_after).counts([profile.number])[profile.number]
    return up, down, delivered - up - down


def freezing(connection: Connection, voted: Iterable[Profile]) -> None:
    for profile in voted:
        if implicit_feedback.is_due(profile.implied_at, *votes(connection, profile)):
            jobs.add(connection, "implied", profile.revision, profile.number)


def train(
    connection: Connection, profile: Profile, count: int, kind: str, promote: str, params: dict[str, Any]
) -> jobs.Job:
    profiles.note(connection, [profile.number], trained_labels=count)
    return jobs.add(connection, kind, profile.revision, profile.number, promote, params)


def training(connection: Connection, changed: Iterable[Profile], *, night: bool = False) -> None:
    """Train the model that a profile asks for once it has labels enough, and again as its schedule says.

    Without a schedule, that is whenever its labels have doubled.
    """
    for profile in changed:
        if profile.settings.get("model") not in METHODS and not profile.settings.get("schedule"):
            continue
        settings = ProfileSettings.model_validate(profile.settings)
        schedule, counts = settings.schedule, labels.counts(connection, [profile.number])[profile.number]
        gained = counts.total - (profile.trained_labels or 0)
        doubled = not schedule and has_doubled(counts.total, profile.trained_labels or 0)
        if settings.model in METHODS and (profile.trained_labels is None or doubled):
            if not shortfall(settings.model, counts):
                params = schedule.params if schedule and schedule.kind == settings.model else {}
                train(connection, profile, counts.total, settings.model, "always", params)
        elif schedule and not shortfall(schedule.kind, counts):
            by_count = schedule.every_labels is not None and gained >= schedule.every_labels
            if by_count or (night and schedule.nightly):
                train(connection, profile, counts.total, schedule.kind, schedule.promote, schedule.params)
