"""Problems as the API reports them."""

from http import HTTPStatus
from typing import Self

from app.domain import errors
from app.domain.values import Output

STATUSES = {
    errors.Unauthorized: HTTPStatus.UNAUTHORIZED,
    errors.Forbidden: HTTPStatus.FORBIDDEN,
    errors.NotFound: HTTPStatus.NOT_FOUND,
    errors.TooSlow: HTTPStatus.REQUEST_TIMEOUT,
    errors.Conflict: HTTPStatus.CONFLICT,
    errors.Outdated: HTTPStatus.PRECONDITION_FAILED,
    errors.TooLarge: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    errors.Invalid: HTTPStatus.UNPROCESSABLE_ENTITY,
    errors.Busy: HTTPStatus.TOO_MANY_REQUESTS,
    errors.Unavailable: HTTPStatus.SERVICE_UNAVAILABLE,
}


class ProblemOut(Output):
    """An RFC 9457 problem document."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """What is wrong, and what to do about it."""
    field: str | None = None

    @classmethod
    def of(cls, problem: errors.Problem) -> Self:
        status = next(status for kind, status in STATUSES.items() if isinstance(problem, kind))
        return cls(title=status.phrase, status=status, detail=problem.detail, field=problem.field)


class Refusal(Output):
    """Stands in a batch's results for an item that was not taken."""

    error: ProblemOut

    @classmethod
    def of(cls, problem: errors.Problem) -> Self:
        return cls(error=ProblemOut.of(problem))
