"""Call the busiest routes directly. FastAPI's way to them would take longer than a document does."""

import asyncio
import inspect
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from app.api import errors
from app.api.dependencies import check_role
from app.domain.errors import Problem
from app.domain.validation import checked, parsed
from app.domain.values import Name

_threads = ThreadPoolExecutor(40)


class _Query(BaseModel):
    user: Name | None = None


def _user(request: Request) -> str | None:
    return checked(_Query, dict(request.query_params)).user if request.scope["query_string"] else None


_ARGUMENTS: dict[str, Callable[[Request], Any]] = {
    "request": lambda request: request,
    "engine": lambda request: request.app.state.engine,
    "caller": lambda request: request.state.caller,
    "user": _user,
}


class _Endpoint:
    """A route whose arguments are its JSON body and any of `_ARGUMENTS`, and which makes its own response."""

    def __init__(self, route: APIRoute) -> None:
        self._route, self._waits = route, inspect.iscoroutinefunction(route.endpoint)
        self._types = {
            name: each.annotation for name, each in inspect.signature(route.endpoint).parameters.items()
        }

    def _call(self, request: Request, body: bytes) -> Any:
        arguments = [
            _ARGUMENTS[name](request) if name in _ARGUMENTS else parsed(kind, body)
            for name, kind in self._types.items()
        ]
        return self._route.endpoint(*arguments)

    async def respond(self, request: Request) -> Response:
        request.scope["route"] = self._route
        try:
            check_role(self._route, request)
            body, loop = await request.body(), asyncio.get_running_loop()
            response: Response = await (
                self._call(request, body)
                if self._waits
                else loop.run_in_executor(_threads, copy_context().run, self._call, request, body)
            )
        except Problem as problem:
            return errors.respond(problem)
        except ClientDisconnect as error:
            return await errors.on_disconnect(request, error)
        return response


class Shortcut:
    """Takes the POST requests of some routes. FastAPI still describes them, and refuses other methods."""

    def __init__(self, app: ASGIApp, routes: Iterable[Any]) -> None:
        self._app = app
        self._endpoints = {route.path: _Endpoint(route) for route in routes if "POST" in route.methods}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or scope["path"] not in self._endpoints:
            return await self._app(scope, receive, send)
        response = await self._endpoints[scope["path"]].respond(Request(scope, receive))
        return await response(scope, receive, send)
