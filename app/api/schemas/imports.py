"""Requests and replies of the routes for imports."""

from typing import Annotated

from pydantic import ConfigDict, Field

from app.api.schemas.errors import Refusal
from app.domain.imports import MAX_PREVIEW_SIZE, ImportRecord, ImportStatus, Reference
from app.domain.validation import OR_PROBLEM
from app.domain.values import MAX_BATCH_SIZE, Input, Name, Output


class RecordsIn(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"records": [{"title": "Moss on roofs", "file": "march.csv"}]}]}
    )

    records: list[Annotated[ImportRecord, OR_PROBLEM]] = Field(max_length=MAX_PREVIEW_SIZE)
    """Up to 10,000, or 100,000 in a preview."""
    id: Name | None = None
    """The import to continue. Without it, one begins."""
    preview: bool = False
    """Say what would happen, and store nothing."""
    new_profile: Name | None = None
    """In a preview: a profile that would be made first."""


class RecordOut(Output):
    id: str
    status: ImportStatus
    is_renumbered: bool
    """Whether it is new, and got another id because its row number was taken."""
    label_error: str | None


class RecordsOut(Output):
    id: str | None
    """The import's. Null if nothing was stored."""
    results: list[RecordOut | Refusal]


class ReferencesIn(Input):
    references: list[Annotated[Reference, OR_PROBLEM]] = Field(max_length=MAX_BATCH_SIZE)


class FoundId(Output):
    id: str


class ReferencesOut(Output):
    results: list[FoundId | Refusal]
