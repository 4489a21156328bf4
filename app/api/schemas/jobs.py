"""Background jobs."""

from dataclasses import fields
from datetime import datetime
from typing import Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from app.domain.choices import JobKind, Promote
from app.domain.validation import invalid
from app.domain.values import Name, Reply, Request
from core.models.catalog import METHODS

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]


def training_params(kind: str, given: dict[str, Any]) -> Any:
    """A method's parameters from JSON. Raises ValueError with what to change."""
    params = METHODS[kind].params
    known = [field.name for field in fields(params)]
    if unknown := given.keys() - known:
        raise ValueError(f"{kind} has no parameter {min(unknown)[:100]!r}; it has {', '.join(known)}")
    try:
        return TypeAdapter(params).validate_python(given)
    except ValidationError as error:
        raise ValueError(invalid(error.errors()).detail.removeprefix("body: ")) from error


class JobIn(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"kind": "rbf", "profile": "rates"}]})

    kind: JobKind
    profile: Name | None = None
    promote: Promote = "if_better"
    """`if_better` swaps only when the new model clearly wins a cross-validation on the profile's labels."""
    params: dict[str, Any] = Field(default_factory=dict)
    user: Name | None = None


class JobOut(Reply):
    id: str
    kind: str
    state: State
    progress: float
    """From 0 to 1."""
    user: str | None
    profile: str | None
    promote: Promote | None
    params: dict[str, Any]
    result: dict[str, Any] | None
    """Timings in seconds, measures, and for training the `version` and whether it was `promoted`."""
    error: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
