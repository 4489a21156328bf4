"""The arguments that FastAPI fills in for a route."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, cast

from fastapi import Depends, Header, Path, Query, Request
from fastapi.concurrency import run_in_threadpool

from app.domain.cursors import CURSOR_PATTERN, Selection
from app.domain.documents import SourceField
from app.domain.keys import Caller
from app.domain.profiles import Profile
from app.domain.queries import DocumentFilter, QueryText
from app.domain.streams import DEFAULT_STREAM, Stream, StreamName
from app.domain.values import MAX_PAGE_SIZE, Moment, Name, Page
from app.runtime.stream import RuntimeCache
from app.services import access
from app.services.ingest import Ingestor
from app.settings import Settings
from app.storage.database import Database


async def _database(request: Request) -> Database:
    return cast(Database, request.app.state.database)


async def _settings(request: Request) -> Settings:
    return cast(Settings, request.app.state.settings)


async def _runtimes(request: Request) -> RuntimeCache:
    return cast(RuntimeCache, request.app.state.runtimes)


async def _ingestor(request: Request) -> Ingestor:
    return cast(Ingestor, request.app.state.ingestor)


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


TheDatabase = Annotated[Database, Depends(_database)]
TheSettings = Annotated[Settings, Depends(_settings)]
TheRuntimes = Annotated[RuntimeCache, Depends(_runtimes)]
TheIngestor = Annotated[Ingestor, Depends(_ingestor)]
TheCaller = Annotated[Caller, Depends(_caller)]
NamedUser = Annotated[
    Name | None, Query(description="The owner, for an admin or a member. By default, the key's own user.")
]


async def _user(caller: TheCaller, user: NamedUser = None) -> str:
    return caller.user(user)


TheUser = Annotated[str, Depends(_user)]
ProfileId = Annotated[Name, Path(examples=["rates"])]


After = Annotated[str | None, Query(pattern=r"^[0-9]{0,15}$", description="The `cursor` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)]


def position(after: str | None) -> int:
    return int(after or 0)


IfMatch = Annotated[
    str | None, Header(description="An `etag`. The update is refused if it is no longer current.")
]
NamedStream = Annotated[
    StreamName | None,
    Query(description="The id of your own stream, or OWNER/ID. By default, the key's stream."),
]
OnlyStream = Annotated[
    StreamName | None, Query(description="Only this stream: the id of your own, or OWNER/ID.")
]


def _shared_profile(
    database: TheDatabase, caller: TheCaller, id: ProfileId, user: NamedUser = None
) -> Profile:
    return access.profile(database, caller, user, id)


def _own_profile(database: TheDatabase, caller: TheCaller, id: ProfileId, user: NamedUser = None) -> Profile:
    return access.profile(database, caller, user, id, as_owner=True)


TheProfile = Annotated[Profile, Depends(_shared_profile)]
OwnProfile = Annotated[Profile, Depends(_own_profile)]


def _stream(
    database: TheDatabase, caller: TheCaller, stream: NamedStream = None, user: NamedUser = None
) -> Stream:
    return access.stream(database, caller, stream, user)


async def _writable_stream(request: Request, stream: NamedStream = None, user: NamedUser = None) -> int:
    caller = request.state.caller
    # The busiest route is spared a query and a thread.
    if stream is None and caller.key.stream is None and caller.may("ingest"):
        return DEFAULT_STREAM
    found = await run_in_threadpool(access.stream, request.app.state.database, caller, stream, user, "writer")
    return found.number


def _selection(
    database: TheDatabase, caller: TheCaller, stream: OnlyStream = None, user: NamedUser = None
) -> Selection:
    return access.own_selection(database, caller, user, stream)


TheStream = Annotated[Stream, Depends(_stream)]
WritableStream = Annotated[int, Depends(_writable_stream)]
TheSelection = Annotated[Selection, Depends(_selection)]
AfterMatch = Annotated[str | None, Query(pattern=CURSOR_PATTERN, description="A `cursor` of this list.")]


@dataclass
class _Slice:
    """Pages a list that is short enough to be read whole."""

    after: After = None
    limit: Annotated[int | None, Query(ge=1, le=MAX_PAGE_SIZE)] = None

    def __call__[Item](self, items: Sequence[Item]) -> Page[Item]:
        return self.of(items, list)

    def of[Row, Item](
        self, rows: Sequence[Row], describe: Callable[[Sequence[Row]], list[Item]]
    ) -> Page[Item]:
        """For items that are costly to make."""
        first = position(self.after)
        chosen = rows[first : first + (self.limit or len(rows))]
        return Page(
            items=describe(chosen), cursor=str(first + len(chosen)), more=first + len(chosen) < len(rows)
        )


Paged = Annotated[_Slice, Depends()]


Group = Annotated[bool, Query(description="Fold near copies into one entry.")]


def _described(name: str) -> Any:
    return Query(description=DocumentFilter.model_fields[name].description)


def _filter(
    q: Annotated[QueryText, _described("q")] = None,
    since: Annotated[Moment | None, _described("since")] = None,
    until: Annotated[Moment | None, _described("until")] = None,
    source: Annotated[SourceField | None, _described("source")] = None,
) -> DocumentFilter:
    return DocumentFilter(q=q, since=since, until=until, source=source)


TheFilter = Annotated[DocumentFilter, Depends(_filter)]
