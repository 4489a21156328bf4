"""Background jobs."""

from dataclasses import fields
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from app.domain.choices import Promote
from app.domain.validation import invalid
from app.domain.values import Output
from core.models.catalog import METHODS

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]
MAX_PARAMS_LENGTH = 10_000
"""Parameters are stored as given, outside any quota, and a number may come as a string of any length."""


def training_params(kind: str, given: dict[str, Any]) -> Any:
    """A method's parameters from JSON. Raises ValueError with what to change."""
    params = METHODS[kind].params
    known = [field.name for field in fields(params)]
    if unknown := given.keys() - known:
        raise ValueError(f"{kind} has no parameter {min(unknown)[:100]!r}; it has {', '.join(known)}")
    if len(str(given)) > MAX_PARAMS_LENGTH:
        raise ValueError(f"the parameters may take {MAX_PARAMS_LENGTH:,} characters; give shorter values")
    try:
        return TypeAdapter(params).validate_python(given)
    except ValidationError as error:
        raise ValueError(invalid(error.errors()).detail.removeprefix("body: ")) from error


class Job(NamedTuple):
    number: int
    id: str
    kind: str
    stream: int
    profile: int | None
    promote: str | None
    params: dict[str, Any]
    basis: int
    state: str = "queued"
    progress: float = 0.0
    result: dict[str, Any] | None = None
    error: str | None = None
    created_at: float = 0.0
    started_at: float | None = None
    finished_at: float | None = None
    worker: str | None = None
    beats: int = 0
    crashes: int = 0


class JobView(Output):
    id: str
    kind: str
    state: State
    progress: float
    """From 0 to 1."""
    stream: str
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
