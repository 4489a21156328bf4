"""Making, changing and deleting profiles."""

import time
from typing import Any

from sqlalchemy import Connection

from app.domain.choices import Condition
from app.domain.errors import Conflict, NotFound
from app.domain.labels import Counts
from app.domain.profiles import ListedProfile, Profile, ProfileView, VersionView
from app.domain.values import Page, moment
from app.runtime.profile_texts import description_note
from app.services import conditions, job_triggers
from app.storage import implicit_labels, installation, jobs, labels, models, profiles
from app.storage.database import Database
from app.storage.match_reader import MatchReader
from core.models.catalog import METHODS, serving_model


def unknown(id: str) -> NotFound:
    return NotFound(f"There is no profile {id!r}. Make it with PUT /v1/profiles/{{id}}.", field="profile")


def named(connection: Connection, user: str, id: str) -> Profile:
    if profile := profiles.named(connection, user, [id]).get(id):
        return profile
    raise unknown(id)


def find(database: Database, user: str, id: str) -> Profile:
    with database.read() as connection:
        return named(connection, user, id)


def _serving(connection: Connection, profile: Profile, space: int) -> str:
    version = models.chosen_version(connection, profile)
    counts = labels.counts(connection, [profile.number])[profile.number] if version else Counts()
    return serving_model(
        profile.settings["model"], version.kind if version else None, counts, has_space=space > 0
    )


def _fields(connection: Connection, profile: Profile, space: int) -> dict[str, object]:
    identity = {"id": profile.id, "user": profile.user, "created_at": moment(profile.created_at)}
    note = description_note(profile.settings["description"])
    return profile.settings | identity | {"serving": _serving(connection, profile, space), "note": note}


def _describe(connection: Connection, profile: Profile) -> ProfileView:
    return ProfileView.model_validate(_fields(connection, profile, installation.read(connection).space))


def get(database: Database, user: str, id: str) -> ProfileView:
    with database.read() as connection:
        return _describe(connection, named(connection, user, id))


def page(
    database: Database, user: str | None, after: int, limit: int, condition: Condition | None
) -> Page[ListedProfile]:
    chosen: list[tuple[Profile, conditions.Standing]] = []
    with database.read() as connection:
        scanned, reader = after, MatchReader(connection, 0)
        while len(chosen) <= limit and (
            batch := profiles.page(connection, user, scanned, 2000 if condition else limit + 1)
        ):
            found = conditions.of_profiles(connection, reader, batch)
            chosen += [
                (p, found[p.number])
                for p in batch
                if condition is None or condition in found[p.number].conditions
            ]
            scanned = batch[-1].number
        counts = labels.counts(connection, [profile.number for profile, _ in chosen[:limit]])
        space = installation.read(connection).space
        items = [
            ListedProfile(
                **_fields(connection, profile, space),
                **standing._asdict(),
                labels=counts[profile.number]._asdict(),
            )
            for profile, standing in chosen[:limit]
        ]
    cursor = chosen[len(items) - 1][0].number if items else after
    return Page(items=items, cursor=str(cursor), more=len(chosen) > limit)


def _untrain(connection: Connection, profile: Profile, **changes: object) -> None:
    """What was trained, or is being trained, for an old choice or interest must not serve the new one."""
    for job in jobs.active(connection, profile.number):
        jobs.finish(connection, job.id, "cancelled")
    profiles.change(connection, [profile.number], version=None, trained_labels=None, **changes)


def _revise(connection: Connection, profile: Profile, settings: dict[str, object]) -> None:
    if settings["model"] != profile.settings["model"]:
        _untrain(connection, profile, settings=settings)
    elif settings != profile.settings:
        profiles.change(connection, [profile.number], settings=settings)


def _trigger_jobs(connection: Connection, user: str, id: str) -> ProfileView:
    profile = named(connection, user, id)
    job_triggers.training(connection, [profile])
    if "per_day" in profile.settings["goal"]:
        job_triggers.new_rate(connection)
    return _describe(connection, profile)


def put(database: Database, user: str, id: str, settings: dict[str, Any], quota: int | None) -> ProfileView:
    with database.write() as connection:
        if profile := profiles.named(connection, user, [id]).get(id):
            _revise(connection, profile, settings)
        elif quota and profiles.count(connection, user) >= quota:
            raise Conflict(f"A user may have {quota:,} profiles. Delete one, or ask an admin.", field="id")
        else:
            profiles.add(connection, user, id, settings)
        return _trigger_jobs(connection, user, id)


def patch(database: Database, user: str, id: str, changes: dict[str, Any]) -> ProfileView:
    with database.write() as connection:
        profile = named(connection, user, id)
        _revise(connection, profile, profile.settings | changes)
        return _trigger_jobs(connection, user, id)


def delete(database: Database, user: str, id: str) -> None:
    with database.write() as connection:
        profiles.delete(connection, [named(connection, user, id).number])


def start_over(database: Database, user: str, id: str, before: float | None) -> int:
    with database.write() as connection:
        profile = named(connection, user, id)
        moved = labels.set_aside(connection, profile.number, time.time() + 1 if before is None else before)
        return _retrain(connection, profile, moved)


def undo_start_over(database: Database, user: str, id: str) -> int:
    with database.write() as connection:
        profile = named(connection, user, id)
        return _retrain(connection, profile, labels.bring_back(connection, profile.number))


def _retrain(connection: Connection, profile: Profile, moved: int) -> int:
    if moved:
        implicit_labels.replace(connection, profile.number, {})
        _untrain(connection, profile, implied_at=0)
        job_triggers.implicit_labels(connection, [named(connection, profile.user, profile.id)])
        _trigger_jobs(connection, profile.user, profile.id)
    return moved


def versions(database: Database, user: str, id: str) -> Page[VersionView]:
    with database.read() as connection:
        profile = named(connection, user, id)
        stored = models.versions_of(connection, profile.number)
    items = [
        VersionView.model_validate(
            v._asdict()
            | {
                "version": v.number,
                "created_at": moment(v.created_at),
                "serving": v.number == profile.version,
            }
        )
        for v in stored
    ]
    return Page.whole(items)


def roll_back(database: Database, user: str, id: str, version: int | None) -> ProfileView:
    with database.write() as connection:
        profile = named(connection, user, id)
        kept = [stored.number for stored in models.versions_of(connection, profile.number)]
        if version is None and profile.version is None:
            raise Conflict("No trained version serves. Name the `version` to go to.", field="version")
        if version is None:
            version = max((number for number in kept if number < (profile.version or 0)), default=0)
        if version and version not in kept:
            raise NotFound(
                f"The profile has no version {version}. It has: {kept or 'none'}.", field="version"
            )
        untrained = not version and profile.settings["model"] in METHODS
        settings = profile.settings | ({"model": "adaptive"} if untrained else {})
        profiles.change(connection, [profile.number], version=version or None, settings=settings)
        return _describe(connection, named(connection, user, id))
