"""The main text of the pages that entries link to, fetched as each site's robots.txt allows (RFC 9309)."""

import threading
import time
from collections.abc import Hashable
from http import HTTPStatus

import httpx
from protego import Protego

from app.connectors.feeds import entries, markup
from app.connectors.feeds.decoding import decoded
from app.connectors.feeds.items import Body
from app.connectors.outbound.client import AGENT, Client, RemoteError, UnreachableError
from app.domain.articles import main_html
from app.domain.content import main_text
from app.domain.remotes import origin

DELAY_SECONDS = 1.0
MAX_CRAWL_DELAY = 30
MAX_SECONDS_PER_POLL = 20
_MAX_ROBOTS_BYTES = 500 * 1024


class OutOfTimeError(Exception):
    """The page's turn would come too late for this poll."""


class RateLimiter:
    """Keeps a minimum delay between requests to one site, across threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: dict[Hashable, float] = {}

    def wait(self, site: Hashable, delay: float, deadline: float) -> None:
        with self._lock:
            now = time.monotonic()
            self._last = {key: last for key, last in self._last.items() if last > now - MAX_CRAWL_DELAY}
            turn = max(now, self._last[site] + delay) if site in self._last else now
            if turn > deadline:
                raise OutOfTimeError
            self._last[site] = turn
        time.sleep(turn - now)


def _is_busy(error: RemoteError) -> bool:
    return isinstance(error, UnreachableError) or error.status in (
        HTTPStatus.TOO_MANY_REQUESTS,
        HTTPStatus.SERVICE_UNAVAILABLE,
    )


class PageReader:
    """Fetches the pages of one poll, one at a time."""

    def __init__(
        self, client: Client, rate_limiter: RateLimiter, stream: int, parsing: threading.Semaphore
    ) -> None:
        self._client, self._rate_limiter, self._stream, self._parsing = client, rate_limiter, stream, parsing
        self._deadline = time.monotonic() + MAX_SECONDS_PER_POLL
        self._sites: dict[str, Protego | RemoteError] = {}
        """Each site's rules, or why it is left alone."""

    def _robots(self, site: str) -> Protego | RemoteError:
        try:
            body = self._client.get(f"{site}/robots.txt", {}).body
        except RemoteError as error:
            if _is_busy(error) or not 400 <= error.status < 500:
                return RemoteError(f"The site's robots.txt could not be read. {error}")
            body = b""
        return Protego.parse(decoded(body[:_MAX_ROBOTS_BYTES]))

    def _before_request(self, url: httpx.URL, is_redirect: bool) -> None:
        if (site := origin(str(url))) not in self._sites:
            self._sites[site] = self._robots(site)
        if isinstance(rules := self._sites[site], RemoteError):
            raise rules
        if not rules.can_fetch(str(url), AGENT):
            raise RemoteError("The site's robots.txt forbids it.")
        if (delay := max(DELAY_SECONDS, rules.crawl_delay(AGENT) or 0)) > MAX_CRAWL_DELAY:
            raise RemoteError(f"The site's robots.txt asks for over {MAX_CRAWL_DELAY} seconds between pages.")
        # A page that was begun is finished. Each stream has its own rate limit.
        deadline = self._deadline + (MAX_CRAWL_DELAY if is_redirect else 0)
        self._rate_limiter.wait((self._stream, url.host), delay, deadline)

    def article(self, url: str) -> Body:
        """Raises `RemoteError` for a page that gives none."""
        if time.monotonic() > self._deadline:
            raise OutOfTimeError
        try:
            page = self._client.get(url, {"Accept": "text/html, application/xhtml+xml"}, self._before_request)
        except RemoteError as error:
            if _is_busy(error):
                self._sites[origin(url)] = error
            raise
        if "html" not in (page.content_type or "html").lower():
            raise RemoteError("The link is not to an HTML page.")
        with self._parsing:
            html = markup.within_limits(decoded(page.body, page.content_type))
            if text := entries.storable(main_text(html)):
                return Body(text, main_html(html, text))
        raise RemoteError("The page has no text.")
