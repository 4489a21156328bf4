"""Every failure as an RFC 9457 problem document."""

from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.api.schemas.errors import ProblemOut
from app.domain.errors import Invalid, Problem
from app.domain.validation import invalid

MEDIA_TYPE = "application/problem+json"

_HEADERS: dict[int, dict[str, str]] = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.TOO_MANY_REQUESTS: {"Retry-After": "1"},
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": "2"},
}
_REMEDIES = {
    404: "No route has this path. /docs lists them.",
    405: "The route takes other methods. /docs lists them.",
}

DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {
        "description": description,
        "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemOut"}}},
    }
    for status, description in (
        ("4XX", "The request was refused, and nothing changed."),
        (503, "The database is away."),
    )
}


def respond(problem: Problem) -> Response:
    body = ProblemOut.of(problem)
    return Response(body.model_dump_json(), body.status, _HEADERS.get(body.status), MEDIA_TYPE)


async def on_problem(_: Request, problem: Problem) -> Response:
    return respond(problem)


async def on_invalid(_: Request, error: RequestValidationError) -> Response:
    # The first step of a location is "body", "query" or "path".
    return respond(invalid([fault | {"loc": fault["loc"][1:]} for fault in error.errors()]))


async def on_disconnect(_: Request, __: ClientDisconnect) -> Response:
    return respond(Invalid("The connection closed before the whole body came. Send it again.", field="body"))


async def on_other(_: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        error = HTTPException(500, "Something went wrong in the service. Its log has more.")
    status = error.status_code
    problem = ProblemOut(
        title=HTTPStatus(status).phrase, status=status, detail=_REMEDIES.get(status, error.detail)
    )
    return Response(problem.model_dump_json(), status, error.headers, MEDIA_TYPE)


HANDLERS: dict[Any, Any] = {
    Problem: on_problem,
    RequestValidationError: on_invalid,
    HTTPException: on_other,
    ClientDisconnect: on_disconnect,
    Exception: on_other,
}
