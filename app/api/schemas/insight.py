"""Requests for reasons and previews."""

from typing import Self

from pydantic import ConfigDict, Field, model_validator

from app.domain.choices import PreviewList
from app.domain.documents import DocumentId, NewDocument
from app.domain.profiles import GivenSettings
from app.domain.queries import DocumentFilter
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


class PreviewIn(GivenSettings, DocumentFilter):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"description": "wheat harvests and grain exports"}]}
    )

    profile: Name | None = None
    """Try the settings together with this profile's labels, and compare them with it."""
    show: PreviewList = "delivered"
    """Or only what the draft has `gained` or `lost` against `profile`."""
    after: str | None = Field(None, pattern=r"^[0-9]{0,15}$")
    """The `cursor` of the page before."""
    limit: int = Field(20, ge=0, le=200)
    user: Name | None = None
    stream: StreamName | None = None
    """By default the profile's, or else the key's."""

    @model_validator(mode="after")
    def _teaches(self) -> Self:
        if not (self.description or self.examples or self.rules.always or self.profile):
            raise ValueError("give a description, examples, rules.always or a profile")
        if self.show != "delivered" and not self.profile:
            raise ValueError(f"give the profile against which documents are {self.show}")
        return self

    def filter(self, parameters: DocumentFilter) -> DocumentFilter:
        """The body's fields go before the query's parameters."""
        return DocumentFilter(**{name: getattr(self, name) or value for name, value in parameters})
