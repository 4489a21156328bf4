"""From JSON to a validated value, or to a problem that names the field and the remedy."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError, WrapValidator
from pydantic_core import from_json

from app.domain.errors import Invalid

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
    """Read JSON. NUL and lone surrogates, which no database takes as text, become U+FFFD."""
    try:
        return from_json(_ESCAPE.sub(_storable, body.removeprefix(b"\xef\xbb\xbf")), cache_strings="keys")
    except ValueError as error:
        raise Invalid(f"Send JSON in UTF-8, nested at most 200 deep: {error}.", field="body") from error


# Pydantic puts the member of a union that it tried among the names of fields.
_BRANCH = re.compile(r"(function-\w+|literal|json-or-python)\[.*\]|GoalSettings|NewDocument")
_REMEDIES = {
    "missing": "this is required; add it",
    "extra_forbidden": "there is no such field; check its spelling, or remove it",
    "model_type": "send a JSON object",
    "model_attributes_type": "send a JSON object",
}


def _is_branch_of(place: tuple[Any, ...], unions: Collection[tuple[Any, ...]]) -> bool:
    return bool(place and _BRANCH.fullmatch(str(place[-1]))) and place[:-1] in unions


def invalid(faults: Sequence[Mapping[str, Any]]) -> Invalid:
    """Turn pydantic's findings into one problem, without echoing the input."""
    # Where an object was given, that it is not one of a union's constants says nothing.
    inside = {fault["loc"][:at] for fault in faults[:20] for at in range(len(fault["loc"]) - 1)}
    faults = [
        f for f in faults[:20] if not (f["type"] == "literal_error" and _is_branch_of(f["loc"], inside))
    ]
    paths = (
        [str(step)[:100] for step in fault["loc"] if not _BRANCH.fullmatch(str(step))] for fault in faults[:5]
    )
    fields = [".".join(path) or "body" for path in paths]
    remedies = [
        _REMEDIES.get(fault["type"], fault["msg"].removeprefix("Value error, ")) for fault in faults[:5]
    ]
    details = (f"{field}: {remedy.rstrip('.')}." for field, remedy in zip(fields, remedies, strict=True))
    return Invalid(" ".join(details), field=fields[0])


def checked[Shape: BaseModel](model: type[Shape], data: Any) -> Shape:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise invalid(error.errors(include_input=False)) from error


def parsed[Shape: BaseModel](model: type[Shape], body: bytes) -> Shape:
    return checked(model, parse_json(body))


def _or_problem(value: Any, validate: Callable[[Any], Any]) -> Any:
    try:
        return validate(value)
    except ValidationError as error:
        return invalid(error.errors(include_input=False))


OR_PROBLEM = WrapValidator(_or_problem)
"""Marks a batch's items: a bad one becomes a `Problem` in its place, and the others go through."""


def without_fields(given: Any, names: Collection[str]) -> Any:
    return {name: given[name] for name in given if name not in names} if isinstance(given, dict) else given
