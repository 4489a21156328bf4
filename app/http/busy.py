"""The busiest routes. FastAPI describes them, but filling in their arguments its way takes too long."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel

from app.http.wiring import needs
from app.schemas.common import Name, checked, parsed
from app.schemas.keys import Role

_threads = ThreadPoolExecutor(40)


class _Query(BaseModel):
    user: Name | None = None


_ARGUMENTS: dict[str, Callable[[Request], Any]] = {
    "request": lambda request: request,
    "engine": lambda request: request.app.state.engine,
    "caller": lambda request: request.state.caller,
    "user": lambda request: checked(_Query, dict(request.query_params)).user,
}


class _BusyRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        endpoint, role = self.endpoint, (self.openapi_extra or {})["x-role"]
        parameters, waits = inspect.signature(endpoint).parameters, inspect.iscoroutinefunction(endpoint)

        def call(request: Request, body: bytes) -> Any:
            return endpoint(
                *(
                    _ARGUMENTS[name](request) if name in _ARGUMENTS else parsed(parameter.annotation, body)
                    for name, parameter in parameters.items()
                )
            )

        async def handler(request: Request) -> Response:
            request.state.caller.require(role)
            body, loop = await request.body(), asyncio.get_running_loop()
            reply: Response = await (
                call(request, body)
                if waits
                else loop.run_in_executor(_threads, copy_context().run, call, request, body)
            )
            return reply

        return handler


def post(router: APIRouter, path: str, role: Role, reply: type[BaseModel]) -> Callable[[Any], None]:
    """Add a route whose arguments are its JSON body, and any of `request`, `engine`, `caller` and `user`."""
    return lambda endpoint: router.add_api_route(
        path,
        endpoint,
        methods=["POST"],
        response_model=reply,
        openapi_extra=needs(role),
        route_class_override=_BusyRoute,
    )
