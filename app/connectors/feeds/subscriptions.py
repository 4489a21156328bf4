"""Adding, listing, changing and removing sources."""

import hashlib
import secrets
import time

import httpx
from pydantic import ValidationError
from sqlalchemy import Connection

from app.connectors.feeds import entries, opml
from app.connectors.outbound import addresses
from app.connectors.outbound.addresses import Networks
from app.domain.errors import Conflict, Invalid, NotFound
from app.domain.remotes import remote_fields
from app.domain.sources import (
    MAX_NAME_LENGTH,
    NewFeed,
    NewMiniflux,
    OpmlResult,
    RefusedFeed,
    Source,
    SourceChanges,
    SourceView,
)
from app.domain.validation import invalid
from app.domain.values import Page
from app.storage.database import Database
from app.storage.sources import sources

MAX_OPML_FEEDS = 5000


def name_of(source: Source) -> str:
    return source.name or httpx.URL(source.url).host


def _describe(source: Source, *, for_admin: bool = True) -> SourceView:
    own = {"kind": source.kind, "every_minutes": source.every_minutes or None, "documents": source.documents}
    return SourceView(**remote_fields(source, for_admin=for_admin) | own, name=name_of(source))


def _named(connection: Connection, id: str) -> Source:
    if found := sources.where(connection, id=id):
        return found[0]
    raise NotFound(f"There is no source {id[:100]!r}. GET /v1/sources lists them.", field="id")


def _feed(wanted: NewFeed) -> Source:
    """Its id comes from its URL, so a feed that is removed and added again brings no entry twice."""
    url = httpx.URL(wanted.url)
    identity = f"{url.username}@{url.netloc.decode()}{url.raw_path.decode()}"
    id = hashlib.sha256(identity.encode()).hexdigest()[:12]
    return Source(id=id, kind="feed", due_at=time.time(), **dict(wanted))


def _already(source: Source, field: str) -> Conflict:
    return Conflict(
        f"This is already the source {name_of(source)!r} ({source.id}). Change that one.", field=field
    )


def add_feed(database: Database, allowed: Networks, wanted: NewFeed) -> SourceView:
    addresses.check(wanted.url, allowed)
    feed = _feed(wanted)
    with database.write() as connection:
        if known := sources.where(connection, id=feed.id) or sources.where(connection, url=feed.url):
            raise _already(known[0], "url")
        sources.add(connection, feed, seen=b"")
    return _describe(feed)


def add_miniflux(database: Database, wanted: NewMiniflux) -> SourceView:
    source = Source(id=secrets.token_hex(6), kind="miniflux", url="", every_minutes=0, **dict(wanted))
    with database.write() as connection:
        if known := sources.where(connection, secret=wanted.secret):
            raise _already(known[0], "secret")
        sources.add(connection, source, seen=b"")
    return _describe(source)


def _listed_feed(allowed: Networks, outline: opml.Outline) -> Source | RefusedFeed:
    name = outline.name.strip()[:MAX_NAME_LENGTH]
    try:
        wanted = NewFeed(url=outline.url, name=entries.as_source_name(name) or None)
        # Looking up thousands of names would take minutes. The first poll refuses those that it must.
        addresses.check(wanted.url, allowed, look_up=False)
    except ValidationError as error:
        return RefusedFeed(line=outline.line, name=name, detail=invalid(error.errors()).detail)
    except Invalid as problem:
        return RefusedFeed(line=outline.line, name=name, detail=problem.detail)
    return _feed(wanted)


def import_opml(database: Database, allowed: Networks, content: bytes) -> OpmlResult:
    outlines = opml.read(content)
    if len(outlines) > MAX_OPML_FEEDS:
        raise Invalid(f"An OPML file may list at most {MAX_OPML_FEEDS:,} feeds. Split it.", field="body")
    listed = [_listed_feed(allowed, outline) for outline in outlines]
    feeds, added = [item for item in listed if isinstance(item, Source)], 0
    with database.write() as connection:
        known = {mark for source in sources.where(connection) for mark in (source.id, source.url)}
        for feed in feeds:
            if known.isdisjoint((feed.id, feed.url)):
                sources.add(connection, feed, seen=b"")
                known.add(feed.id)
                added += 1
    refused = [item for item in listed if isinstance(item, RefusedFeed)]
    return OpmlResult(added=added, known=len(feeds) - added, refused=refused)


def export_opml(database: Database) -> bytes:
    with database.read() as connection:
        return opml.write((name_of(feed), feed.url) for feed in sources.where(connection, kind="feed"))


def every(database: Database, *, for_admin: bool) -> Page[SourceView]:
    with database.read() as connection:
        found = sources.where(connection)
    return Page.whole([_describe(source, for_admin=for_admin) for source in found])


def get(database: Database, id: str, *, for_admin: bool) -> SourceView:
    with database.read() as connection:
        return _describe(_named(connection, id), for_admin=for_admin)


def _require_feed(source: Source, field: str) -> None:
    if source.kind != "feed":
        raise Invalid("Miniflux is not polled. Only its `name` and `paused` can change.", field=field)


def change(database: Database, allowed: Networks, id: str, changes: SourceChanges) -> SourceView:
    values = changes.model_dump(exclude_none=True)
    if changes.url and changes.url != get(database, id, for_admin=True).url:
        addresses.check(changes.url, allowed)
    with database.write() as connection:
        source = _named(connection, id)
        if changes.url or changes.every_minutes:
            _require_feed(source, "url" if changes.url else "every_minutes")
            if changes.url and changes.url != source.url:
                if known := sources.where(connection, url=changes.url):
                    raise _already(known[0], "url")
                values["validators"] = {}
            sources.make_due(connection, id, paused=source.paused)
        sources.change(connection, id, **values)
        return _describe(_named(connection, id))


def refresh(database: Database, id: str) -> SourceView:
    with database.write() as connection:
        _require_feed(_named(connection, id), "id")
        sources.make_due(connection, id)
        return _describe(_named(connection, id))


def delete(database: Database, id: str) -> None:
    with database.write() as connection:
        sources.delete(connection, _named(connection, id).id)
