"""Give each request an id, and count, time and log it by its route's template, never by its path."""

import logging
import random
import re
import time
from http import HTTPMethod

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app import logs
from app.api import errors
from app.api.metrics import Metrics

log = logging.getLogger(__name__)

_HEADER = b"x-request-id"
_USABLE_ID = re.compile(rb"[\w.-]{8,64}")
_METHODS = frozenset(HTTPMethod)


def _id(scope: Scope) -> bytes:
    for name, value in scope["headers"]:
        if name == _HEADER and _USABLE_ID.fullmatch(value):
            return bytes(value)
    return b"%016x" % random.getrandbits(64)


class ObservabilityMiddleware:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path_format", "none")
        self._metrics.count_request(method, route, status, seconds)
        # A line for every success, or for every request shed, would cost most when time is shortest.
        is_routine = status < 400 or status == 429
        level = logging.DEBUG if is_routine else logging.INFO if status < 500 else logging.WARNING
        if log.isEnabledFor(level):
            fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
            log.log(level, "Request", extra={"fields": fields})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, id, answered = time.perf_counter(), _id(scope), False
        # Never reset: the request's task ends with it, after the server has logged any exception.
        logs.request_id.set(id.decode())

        async def send_noted(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered, message["headers"] = True, [*message.get("headers", ()), (_HEADER, id)]
                self._note(scope, message["status"], time.perf_counter() - began)
            await send(message)

        try:
            return await self._app(scope, receive, send_noted)
        except Exception as error:
            if not answered:
                await (await errors.on_other(Request(scope), error))(scope, receive, send_noted)
            raise
