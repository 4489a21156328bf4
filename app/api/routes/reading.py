from typing import Annotated

from fastapi import Depends, Path, Query

from app.api import routing
from app.api.dependencies import (
    After,
    Limit,
    NamedStream,
    NamedUser,
    Paged,
    ProfileId,
    TheCaller,
    TheDatabase,
    TheFilter,
    TheRuntimes,
    position,
)
from app.api.routing import needs
from app.domain.articles import Article
from app.domain.cursors import CURSOR_PATTERN, Cursor, Selection
from app.domain.reading import (
    Dismissed,
    Inbox,
    InboxCount,
    Marked,
    Marks,
    Position,
    ReaderEntry,
    ReaderSettings,
)
from app.domain.values import Moment, Name, Page
from app.services import documents, inbox, marking
from app.services.inbox import Scope

router = routing.router("reading")

OneProfile = Annotated[Name | None, Query(description="One profile. By default, all that the user reads.")]


def _scope(
    database: TheDatabase, caller: TheCaller, profile: OneProfile = None, user: NamedUser = None
) -> Scope:
    return inbox.scope(database, caller, user, profile)


def _cursor(text: str | None) -> Cursor | None:
    return Cursor.parse(text, Selection()) if text else None


TheScope = Annotated[Scope, Depends(_scope)]
Until = Annotated[
    str | None,
    Query(alias="position", pattern=CURSOR_PATTERN, description="An inbox's. Later arrivals are left out."),
]


@router.get("/inbox", openapi_extra=needs("user"))
def list_unread(
    database: TheDatabase,
    runtimes: TheRuntimes,
    scope: TheScope,
    wanted: TheFilter,
    until_position: Until = None,
    last_visit: Annotated[str | None, Query(pattern=CURSOR_PATTERN, description="An inbox's.")] = None,
    after: After = None,
    limit: Limit = 20,
) -> Inbox:
    """What passes today and is neither read nor labelled: the new first, and then the best."""
    bounds = {"until": _cursor(until_position), "last_visit": _cursor(last_visit)}
    return inbox.page(database, runtimes, scope, wanted, **bounds, skip=position(after), limit=limit)


@router.get("/inbox/counts", openapi_extra=needs("user"))
def count_unread(
    database: TheDatabase, runtimes: TheRuntimes, scope: TheScope, paged: Paged
) -> Page[InboxCount]:
    """For each profile, how much is unread, and how much of that is new."""
    return paged.of(scope.profiles, lambda some: inbox.counts(database, runtimes, Scope(scope.user, some)))


@router.get("/inbox/position", openapi_extra=needs("user"))
def get_inbox_position(database: TheDatabase, scope: TheScope) -> Position:
    """It changes with each arrival, and costs far less to poll than the counts."""
    return Position(position=inbox.position(database, scope).text(Selection()))


@router.post("/inbox/visit", status_code=204, openapi_extra=needs("user"))
def visit_inbox(database: TheDatabase, scope: TheScope, until_position: Until = None) -> None:
    """What has arrived so far is no longer new."""
    marking.visit(database, scope, _cursor(until_position))


@router.post("/inbox/dismiss", openapi_extra=needs("user"))
def dismiss_inbox(
    database: TheDatabase,
    runtimes: TheRuntimes,
    scope: TheScope,
    wanted: TheFilter,
    until_position: Until = None,
) -> Dismissed:
    """Mark all that the inbox holds as read. It teaches nothing."""
    return marking.dismiss(database, runtimes, scope, wanted, _cursor(until_position))


@router.delete("/inbox/dismiss", status_code=204, openapi_extra=needs("user"))
def undo_dismiss_inbox(database: TheDatabase, scope: TheScope, read_at: Moment) -> None:
    marking.undo_dismissal(database, scope, read_at)


@router.post("/marks", openapi_extra=needs("user"))
def mark_documents(database: TheDatabase, caller: TheCaller, given: Marks, user: NamedUser = None) -> Marked:
    """Mark documents as read or saved, or unmark them. A mark is its reader's own, in all their profiles."""
    return marking.mark(database, caller, given.user or user, given)


@router.get("/saved", openapi_extra=needs("user"))
def list_saved(
    database: TheDatabase, caller: TheCaller, after: After = None, limit: Limit = 20, user: NamedUser = None
) -> Page[ReaderEntry]:
    """The latest first. Retention keeps a saved document. `score` is 0 here."""
    return marking.saved(database, caller, inbox.scope(database, caller, user, None), position(after), limit)


@router.get("/profiles/{id}/reader", openapi_extra=needs("user"))
def get_reader_settings(
    database: TheDatabase, caller: TheCaller, id: ProfileId, user: NamedUser = None
) -> ReaderSettings:
    return marking.settings(database, inbox.scope(database, caller, user, id))


@router.put("/profiles/{id}/reader", openapi_extra=needs("user"))
def put_reader_settings(
    database: TheDatabase, caller: TheCaller, id: ProfileId, wanted: ReaderSettings, user: NamedUser = None
) -> ReaderSettings:
    """Each of a profile's members has their own."""
    return marking.configure(database, inbox.scope(database, caller, user, id), wanted)


@router.get("/articles/{id:anything}", openapi_extra=needs("user"))
def get_article(
    database: TheDatabase,
    caller: TheCaller,
    id: Annotated[str, Path(description="A document's, percent-encoded.", examples=["wire-1"])],
    profile: Annotated[Name | None, Query(description="A profile whose stream holds it.")] = None,
    stream: NamedStream = None,
    user: NamedUser = None,
) -> Article:
    """A document with its sanitised HTML, its author and its enclosures."""
    return documents.article(database, caller, user, stream, profile, id)
