"""Fetch the feeds that are due, and put their new entries through the document path."""

import threading
import time
from functools import cached_property
from typing import Any

from app.batching import batched
from app.connectors.feeds import entries, novelty
from app.connectors.feeds.parsing import ACCEPT, Feed
from app.connectors.feeds.subscriptions import name_of
from app.connectors.outbound import attempts
from app.connectors.outbound.client import Client, Fetched, RemoteError
from app.domain.documents import NewDocument
from app.domain.errors import Conflict, NotFound, Unavailable
from app.domain.remotes import web_url
from app.domain.sources import Source
from app.runtime.stream import RuntimeCache
from app.services.ingest import Ingestor
from app.settings import Settings
from app.storage.database import Database
from app.storage.sources import count_documents, name_if_unnamed, seen, sources

INITIAL_BACKOFF = 60
MAX_BACKOFF = 6 * 3600
_LEASE_MARGIN = 120
_BATCH_SIZE = 500
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def _validators(fetched: Fetched) -> dict[str, str]:
    given = {asked: fetched.headers.get(name, "") for name, asked in _VALIDATORS.items()}
    return {asked: value for asked, value in given.items() if 0 < len(value) < 1000 and value.isascii()}


class _Round:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        # A parsed feed is many times its size, so few are read at once, though a huge one holds up no other.
        self._reading, self._ingesting = threading.Semaphore(3), threading.Lock()

    @cached_property
    def _ingestor(self) -> Ingestor:
        """Built only if an entry is new. Nothing refreshes its caches, so it loads no context vectors."""
        runtimes = RuntimeCache(self._database, self._settings.cache_megabytes)
        return Ingestor(self._database, runtimes, self._settings.user_megabytes)

    def attempt(self, source: Source) -> None:
        interval = source.every_minutes * 60
        try:
            values = self._poll(source) | attempts.succeeded() | {"due_at": time.time() + interval}
        except Unavailable:
            raise
        except Exception as error:
            values = attempts.failed(source.failures, error, INITIAL_BACKOFF, max(MAX_BACKOFF, interval))
        with self._database.write() as connection:
            sources.release(connection, source, **values)

    def _poll(self, source: Source, advertised: str | None = None) -> dict[str, Any]:
        """Take in what is new, and give the columns to set."""
        with Client(self._settings) as client:
            fetched = client.get(advertised or source.url, {"Accept": ACCEPT} | source.validators)
        if fetched is None:
            return {}
        with self._reading:
            feed = Feed(fetched)
            if feed.is_feed:
                return {"seen": self._take(source, feed), "validators": _validators(fetched)}
        # Once a feed has worked, a page in its place is an outage or a parked domain, and is not followed.
        if advertised or source.succeeded_at or not feed.advertised:
            raise RemoteError("This is not an RSS or Atom feed. Give the URL of the site's feed.")
        url = web_url(feed.advertised)
        with self._database.read() as connection:
            if known := sources.where(connection, stream=source.stream, url=url):
                raise RemoteError(f"This page's feed is already the source {name_of(known[0])!r}.", gone=True)
        return self._poll(source, url) | {"url": url}

    def _take(self, source: Source, feed: Feed) -> bytes:
        name = source.name or entries.as_source_name(feed.title) or name_of(source)
        with self._database.read() as connection:
            marks = seen(connection, source.id)
        fresh, marks = novelty.sift(feed.entries(source.id, name), marks)
        new = sum(self._ingest(source.stream, batch) for batch in batched(fresh, _BATCH_SIZE))
        if new or not source.name:
            with self._database.write() as connection:
                name_if_unnamed(connection, source.id, name)
                count_documents(connection, source.id, new)
        return marks

    def _ingest(self, stream: int, documents: list[NewDocument]) -> int:
        with self._ingesting:
            try:
                return sum(
                    outcome.status == "new" for outcome in self._ingestor.ingest(stream, documents).outcomes
                )
            except (Conflict, NotFound) as problem:
                raise RemoteError(problem.detail) from problem


def poll(database: Database, settings: Settings) -> None:
    lease = 2 * settings.outbound_seconds + _LEASE_MARGIN
    attempts.run(database, sources, _Round(database, settings).attempt, lease)
