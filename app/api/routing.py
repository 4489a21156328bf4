"""Routers that check a key's role and the query before they read a body, and quick JSON replies."""

from collections.abc import Callable, Coroutine, Iterable, Sequence
from typing import Any

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute
from starlette.convertors import PathConvertor, register_url_convertor

from app.api import errors
from app.api.schemas.errors import Refusal
from app.domain.choices import Role
from app.domain.errors import Invalid, Problem
from app.domain.json_size import check_json_size
from app.domain.profiles import ProfileView
from app.domain.streams import StreamView
from app.domain.validation import invalid, parse_json

# A larger body is read in a thread, so that other requests go on meanwhile.
_MAX_VALUES_ON_LOOP, _MAX_BYTES_ON_LOOP = 10_000, 2 * 2**20
_ANY_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
FILE_BODY: dict[str, Any] = {"requestBody": {"required": True, "content": _ANY_BYTES}}
"""The `openapi_extra` of a route whose body is a file."""


class _ParsedRequest(Request):
    parsed: Any

    async def json(self) -> Any:
        return self.parsed


def _query_names(dependant: Dependant) -> set[str]:
    return {field.alias for field in dependant.query_params}.union(*map(_query_names, dependant.dependencies))


class _JsonRoute(APIRoute):
    """Refuses a wrong role or an unknown parameter, and reads the body as JSON whatever its stated type."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle, role = super().get_route_handler(), (self.openapi_extra or {}).get("x-role")
        # A client that acts for one user names them in every request.
        known = _query_names(self.dependant) | {"user"}

        async def handler(request: Request) -> Response:
            if role:
                request.state.caller.require(role)
            if unknown := request.query_params.keys() - known:
                name = min(unknown)[:100]
                raise Invalid(
                    f"{name}: this route has no such parameter; it has {', '.join(sorted(known))}.",
                    field=name,
                )
            if self.body_field is None:
                return await handle(request)
            headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
            request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
            request = _ParsedRequest(request.scope, request.receive)
            if body := await request.body():
                if check_json_size(body) > _MAX_VALUES_ON_LOOP or len(body) > _MAX_BYTES_ON_LOOP:
                    request.parsed = await run_in_threadpool(self._validated, body)
                else:
                    request.parsed = parse_json(body)
            return await handle(request)

        return handler

    def _validated(self, body: bytes) -> Any:
        """FastAPI validates on the event loop, but passes a model that is valid already."""
        assert self.body_field
        value, faults = self.body_field.validate(parse_json(body))
        if faults:
            raise invalid(faults)
        return value


def router(tag: str, **options: Any) -> APIRouter:
    return APIRouter(prefix="/v1", tags=[tag], route_class=_JsonRoute, responses=errors.DOCUMENTED, **options)


def needs(role: Role) -> dict[str, Any]:
    """A route's `openapi_extra`, which both states and enforces the role that it takes."""
    return {"x-role": role}


def accepted[Item](items: Sequence[Item | Problem]) -> list[Item]:
    return [item for item in items if not isinstance(item, Problem)]


def json_reply(content: Any) -> Response:
    """For busy routes: FastAPI would check the reply against its model again, in another thread."""
    return Response(orjson.dumps(content), media_type="application/json")


def batch_reply(items: Sequence[object], results: Iterable[Any], **fields: Any) -> Response:
    """The results of a batch's accepted items, with each refused one's error in its place."""
    remaining = iter(results)
    merged = [
        Refusal.of(item).model_dump() if isinstance(item, Problem) else next(remaining) for item in items
    ]
    return json_reply({**fields, "results": merged})


class _Anything(PathConvertor):
    regex = "(?s:.+)"


register_url_convertor("anything", _Anything())


def tagged[Tagged: (ProfileView, StreamView)](response: Response, view: Tagged) -> Tagged:
    response.headers["ETag"] = view.etag
    return view
