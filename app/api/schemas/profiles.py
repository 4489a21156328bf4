"""Requests of the routes for profiles."""

from collections.abc import Collection
from typing import Any

from pydantic import ConfigDict, Field, model_validator

from app.domain.profiles import GivenSettings, ListedProfile, ProfileSettings
from app.domain.streams import MAX_MEMBERS, StreamName
from app.domain.validation import without_fields
from app.domain.values import Input, Moment, Name, Output
from app.services.profiles import Changes


class ProfileIn(GivenSettings):
    """What a reply adds to the settings is ignored here, so a reply can be edited and put back."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"description": "central banks and interest rates", "goal": {"recall": 0.9}}]
        }
    )

    user: Name | None = None
    stream: StreamName | None = None
    """The stream that it filters, which cannot change later. By default, the key's."""
    members: list[Name] | None = Field(None, max_length=MAX_MEMBERS)
    """Users who read it and label for it."""

    @model_validator(mode="before")
    @classmethod
    def _without_replied(cls, given: Any) -> Any:
        return without_fields(given, ListedProfile.model_fields.keys() - cls.model_fields.keys())

    def _replaced(self) -> Collection[str]:
        return type(self).model_fields

    def changes(self, stream: str | None, etag: str | None) -> Changes:
        settings = self.model_dump(
            mode="json", include=ProfileSettings.model_fields.keys() & self._replaced()
        )
        members = (self.members or []) if "members" in self._replaced() else None
        return Changes(settings, members, self.stream or stream, etag)


def _without_defaults(schema: dict[str, Any]) -> None:
    """A generated client would send each default, and so reset what its caller did not give."""
    for field in schema["properties"].values():
        field.pop("default", None)


class ProfilePatch(ProfileIn):
    """Only what is given is replaced."""

    model_config = ConfigDict(json_schema_extra=_without_defaults)

    def _replaced(self) -> Collection[str]:
        return self.model_fields_set


class Rename(Input):
    id: Name


class StartOver(Input):
    before: Moment | None = None
    """Set aside only the labels given before this time. By default, all."""


class LabelsMoved(Output):
    labels: int
    """How many were set aside, or brought back."""


class Rollback(Input):
    version: int | None = None
    """The version to serve, or 0 for the untrained model. By default, the one before that which serves."""
