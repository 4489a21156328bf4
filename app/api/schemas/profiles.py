"""Requests of the routes for profiles."""

from typing import Any

from pydantic import ConfigDict, model_validator

from app.domain.profiles import ListedProfile, ProfileSettings
from app.domain.values import Input, Moment, Name, Output


class ProfileIn(ProfileSettings):
    """What a reply adds to the settings is ignored here, so a reply can be edited and put back."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"description": "central banks and interest rates", "goal": {"recall": 0.9}}]
        }
    )

    user: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_replied(cls, given: Any) -> Any:
        replied = ListedProfile.model_fields.keys() - cls.model_fields.keys()
        return (
            {name: given[name] for name in given if name not in replied} if isinstance(given, dict) else given
        )

    def settings(self, *, only_given: bool = False) -> dict[str, Any]:
        names = self.model_fields_set if only_given else ProfileSettings.model_fields.keys()
        return self.model_dump(mode="json", include=ProfileSettings.model_fields.keys() & names)


class StartOver(Input):
    before: Moment | None = None
    """Set aside only the labels given before this time. By default, all."""


class LabelsMoved(Output):
    labels: int
    """How many were set aside, or brought back."""


class Rollback(Input):
    version: int | None = None
    """The version to serve, or 0 for the untrained model. By default, the one before that which serves."""
