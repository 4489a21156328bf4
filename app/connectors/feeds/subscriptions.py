"""Adding, listing, changing and removing sources."""

import hashlib
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from pydantic import ValidationError
from sqlalchemy import Connection

from app.connectors.feeds import entries, opml, save_labels
from app.connectors.outbound import addresses
from app.connectors.outbound.addresses import Networks
from app.domain.errors import Conflict, Invalid, NotFound
from app.domain.keys import Caller
from app.domain.plurals import counted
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
    with_scheme,
)
from app.domain.streams import DEFAULT_STREAM, Stream
from app.domain.validation import invalid
from app.services import access
from app.storage import keys, streams
from app.storage.database import Database
from app.storage.sources import count_owned_by, sources

MAX_OPML_FEEDS = 5000


def name_of(source: Source) -> str:
    return source.name or httpx.URL(source.url).host


def _describe(connection: Connection, caller: Caller, source: Source, *, with_url: bool = True) -> SourceView:
    return SourceView(
        **remote_fields(source, with_url=with_url),
        kind="feed" if source.kind == "feed" else "miniflux",
        name=name_of(source),
        every_minutes=source.every_minutes or None,
        documents=source.documents,
        fetch_pages=source.fetch_pages,
        profile=save_labels.profile_name(connection, caller, source),
        warning=source.warning,
    )


def _named(connection: Connection, stream: int, id: str) -> Source:
    if found := sources.where(connection, stream=stream, id=id):
        return found[0]
    raise NotFound(f"There is no source {id[:100]!r}. GET /v1/sources lists them.", field="id")


def _feed(stream: int, wanted: NewFeed) -> Source:
    """Its id comes from its URL, so a feed that is removed and added again brings no entry twice."""
    address, is_guess = with_scheme(wanted.url)
    url = httpx.URL(address)
    scope = "" if stream == DEFAULT_STREAM else f"{stream}/"
    identity = f"{scope}{url.username}@{url.netloc.decode()}{url.raw_path.decode()}"
    id = hashlib.sha256(identity.encode()).hexdigest()[:12]
    given: dict[str, Any] = dict(wanted) | {"url": address, "guessed_scheme": is_guess}
    return Source(id=id, stream=stream, kind="feed", due_at=time.time(), **given)


@contextmanager
def _adding(database: Database, stream: Stream, quota: int) -> Iterator[Connection]:
    """A transaction that is undone if it leaves the stream's owner with too many sources."""
    with database.write(stream.number, *filter(None, [stream.owner])) as connection:
        owner = streams.read(connection, stream.number).owner
        yield connection
        if owner and count_owned_by(connection, owner) > quota and not keys.is_admin(connection, owner):
            raise Conflict(
                f"A user's streams may have {counted(quota, 'source')}. Remove some, or ask an admin.",
                field="url",
            )


def _already(source: Source, field: str) -> Conflict:
    return Conflict(
        f"This is already the source {name_of(source)!r} ({source.id}). Change that one.", field=field
    )


def add_feed(
    database: Database, caller: Caller, stream: Stream, allowed: Networks, wanted: NewFeed, quota: int
) -> SourceView:
    feed = _feed(stream.number, wanted)
    addresses.check(feed.url, allowed)
    with _adding(database, stream, quota) as connection:
        if known := sources.where(connection, id=feed.id) or sources.where(
            connection, stream=stream.number, url=feed.url
        ):
            raise _already(known[0], "url")
        sources.add(connection, feed, seen=b"")
        return _describe(connection, caller, feed)


def add_miniflux(
    database: Database, caller: Caller, stream: Stream, wanted: NewMiniflux, quota: int
) -> SourceView:
    source = Source(
        id=secrets.token_hex(6),
        stream=stream.number,
        kind="miniflux",
        url="",
        every_minutes=0,
        name=wanted.name,
        secret=wanted.secret,
        **save_labels.columns(database, caller, stream.number, wanted.profile),
    )
    with _adding(database, stream, quota) as connection:
        if known := sources.where(connection, stream=stream.number, secret=wanted.secret):
            raise _already(known[0], "secret")
        sources.add(connection, source, seen=b"")
        return _describe(connection, caller, source)


def _listed_feed(stream: int, allowed: Networks, outline: opml.Outline) -> Source | RefusedFeed:
    name = outline.name.strip()[:MAX_NAME_LENGTH]
    try:
        feed = _feed(stream, NewFeed(url=outline.url, name=entries.as_source_name(name) or None))
        # Looking up thousands of names would take minutes. The first poll refuses those that it must.
        addresses.check(feed.url, allowed, look_up=False)
    except ValidationError as error:
        return RefusedFeed(line=outline.line, name=name, detail=invalid(error.errors()).detail)
    except Invalid as problem:
        return RefusedFeed(line=outline.line, name=name, detail=problem.detail)
    return feed


def import_opml(
    database: Database, stream: Stream, allowed: Networks, content: bytes, quota: int
) -> OpmlResult:
    outlines = opml.read(content)
    if len(outlines) > MAX_OPML_FEEDS:
        raise Invalid(f"An OPML file may list at most {MAX_OPML_FEEDS:,} feeds. Split it.", field="body")
    listed = [_listed_feed(stream.number, allowed, outline) for outline in outlines]
    feeds, added = [item for item in listed if isinstance(item, Source)], 0
    with _adding(database, stream, quota) as connection:
        known = {
            key
            for source in sources.where(connection, stream=stream.number)
            for key in (source.id, source.url)
        }
        for feed in feeds:
            if known.isdisjoint((feed.id, feed.url)):
                sources.add(connection, feed, seen=b"")
                known.add(feed.id)
                added += 1
    refused = [item for item in listed if isinstance(item, RefusedFeed)]
    return OpmlResult(added=added, known=len(feeds) - added, refused=refused)


def export_opml(database: Database, stream: int) -> bytes:
    with database.read() as connection:
        return opml.write(
            (name_of(feed), feed.url) for feed in sources.where(connection, stream=stream, kind="feed")
        )


def every(database: Database, caller: Caller, stream: Stream) -> list[SourceView]:
    with database.read() as connection:
        with_url = access.manages_sources(connection, caller, stream)
        return [
            _describe(connection, caller, source, with_url=with_url)
            for source in sources.where(connection, stream=stream.number)
        ]


def get(database: Database, caller: Caller, stream: Stream, id: str) -> SourceView:
    with database.read() as connection:
        with_url = access.manages_sources(connection, caller, stream)
        return _describe(connection, caller, _named(connection, stream.number, id), with_url=with_url)


def _require_feed(source: Source, field: str) -> None:
    if source.kind != "feed":
        raise Invalid(
            "Miniflux is not polled. Only its `name`, `profile` and `paused` can change.", field=field
        )


def change(
    database: Database, caller: Caller, stream: int, allowed: Networks, id: str, changes: SourceChanges
) -> SourceView:
    values = changes.model_dump(exclude_none=True, exclude={"url", "profile"})
    with database.read() as connection:
        source = _named(connection, stream, id)
    for field in "url", "every_minutes", "fetch_pages":
        if getattr(changes, field):
            _require_feed(source, field)
    if changes.profile and source.kind == "feed":
        raise Invalid("profile: only an entry saved in Miniflux gives a label.", field="profile")
    if changes.profile is not None:
        values |= save_labels.columns(database, caller, stream, changes.profile)
    if changes.profile is not None or changes.fetch_pages is False:
        values["warning"] = None
    url, is_guess = with_scheme(changes.url or source.url)
    if url != source.url:
        addresses.check(url, allowed)
        # As for a new source, the address may be that of a page.
        values |= {"url": url, "guessed_scheme": is_guess, "validators": {}, "succeeded_at": None}
    with database.write(stream) as connection:
        if "url" in values and (known := sources.where(connection, stream=stream, url=url)):
            raise _already(known[0], "url")
        if changes.url or changes.every_minutes:
            sources.make_due(connection, id, paused=_named(connection, stream, id).paused)
        sources.change(connection, id, **values)
        return _describe(connection, caller, _named(connection, stream, id))


def refresh(database: Database, caller: Caller, stream: int, id: str) -> SourceView:
    with database.write(stream) as connection:
        _require_feed(_named(connection, stream, id), "id")
        sources.make_due(connection, id)
        return _describe(connection, caller, _named(connection, stream, id))


def delete(database: Database, stream: int, id: str) -> None:
    with database.write(stream) as connection:
        sources.delete(connection, id=_named(connection, stream, id).id)
