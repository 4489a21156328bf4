"""The shapes and limits that all requests and replies share."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, WrapValidator
from pydantic_core import from_json

from app.problems import Invalid, Problem

MOST_BODY_BYTES = 64 * 2**20
MOST_IN_BATCH = 10_000
MOST_IN_PAGE = 1000

Item = TypeVar("Item")
Shape = TypeVar("Shape", bound=BaseModel)

# A whole surrogate pair, or else half of one or a NUL.
_ESCAPE = re.compile(rb"\\u(?:([dD][89abAB]..\\u[dD][c-fC-F]..)|[dD][89a-fA-F][0-9a-fA-F]{2}|0000)")


def _storable(escape: re.Match[bytes]) -> bytes:
    start = escape.start()
    while start and escape.string[start - 1] == ord("\\"):
        start -= 1
    is_literal = (escape.start() - start) % 2
    if is_literal:
        # Then the second half of what looked like a pair stands alone.
        return escape[0][:6] + rb"\ufffd" if escape[1] else escape[0]
    return escape[0] if escape[1] else rb"\ufffd"


def parse_json(body: bytes) -> Any:
    """Read a request. NUL and lone surrogates, which no database takes as text, become U+FFFD."""
    try:
        return from_json(_ESCAPE.sub(_storable, body.removeprefix(b"\xef\xbb\xbf")), cache_strings="keys")
    except ValueError as error:
        raise Invalid(f"Send JSON in UTF-8, nested at most 200 deep: {error}.", field="body") from error


class Request(BaseModel):
    """An unknown field is refused, since dropping it would lose what the caller meant."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


def _name(name: str) -> str:
    if (
        not name.isprintable()
        or "/" in name
        or "\ufffd" in name
        or name != name.strip()
        or not name.strip(".")
    ):
        raise ValueError(
            "use printable characters other than '/', not dots alone, and no space at either end"
        )
    return name


def _aware(moment: datetime) -> datetime:
    if not 1000 <= moment.year <= 9000:
        raise ValueError("give a date between the years 1000 and 9000")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_name)]
"""The id of a profile or a user."""
Moment = Annotated[datetime, AfterValidator(_aware)]
"""A time, taken as UTC where it names no zone."""


def moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def moment_or_none(seconds: float | None) -> datetime | None:
    return None if seconds is None else moment(seconds)


class ProblemOut(Reply):
    """An RFC 9457 problem document."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """What is wrong, and what to do about it."""
    field: str | None = None

    @classmethod
    def of(cls, problem: Problem) -> Self:
        status = problem.status
        return cls(title=status.phrase, status=status, detail=problem.detail, field=problem.field)


class Refusal(Reply):
    """Stands in a batch's results for an item that was not taken."""

    error: ProblemOut

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls(error=ProblemOut.of(problem))


# Pydantic puts the member of a union that it tried among the names of fields.
_BRANCH = re.compile(r"(function-\w+|literal|json-or-python)\[.*\]|[A-Z]\w+In")
_REMEDIES = {
    "missing": "this is required; add it",
    "extra_forbidden": "there is no such field; check its spelling, or remove it",
    "model_type": "send a JSON object",
    "model_attributes_type": "send a JSON object",
}


def invalid(faults: Sequence[Mapping[str, Any]]) -> Invalid:
    """Turn pydantic's findings into one problem, without echoing the input."""
    paths = (
        [str(step)[:100] for step in fault["loc"] if not _BRANCH.fullmatch(str(step))] for fault in faults[:5]
    )
    fields = [".".join(path) or "body" for path in paths]
    remedies = [
        _REMEDIES.get(fault["type"], fault["msg"].removeprefix("Value error, ")) for fault in faults[:5]
    ]
    details = (f"{field}: {remedy.rstrip('.')}." for field, remedy in zip(fields, remedies, strict=True))
    return Invalid(" ".join(details), field=fields[0])


def checked(model: type[Shape], data: Any) -> Shape:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise invalid(error.errors(include_input=False)) from error


def parsed(model: type[Shape], body: bytes) -> Shape:
    return checked(model, parse_json(body))


def _or_problem(value: Any, validate: Callable[[Any], Any]) -> Any:
    try:
        return validate(value)
    except ValidationError as error:
        return invalid(error.errors(include_input=False))


OR_PROBLEM = WrapValidator(_or_problem)
"""Marks a batch's items: a bad one becomes a `Problem` in its place, and the others go through."""


class Page(Reply, Generic[Item]):
    items: list[Item]
    cursor: str
    """Pass it as `after` to go on. It is there at the end too, so that a poller keeps its place."""
    more: bool

    @classmethod
    def whole(cls, items: list[Item]) -> Self:
        """A list that is short enough never to need a second page."""
        return cls(items=items, cursor="0", more=False)
