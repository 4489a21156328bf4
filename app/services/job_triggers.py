"""When jobs fall due. Each is queued in the transaction that made it so."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection

from app.domain.cursors import Selection
from app.domain.jobs import Job
from app.domain.profiles import Profile, ProfileSettings
from app.domain.streams import Stream
from app.runtime.fitting import shortfall
from app.storage import documents, jobs, labels, profiles, reviews, streams
from app.storage.match_reader import MatchReader
from core import implicit_feedback, space
from core.models.catalog import METHODS, is_training_due

RATE_TOLERANCE = 0.1


def reindex(connection: Connection, state: Stream, *, after_file: bool = True) -> None:
    """A reindex that is under way looks again as it publishes.

    A review follows each file, and so does a stream that has no profile to fit again.
    """
    is_due = space.is_due(state.indexed_arrivals, state.arrivals)
    if not is_due and after_file and space.is_due_after_file(state.indexed_arrivals, state.arrivals):
        is_due = not profiles.count(connection, Selection(state.number)) or reviews.has_review(
            connection, state.number
        )
    if is_due and not jobs.of_stream(connection, state.number, "reindex"):
        jobs.add_reindex(connection, state)


def new_rate(connection: Connection, stream: int) -> None:
    """Reindex if the stream's rate has moved, and a goal rests on it."""
    state = streams.read(connection, stream)
    if (
        not state.space
        or jobs.of_stream(connection, stream, "reindex")
        or not profiles.any_has_daily_goal(connection, stream)
    ):
        return
    if abs(documents.per_day(connection, state) - state.per_day) > RATE_TOLERANCE * state.per_day:
        jobs.add_reindex(connection, state)


def delivery_counts(connection: Connection, profile: Profile) -> tuple[int, int, int]:
    """A profile's deliveries labelled relevant, labelled irrelevant and, where that matters, unlabelled."""
    up, down = labels.on_deliveries(connection, profile.number)
    if implicit_feedback.implicit_label(up, down, unjudged=0) is None:
        return up, down, 0
    delivered = MatchReader(connection, profile.born_after).counts([profile.number])[profile.number]
    return up, down, delivered + profile.expired_matches - up - down


def implicit_labels(connection: Connection, labelled: Iterable[Profile]) -> None:
    for profile in labelled:
        if implicit_feedback.is_due(profile.implied_at, *delivery_counts(connection, profile)):
            jobs.add(connection, profile.stream, "implied", profile.revision, profile.number)


def train(
    connection: Connection,
    profile: Profile,
    count: int,
    kind: str,
    promote: str,
    params: dict[str, Any],
    *,
    may_defer: bool = True,
) -> Job:
    """Training that falls due while its user is at the limit waits for another job to end."""
    profiles.note(connection, [profile.number], trained_labels=count)
    state = jobs.DEFERRED if may_defer and not jobs.room(connection, profile.user) else "queued"
    return jobs.add(
        connection, profile.stream, kind, profile.revision, profile.number, promote, params, state
    )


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
        if is_training_due(settings.model, counts, profile.trained_labels) and not (
            schedule and profile.trained_labels is not None
        ):
            params = schedule.params if schedule and schedule.kind == settings.model else {}
            train(connection, profile, counts.total, settings.model, "always", params)
        elif settings.model in METHODS and profile.trained_labels is None:
            continue
        elif schedule and not shortfall(schedule.kind, counts):
            by_count = schedule.every_labels is not None and gained >= schedule.every_labels
            if by_count or (night and schedule.nightly):
                train(connection, profile, counts.total, schedule.kind, schedule.promote, schedule.params)
