"""What routes are made of: routers, and the arguments that FastAPI fills in."""

from collections.abc import Callable, Coroutine, Iterable, Sequence
from typing import Annotated, Any, TypeVar, cast

import orjson
from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.routing import APIRoute

from app.api import errors
from app.api.schemas.errors import Refusal
from app.domain.choices import Role
from app.domain.errors import Problem
from app.domain.keys import Caller
from app.domain.profiles import Profile
from app.domain.validation import parse_json
from app.domain.values import MAX_PAGE_SIZE, Name
from app.runtime.stream import StreamRuntime
from app.services import profiles
from app.settings import Settings
from app.storage.database import Database

Item = TypeVar("Item")


class _ParsedRequest(Request):
    parsed: Any

    async def json(self) -> Any:
        return self.parsed


def check_role(route: APIRoute, request: Request) -> None:
    if role := (route.openapi_extra or {}).get("x-role"):
        request.state.caller.require(role)


class _JsonRoute(APIRoute):
    """Checks the key's role before the body is read, and reads the body as JSON whatever its stated type."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handler(request: Request) -> Response:
            check_role(self, request)
            if self.body_field is None:
                return await handle(request)
            headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
            request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
            request = _ParsedRequest(request.scope, request.receive)
            if body := await request.body():
                request.parsed = parse_json(body)
            return await handle(request)

        return handler


def router(tag: str) -> APIRouter:
    return APIRouter(prefix="/v1", tags=[tag], route_class=_JsonRoute, responses=errors.DOCUMENTED)


def needs(role: Role) -> dict[str, Any]:
    """A route's `openapi_extra`, which both states and enforces the role that it takes."""
    return {"x-role": role}


async def _database(request: Request) -> Database:
    return cast(Database, request.app.state.database)


async def _settings(request: Request) -> Settings:
    return cast(Settings, request.app.state.settings)


async def _runtime(request: Request) -> StreamRuntime:
    return cast(StreamRuntime, request.app.state.runtime)


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


TheDatabase = Annotated[Database, Depends(_database)]
TheSettings = Annotated[Settings, Depends(_settings)]
TheRuntime = Annotated[StreamRuntime, Depends(_runtime)]
TheCaller = Annotated[Caller, Depends(_caller)]
NamedUser = Annotated[Name | None, Query(description="For an admin: whose profiles. By default, `default`.")]


async def _user(caller: TheCaller, user: NamedUser = None) -> str:
    return caller.user(user)


TheUser = Annotated[str, Depends(_user)]
ProfileId = Annotated[Name, Path(examples=["rates"])]


def _profile(database: TheDatabase, user: TheUser, id: ProfileId) -> Profile:
    return profiles.find(database, user, id)


TheProfile = Annotated[Profile, Depends(_profile)]
After = Annotated[str | None, Query(pattern=r"^[0-9]{0,15}$", description="The `cursor` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)]


def position(after: str | None) -> int:
    return int(after or 0)


def accepted(items: Sequence[Item | Problem]) -> list[Item]:
    return [item for item in items if not isinstance(item, Problem)]


def json_reply(content: Any) -> Response:
    """For busy routes: FastAPI would check the reply against its model again, in another thread."""
    return Response(orjson.dumps(content), media_type="application/json")


def batch_reply(items: Sequence[object], results: Iterable[Any]) -> Response:
    """The results of a batch's accepted items, with each refused one's error in its place."""
    remaining = iter(results)
    merged = [
        Refusal.of(item).model_dump() if isinstance(item, Problem) else next(remaining) for item in items
    ]
    return json_reply({"results": merged})
