"""The profile for which an entry saved in Miniflux is relevant."""

from typing import Any

from sqlalchemy import Connection

from app.domain.errors import Invalid, Problem
from app.domain.keys import Caller
from app.domain.labels import Feedback
from app.domain.profiles import Profile
from app.domain.sources import Source
from app.services import access, feedback
from app.storage import keys, profiles, streams
from app.storage.database import Database

LOST = (
    "Saves give no label: the profile is gone, or the key that chose it may no longer label it. Set it again."
)


def columns(database: Database, caller: Caller, stream: int, name: str | None) -> dict[str, Any]:
    """What a source stores for the profile `ID` or `OWNER/ID`, or for none."""
    if not name:
        return {"label_profile": None, "label_key": None}
    owner, _, id = name.rpartition("/")
    profile = access.profile(database, caller, owner or None, id)
    if profile.stream != stream:
        raise Invalid(f"profile: {id!r} is on another stream than this source.", field="profile")
    return {"label_profile": profile.number, "label_key": caller.key.id}


def _profile(connection: Connection, caller: Caller, source: Source) -> Profile | None:
    if source.label_profile is None:
        return None
    found = profiles.by_number(connection, [source.label_profile]).get(source.label_profile)
    return found if found and access.reaches(connection, caller, found) else None


def profile_name(connection: Connection, caller: Caller, source: Source) -> str | None:
    """Only for a caller who may read the profile."""
    profile = _profile(connection, caller, source)
    return f"{profile.user}/{profile.id}" if profile else None


def give(database: Database, source: Source, document: str) -> bool:
    """Whether the label was given. Rights are checked anew, since they may have been taken away."""
    with database.read() as connection:
        caller = next((Caller(key) for key in keys.every(connection) if key.id == source.label_key), None)
        if not caller or not access.role_in(connection, caller, streams.read(connection, source.stream)):
            return False
        if not (profile := _profile(connection, caller, source)):
            return False
    label = Feedback(profile=profile.id, document=document, relevant=True)
    return not isinstance(feedback.give(database, caller, profile.user, [label])[0], Problem)
