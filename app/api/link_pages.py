"""What the routes share whose URL is a secret, and stands in for a key."""

from collections.abc import Callable
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse

from app.api.dependencies import TheSettings
from app.api.schemas.errors import ProblemOut
from app.connectors.atom import votes
from app.domain.errors import Problem

PRIVATE = {
    "Cache-Control": "private, no-cache",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; "
    "frame-ancestors 'none'",
}


async def _base_url(settings: TheSettings, request: Request) -> str:
    return str(settings.public_url or request.base_url).rstrip("/")


BaseUrl = Annotated[str, Depends(_base_url)]
"""Where readers find the service."""


def html_page(render: Callable[[], str]) -> Response:
    try:
        return HTMLResponse(render(), headers=PRIVATE)
    except Problem as problem:
        return HTMLResponse(votes.refusal(problem), ProblemOut.of(problem).status, PRIVATE)
