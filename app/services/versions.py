"""A profile's trained versions: listing them, and serving another."""

from app.domain.errors import Conflict, NotFound
from app.domain.profiles import Profile, ProfileView, VersionView
from app.domain.values import moment
from app.services.profiles import describe
from app.storage import models, profiles
from app.storage.database import Database
from core.models.catalog import METHODS


def every(database: Database, profile: Profile) -> list[VersionView]:
    with database.read() as connection:
        stored = models.versions_of(connection, profile.number)
    return [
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


def roll_back(database: Database, profile: Profile, version: int | None) -> ProfileView:
    with database.write(profile.stream) as connection:
        profile = profiles.current(connection, profile)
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
        profiles.change(
            connection, profile.stream, [profile.number], version=version or None, settings=settings
        )
        return describe(connection, profiles.current(connection, profile), profile.user)
