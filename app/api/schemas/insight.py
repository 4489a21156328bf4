"""Requests for reasons and previews."""

from typing import Self

from pydantic import ConfigDict, Field, model_validator

from app.domain.documents import DocumentId, NewDocument
from app.domain.profiles import ProfileSettings
from app.domain.streams import StreamName
from app.domain.values import Input, Name


class ReasonsIn(Input):
    """A stored document's id, or a whole document."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"document": "wire-1"}]})

    document: DocumentId | NewDocument
    user: Name | None = None


class VerdictsIn(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"documents": ["wire-1"]}]})

    documents: list[DocumentId] = Field(max_length=100)
    user: Name | None = None


class PreviewIn(ProfileSettings):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"description": "wheat harvests and grain exports"}]}
    )

    profile: Name | None = None
    """Try the settings together with this profile's labels."""
    limit: int = Field(20, ge=0, le=200)
    user: Name | None = None
    stream: StreamName | None = None
    """By default the profile's, or else the key's."""

    @model_validator(mode="after")
    def _teaches(self) -> Self:
        if not (self.description or self.examples or self.profile):
            raise ValueError("give a description, examples or a profile")
        return self
