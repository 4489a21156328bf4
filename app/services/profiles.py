"""Making, sharing, changing and deleting profiles."""

import time
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from app.domain.cursors import Selection
from app.domain.errors import Conflict, Invalid
from app.domain.keys import Caller
from app.domain.labels import Counts
from app.domain.plurals import counted
from app.domain.profiles import Profile, ProfileView
from app.domain.streams import Stream
from app.domain.values import check_unchanged, etag_of, moment
from app.runtime.profile_texts import description_note
from app.services import access, feedback, job_triggers, source_names, text_quota
from app.storage import implicit_labels, jobs, labels, models, profile_members, profiles, streams
from app.storage.database import Database
from core.models.catalog import serving_model


def _etag(profile: Profile, members: Sequence[str]) -> str:
    return etag_of(profile.number, profile.id, profile.settings, members)


def view_fields(
    connection: Connection, profile: Profile, stream: Stream, members: list[str], viewer: str
) -> dict[str, Any]:
    version = models.chosen_version(connection, profile)
    counts = labels.counts(connection, [profile.number])[profile.number] if version else Counts()
    return profile.settings | {
        "id": profile.id,
        "user": profile.user,
        "stream": stream.name_for(viewer if viewer == profile.user else None),
        "members": members,
        "etag": _etag(profile, members),
        "serving": serving_model(
            profile.settings["model"], version.kind if version else None, counts, has_space=stream.space > 0
        ),
        "note": description_note(profile.settings["description"]),
        "created_at": moment(profile.created_at),
    }


def _members(connection: Connection, profile: Profile) -> list[str]:
    return profile_members.of_profiles(connection, [profile.number])[profile.number]


def _rules_note(connection: Connection, profile: Profile) -> str | None:
    rules, settings = profile.rules, profile.settings
    if not (rules.must or rules.query) or rules.always or settings["description"] or settings["examples"]:
        return None
    if labels.counts(connection, [profile.number])[profile.number].relevant:
        return None
    return "These rules only hold documents back. To deliver every mention, put the words in rules.always."


def describe(connection: Connection, profile: Profile, viewer: str) -> ProfileView:
    stream = streams.read(connection, profile.stream)
    fields = view_fields(connection, profile, stream, _members(connection, profile), viewer)
    notes = fields["note"], _rules_note(connection, profile), source_names.warning(connection, profile)
    return ProfileView.model_validate(fields | {"note": " ".join(filter(None, notes)) or None})


def _viewer(caller: Caller, profile: Profile) -> str:
    return profile.user if caller.is_admin else caller.key.user


def get(database: Database, caller: Caller, profile: Profile) -> ProfileView:
    with database.read() as connection:
        return describe(connection, profile, _viewer(caller, profile))


def _untrain(connection: Connection, profile: Profile, **changes: object) -> None:
    """What was trained, or is being trained, for an old choice or interest must not serve the new one."""
    for job in jobs.active(connection, profile.stream, profile.number):
        jobs.finish(connection, job.id, "cancelled")
    profiles.change(
        connection, profile.stream, [profile.number], version=None, trained_labels=None, **changes
    )


def _may_read(connection: Connection, stream: Stream, user: str) -> bool:
    return stream.owner in (None, user) or streams.role_of(connection, stream.number, user) is not None


def _share(connection: Connection, profile: Profile, members: Collection[str]) -> None:
    """A profile's lists show the stream, so only the stream's owner may share one with an outsider."""
    stream = streams.read(connection, profile.stream)
    for user in members if stream.owner != profile.user else ():
        if not _may_read(connection, stream, user):
            raise Invalid(
                f"members: {user!r} cannot read this stream. Ask {stream.owner} to add them.", field="members"
            )
    profile_members.replace(connection, profile.number, set(members) - {profile.user})


def _trigger_jobs(connection: Connection, profile: Profile) -> ProfileView:
    profile = profiles.current(connection, profile)
    job_triggers.training(connection, [profile])
    if "per_day" in profile.settings["goal"]:
        job_triggers.new_rate(connection, profile.stream)
    return describe(connection, profile, profile.user)


def _as_expected(connection: Connection, profile: Profile, etag: str | None) -> Profile:
    profile = profiles.current(connection, profile)
    check_unchanged(_etag(profile, _members(connection, profile)), etag)
    return profile


class Changes(NamedTuple):
    settings: dict[str, Any]
    """Those that are to be replaced."""
    members: list[str] | None
    """None leaves them as they are."""
    stream: str | None
    etag: str | None


def patch(
    database: Database, caller: Caller, profile: Profile, changes: Changes, megabytes: float | None
) -> ProfileView:
    if (
        changes.stream
        and access.stream(database, caller, changes.stream, profile.user).number != profile.stream
    ):
        raise Conflict(
            "A profile stays on its stream. Make one with another id on the other.", field="stream"
        )
    with database.write(profile.stream, profile.user) as connection:
        profile = _as_expected(connection, profile, changes.etag)
        settings = profile.settings | changes.settings
        with text_quota.on_profiles(connection, profile.user, megabytes):
            if settings["model"] != profile.settings["model"]:
                _untrain(connection, profile, settings=settings)
            elif settings != profile.settings:
                profiles.change(connection, profile.stream, [profile.number], settings=settings)
        if settings.get("review") != profile.settings.get("review"):
            feedback.decide_again(connection, profile._replace(settings=settings))
        if changes.members is not None:
            _share(connection, profile, changes.members)
        return _trigger_jobs(connection, profile)


def _taken(by: Profile) -> Conflict:
    where = "suspended, on a stream that they have left" if by.suspended else "perhaps on another stream"
    return Conflict(
        f"The user has a profile {by.id!r} already, {where}. Delete it, or choose another id.", field="id"
    )


def put(
    database: Database,
    caller: Caller,
    user: str | None,
    id: str,
    changes: Changes,
    quota: int | None,
    megabytes: float | None,
) -> ProfileView:
    user = caller.user(user)
    with database.read() as connection:
        profile = access.reachable(connection, caller, user, [id]).get(id)
    if profile is None:
        check_unchanged(None, changes.etag)
        number = access.stream(database, caller, changes.stream, user).number
        with database.write(number, user) as connection:
            if not _may_read(connection, stream := streams.read(connection, number), user):
                raise Invalid(
                    f"stream: {user!r} is no member of {stream.name}. Add them first.", field="stream"
                )
            if (profile := profiles.named(connection, user, [id]).get(id)) is None:
                if quota and profiles.count(connection, Selection(user=user)) >= quota:
                    raise Conflict(
                        f"A user may have {counted(quota, 'profile')}. Delete one, or ask an admin.",
                        field="id",
                    )
                with text_quota.on_profiles(connection, user, megabytes):
                    profile = profiles.add(connection, number, user, id, changes.settings)
                _share(connection, profile, changes.members or [])
                return _trigger_jobs(connection, profile)
        if profile.stream != number:
            raise _taken(profile)
    return patch(database, caller, profile, changes, megabytes)


def rename(database: Database, profile: Profile, id: str, etag: str | None) -> ProfileView:
    with database.write(profile.stream, profile.user) as connection:
        profile = _as_expected(connection, profile, etag)
        if id != profile.id:
            if other := profiles.named(connection, profile.user, [id]).get(id):
                raise _taken(other)
            profiles.change(connection, profile.stream, [profile.number], id=id)
        return describe(connection, profile._replace(id=id), profile.user)


def leave(database: Database, caller: Caller, profile: Profile) -> None:
    with database.write(profile.stream) as connection:
        members = set(_members(connection, profile))
        if caller.key.user not in members:
            raise Conflict("Only a member can leave a profile. Its owner can delete it.", field="id")
        profile_members.replace(connection, profile.number, members - {caller.key.user})


def delete(database: Database, caller: Caller, user: str | None, id: str, etag: str | None) -> None:
    """A suspended profile can be deleted too, to free its id."""
    user = caller.user(user)
    with database.read() as connection:
        profile = profiles.named(connection, user, [id]).get(id)
        if profile is None or not access.reaches(connection, caller, profile):
            raise access.unreachable(caller, user, id)
    with database.write(profile.stream) as connection:
        profiles.delete(connection, profile.stream, [_as_expected(connection, profile, etag).number])


def start_over(database: Database, profile: Profile, before: float | None) -> int:
    with database.write(profile.stream) as connection:
        return _retrain(
            connection,
            profile,
            labels.set_aside(connection, profile.number, time.time() + 1 if before is None else before),
        )


def undo_start_over(database: Database, profile: Profile) -> int:
    with database.write(profile.stream) as connection:
        return _retrain(connection, profile, labels.bring_back(connection, profile.number))


def _retrain(connection: Connection, profile: Profile, moved: int) -> int:
    if moved:
        feedback.decide_again(connection, profile)
        implicit_labels.replace(connection, profile.number, {})
        _untrain(connection, profile, implied_at=0)
        job_triggers.implicit_labels(connection, [profiles.current(connection, profile)])
        _trigger_jobs(connection, profile)
    return moved
