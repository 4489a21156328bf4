"""From a source's address to its feed: by another scheme, through redirects, or through a page."""

from collections.abc import Callable
from threading import Semaphore
from typing import NamedTuple

import httpx

from app.connectors.feeds import discovery
from app.connectors.feeds.parsing import ACCEPT, Feed
from app.connectors.outbound.client import Client, Fetched, RemoteError, UnreachableError
from app.domain.sources import Source

MAX_LINKS_TRIED = 5


class Located(NamedTuple):
    url: str
    """Where to ask next time."""
    feed: Feed | None
    """None if it has not changed."""


def _no_feed() -> RemoteError:
    return RemoteError("This is not an RSS, Atom or JSON feed. Give the URL of the site's feed.")


def _with_login(url: str, typed: httpx.URL) -> str:
    """A page's password also serves for a feed on the same server."""
    found = httpx.URL(url)
    is_same = (found.scheme, found.netloc) == (typed.scheme, typed.netloc)
    return str(found.copy_with(userinfo=typed.userinfo)) if is_same and typed.userinfo else url


def _discover(
    typed: httpx.URL, page: Fetched, visit: Callable[[str], tuple[Fetched, Located]], parsing: Semaphore
) -> Located:
    with parsing:
        waiting = discovery.advertised(page)
    tried, errors = {str(page.url)}, []
    while len(tried) <= MAX_LINKS_TRIED and (
        url := next((each for each in waiting if each not in tried), "")
    ):
        tried.add(url)
        try:
            fetched, located = visit(_with_login(url, typed))
        except RemoteError as error:
            errors.append(error)
            continue
        if located.feed:
            return located
        # A link that says RSS often leads to the site's list of feeds.
        if fetched.url.host == page.url.host:
            with parsing:
                waiting += discovery.advertised(fetched)
    if errors:
        raise RemoteError(f"The page's feed could not be read. {errors[0]}", wait=errors[0].wait)
    raise _no_feed()


def _locate(client: Client, source: Source, url: str, parsing: Semaphore) -> Located:
    def visit(url: str) -> tuple[Fetched, Located]:
        fetched = client.get(url, {"Accept": ACCEPT} | source.validators)
        with parsing:
            return fetched, Located(fetched.moved_to or url, Feed.read(fetched))

    fetched, located = visit(url)
    if located.feed or (fetched.is_unchanged and source.validators):
        return located
    # Once a feed has worked, a page in its place is an outage or a parked domain, and is not followed.
    if source.succeeded_at:
        raise _no_feed()
    return _discover(httpx.URL(url), fetched, visit, parsing)


def locate(client: Client, source: Source, parsing: Semaphore) -> Located:
    """`parsing` is held while a reply is read."""
    try:
        return _locate(client, source, source.url, parsing)
    except RemoteError as over_https:
        url = httpx.URL(source.url)
        # A password is never sent in the clear unless that was asked for.
        if not source.guessed_scheme or url.userinfo or over_https.wait:
            raise
        try:
            return _locate(client, source, str(url.copy_with(scheme="http")), parsing)
        except RemoteError as over_http:
            raise (over_http if isinstance(over_https, UnreachableError) else over_https) from None
