"""Listing imports and the records that papers came from. Each user sees their own, and an admin all."""

import time
from collections.abc import Collection

from sqlalchemy import Connection

from app.domain.errors import NotFound
from app.domain.fields import Fields
from app.domain.imports import KEEP_DAYS, Import, ImportView, OriginView
from app.domain.keys import Caller
from app.domain.streams import number_at, position_of
from app.domain.values import Page, moment
from app.services import access
from app.services import documents as document_service
from app.storage import documents, imports, streams
from app.storage.database import Database
from core.rate import DAY


def importing_user(caller: Caller, user: str | None) -> str:
    """A member who names a profile's owner still imports in their own name."""
    return user if user and caller.is_admin else caller.key.user


def unknown_import(id: str) -> NotFound:
    return NotFound(
        f"There is no import {id[:100]!r}, or it was undone or has expired. GET /v1/imports lists yours.",
        field="import",
    )


def _sees(caller: Caller, user: str) -> bool:
    return caller.is_admin or caller.key.user == user


def find(database: Database, caller: Caller, id: str) -> Import:
    with database.read() as connection:
        for found in imports.where(connection, id=id):
            stream = streams.by_number(connection, [found.stream]).get(found.stream)
            if stream and _sees(caller, found.user) and access.role_in(connection, caller, stream):
                return found
    raise unknown_import(id)


def describe(made: Import) -> ImportView:
    times = {"created_at": moment(made.created_at), "expires_at": moment(made.created_at + KEEP_DAYS * DAY)}
    return ImportView.model_validate(
        {"id": made.id, "user": made.user, "files": made.files} | times | made.counts
    )


def every(database: Database, caller: Caller, stream: int, user: str | None) -> list[ImportView]:
    own = {} if caller.is_admin and user is None else {"user": importing_user(caller, user)}
    with database.read() as connection:
        return list(map(describe, imports.where(connection, stream=stream, **own)))


def _origins(
    connection: Connection, caller: Caller, stream: int, numbers: Collection[int]
) -> list[OriginView]:
    found, ids = imports.origins_of(connection, numbers), documents.ids_of(connection, numbers)
    import_ids = {each.number: each.id for each in imports.where(connection, stream=stream)}
    return [
        OriginView(
            document=id,
            file=origin.file,
            place=origin.place,
            import_id=import_ids.get(origin.batch or 0),
            imported_at=moment(origin.created_at),
            record=Fields.of_json(origin.record).document(id).model_dump(mode="json", exclude={"id", "html"})
            if origin.record
            else None,
        )
        for number, id in sorted(ids.items())
        for origin in found[number]
        if _sees(caller, origin.user)
    ]


def origins(database: Database, caller: Caller, stream: int, id: str) -> list[OriginView]:
    with database.read() as connection:
        return _origins(connection, caller, stream, [document_service.named(connection, stream, id).number])


def merges(database: Database, caller: Caller, made: Import, after: int, limit: int) -> Page[OriginView]:
    """`limit` counts papers. Each comes with all its records."""
    with database.read() as connection:
        found = imports.merged_documents(connection, made.number, number_at(made.stream, after), limit + 1)
        items = _origins(connection, caller, made.stream, listed := found[:limit])
    return Page(
        items=items, cursor=str(position_of(listed[-1]) if listed else after), more=len(found) > limit
    )


def expire(database: Database) -> None:
    with database.read() as connection:
        old = imports.expired(connection, time.time() - KEEP_DAYS * DAY)
    for each in old:
        with database.write(each.stream) as connection:
            imports.delete(connection, [each.number])
