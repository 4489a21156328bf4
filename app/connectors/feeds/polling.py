"""Fetch the feeds that are due, and ingest their new entries."""

import threading
import time
from collections import Counter
from functools import lru_cache
from itertools import batched
from typing import Any
from urllib.parse import urldefrag

from app.connectors.feeds import entries
from app.connectors.feeds.history import History
from app.connectors.feeds.items import Body
from app.connectors.feeds.locating import locate
from app.connectors.feeds.novelty import Change
from app.connectors.feeds.pages import OutOfTimeError, PageReader, RateLimiter
from app.connectors.feeds.parsing import Feed
from app.connectors.feeds.subscriptions import name_of
from app.connectors.outbound import attempts
from app.connectors.outbound.client import Client, Fetched, RemoteError
from app.domain.documents import NewDocument
from app.domain.errors import Conflict, NotFound, Unavailable
from app.domain.plurals import counted
from app.domain.sources import Source
from app.runtime.stream import RuntimeCache
from app.services.ingest import Ingestor
from app.settings import Settings
from app.storage.database import Database
from app.storage.sources import sources

INITIAL_BACKOFF = 60
MAX_BACKOFF = 6 * 3600
MAX_PAGES = 100
"""Of more new entries than this, as in a feed's archive, only the latest get their pages."""
PAGES_PAUSE_SECONDS = 40
_EXTRA_FETCH_SECONDS = 60
_INGEST_SECONDS = 60
_BATCH_SIZE = 500
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


def _validators(fetched: Fetched) -> dict[str, str]:
    given = {asked: fetched.headers.get(name, "") for name, asked in _VALIDATORS.items()}
    return {asked: value for asked, value in given.items() if 0 < len(value) < 1000 and value.isascii()}


def _fetch_seconds(settings: Settings) -> float:
    """How long all the requests of one poll may take."""
    return 2 * settings.outbound_seconds + _EXTRA_FETCH_SECONDS


def _with_pages(history: History, reader: PageReader) -> tuple[list[Change], str | None]:
    """The changes that there was time for, each with its page's text if that is longer, and a warning."""
    uses = Counter(urldefrag(entry.document.url or "").url for entry in history.entries)
    ready, errors = history.changes[:-MAX_PAGES], []
    for change in history.changes[-MAX_PAGES:]:
        document, page = change.entry.document, Body("")
        try:
            # A page that several entries link to is not the text of any one.
            if document.url and uses[urldefrag(document.url).url] == 1:
                page = reader.article(document.url)
        except OutOfTimeError:
            break
        except RemoteError as error:
            errors.append(error)
            # A revised document keeps the page text that was fetched before.
            page = history.stored_body(change)
        if len(page.text) > len(document.text or ""):
            document = document.model_copy(update=page._asdict())
        ready.append(change._replace(entry=change.entry._replace(document=document)))
    fetched = counted(len(ready), "entry", "entries")
    warning = f"{len(errors)} of the last {fetched} kept the feed's text. {errors[0]}" if errors else None
    return ready, warning


@lru_cache(maxsize=1)
def _runtimes(database: Database, megabytes: int) -> RuntimeCache:
    """Kept between rounds. With no refresher, it loads no context vectors."""
    return RuntimeCache(database, megabytes)


class _Poller:
    """Polls feeds, with the limits that concurrent polls share."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings, self._rate_limiter = database, settings, RateLimiter()
        # A parsed feed is many times its size, so only three are parsed at once.
        self._parsing, self._ingesting = threading.Semaphore(3), threading.Lock()
        self._ingestor = Ingestor(
            database, _runtimes(database, settings.cache_megabytes), settings.user_megabytes
        )

    def attempt(self, source: Source) -> None:
        interval = source.every_minutes * 60
        try:
            with Client(self._settings, _fetch_seconds(self._settings)) as client:
                polled = self._poll(client, source)
            values = attempts.succeeded() | {"due_at": time.time() + interval} | polled
        except Unavailable:
            raise
        except Exception as error:
            values = attempts.failed(source.failures, error, INITIAL_BACKOFF, max(MAX_BACKOFF, interval))
        with self._database.write() as connection:
            sources.release(connection, source, **values)

    def _poll(self, client: Client, source: Source) -> dict[str, Any]:
        """Ingest the new entries, and return the source's columns to set."""
        url, feed = locate(client, source, self._parsing)
        values = {"url": self._address(source, url), "guessed_scheme": False}
        return values | self._ingest_feed(client, source, feed) if feed else values

    def _address(self, source: Source, url: str) -> str:
        """Where to poll from now on. No two sources of a stream have one address."""
        if url == source.url:
            return url
        with self._database.read() as connection:
            known = sources.where(connection, stream=source.stream, url=url)
        if known and not source.succeeded_at:
            raise RemoteError(f"This address's feed is already the source {name_of(known[0])!r}.", gone=True)
        return source.url if known else url

    def _ingest_feed(self, client: Client, source: Source, feed: Feed) -> dict[str, Any]:
        name = source.name or entries.as_source_name(feed.title) or name_of(source)
        with self._parsing:
            history = History(self._database, source, feed, name)
        ready, values = history.changes, dict[str, Any](validators=_validators(feed.fetched))
        if source.fetch_pages and ready:
            reader = PageReader(client, self._rate_limiter, source.stream, self._parsing)
            ready, values["warning"] = _with_pages(history, reader)
            if len(ready) < len(history.changes):
                values |= {"validators": {}, "due_at": time.time() + PAGES_PAUSE_SECONDS}
        dated = {change.fingerprint: feed.dated(change.entry) for change in ready}
        with self._ingesting:
            # The same feed may have been polled under another address meanwhile.
            ready = history.without_copies(ready)
            batches = batched([dated[change.fingerprint] for change in ready], _BATCH_SIZE)
            history.save(ready, name, sum(self._ingest(source.stream, list(batch)) for batch in batches))
        if feed.is_cut_short:
            raise RemoteError(
                "The feed was cut short. Its complete entries were stored, and it will be fetched again."
            )
        return values

    def _ingest(self, stream: int, documents: list[NewDocument]) -> int:
        try:
            return sum(
                outcome.status == "new" for outcome in self._ingestor.ingest(stream, documents).outcomes
            )
        except (Conflict, NotFound) as problem:
            raise RemoteError(problem.detail) from problem


def poll(database: Database, settings: Settings) -> None:
    lease = _fetch_seconds(settings) + _INGEST_SECONDS
    attempts.run(database, sources, _Poller(database, settings).attempt, lease)
    # This evicts the streams that have been idle.
    _runtimes(database, settings.cache_megabytes).loaded()
