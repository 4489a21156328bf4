"""The HTTP API of a service, local or remote, with its errors put in a command's terms."""

import os
import re
import time
from collections.abc import Iterator
from itertools import count, islice
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

import orjson

from app.cli.display import note, printable
from app.cli.exits import CommandError, Exit
from app.home import local_key, local_url

if TYPE_CHECKING:
    import httpx

LOOPBACK = ("127.0.0.1", "localhost", "::1")
NOT_FOUND, TOO_LARGE = 404, 413
BUSY = (429, 503)
RETRY_TIMEOUT_SECONDS = 120
PAGE_SIZE = 500
EXITS = {
    **dict.fromkeys([400, 409, TOO_LARGE, 422], Exit.USAGE),
    **dict.fromkeys([401, 403], Exit.DENIED),
    **dict.fromkeys([*BUSY, 502, 504], Exit.UNAVAILABLE),
    NOT_FOUND: Exit.NOT_FOUND,
}
# The service's own advice names routes, where someone at a terminal needs a command.
REMEDIES = {
    "profile": "See `tamiz profiles list`, or make it with `tamiz profiles set`. "
    "One that is shared with you needs --user OWNER.",
    "document": "Add it with `tamiz import` first.",
    "import": "See `tamiz imports list`.",
    "stream": "See `tamiz streams list`, or make it with `tamiz streams set`. Another user's is OWNER/ID.",
}
_TAKES_STREAM = re.compile(
    r"PUT /v1/profiles/|"
    r"\w+ /v1/(documents|terms|preview|files|imports$|sources|stats|matches|webhooks|jobs$|profiles$)"
)


def route(*parts: str) -> str:
    """The path of a route, with each part escaped.

    >>> route("profiles", "a b?", "stats")
    '/v1/profiles/a%20b%3F/stats'
    """
    for part in parts:
        if "/" in part or not part.strip("."):
            raise CommandError(f"{part!r} cannot be an id; give a name without slashes.", Exit.USAGE)
    return "/v1/" + "/".join(quote(part, safe="", errors="replace") for part in parts)


def _retry_delay(reply: httpx.Response, attempt: int) -> float:
    asked = reply.headers.get("Retry-After", "")
    return max(float(asked), 0.1) if asked.isdecimal() else 2.0**attempt


class RefusedError(CommandError):
    """The service answered with an error."""

    def __init__(self, reply: httpx.Response) -> None:
        self.status = reply.status_code
        if reply.headers.get("Content-Type", "").startswith("application/problem+json"):
            problem = reply.json()
            message = problem["detail"]
            if self.status == NOT_FOUND and (remedy := REMEDIES.get(problem.get("field"))):
                message = f"{message.rpartition('. ')[0] or message}. {remedy}"
        else:
            message = f"{reply.url} answered {self.status} {reply.reason_phrase}. Check TAMIZ_URL."
        if self.status == 401:
            message = "The service does not know this key, or got none. Set TAMIZ_KEY to a valid one."
        super().__init__(printable(message), EXITS.get(self.status, Exit.FAILED))


class Client:
    """One key's session with one service, on behalf of one user and in one stream."""

    def __init__(self, url: str, key: str | None, user: str | None = None, stream: str | None = None) -> None:
        import httpx

        self.url, self.user, self.stream = url, user, stream
        if key and not (key.isascii() and key.isprintable()):
            raise CommandError("TAMIZ_KEY has characters that no key has; copy it again.", Exit.DENIED)
        address = httpx.URL(url)
        self._http = httpx.Client(
            base_url=address,
            headers={"Content-Type": "application/json"}
            | ({"Authorization": f"Bearer {key}"} if key else {}),
            timeout=httpx.Timeout(300, connect=10),
            # A proxy set for the internet cannot reach this machine's own service.
            trust_env=address.host not in LOOPBACK,
            # Plain HTTP has no use for the certificates, which are slow to load.
            verify=address.scheme != "http",
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def _send(self, method: str, path: str, content: bytes | None, query: dict[str, Any]) -> httpx.Response:
        import httpx

        try:
            return self._http.request(method, path, content=content, params=query)
        except httpx.TransportError as error:
            advice = "Start one with `tamiz serve`, or set TAMIZ_URL."
            raise CommandError(f"No answer from {self.url} ({error}). {advice}", Exit.UNAVAILABLE) from error

    def request(self, method: str, path: str, content: bytes | None = None, **query: Any) -> bytes:
        """The reply to a request, which is retried while the service is busy, up to a timeout."""
        stream = self.stream if _TAKES_STREAM.match(f"{method} {path}") else None
        query = {
            name: value
            for name, value in {"user": self.user, "stream": stream, **query}.items()
            if value is not None
        }
        deadline = time.monotonic() + RETRY_TIMEOUT_SECONDS
        for attempt in count():
            reply = self._send(method, path, content, query)
            if (
                reply.status_code not in BUSY
                or time.monotonic() + (pause := _retry_delay(reply, attempt)) > deadline
            ):
                break
            if not attempt:
                note(f"The service is busy; trying again in {pause:g} s.")
            time.sleep(pause)
        if not reply.is_success:
            raise RefusedError(reply)
        return reply.content

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """Send JSON, or bytes as they are, and read the reply as JSON."""
        try:
            content = body if body is None or isinstance(body, bytes) else orjson.dumps(body)
        except orjson.JSONEncodeError as error:
            raise CommandError(f"A value cannot be sent: {error}.", Exit.USAGE) from error
        try:
            return orjson.loads(self.request(method, path, content, **query) or b"null")
        except orjson.JSONDecodeError as error:
            raise CommandError(f"{self.url} does not answer like Tamiz. Check TAMIZ_URL.") from error

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, **query)

    def find(self, path: str) -> Any:
        """What is at a path, or None."""
        try:
            return self.get(path)
        except RefusedError as error:
            if error.status != NOT_FOUND:
                raise
            return None

    def post(self, path: str, body: Any = None) -> Any:
        return self.call("POST", path, body)

    def items(self, path: str, *, max_items: int | None = None, **query: Any) -> Iterator[Any]:
        """The items of a list, fetched a page at a time."""

        def pages() -> Iterator[Any]:
            cursor = None
            while True:
                page = self.get(path, after=cursor, limit=min(max_items or PAGE_SIZE, PAGE_SIZE), **query)
                yield from page["items"]
                if not page.get("more"):
                    return
                cursor = page["cursor"]

        return islice(pages(), max_items)


def connect(user: str | None = None, stream: str | None = None) -> Client:
    """The service that TAMIZ_URL and TAMIZ_KEY name, by default the local one."""
    import httpx

    url = os.environ.get("TAMIZ_URL", "").strip() or local_url()
    try:
        address = httpx.URL(url)
    except httpx.InvalidURL:
        address = httpx.URL()
    if address.scheme not in ("http", "https") or not address.host:
        raise CommandError(f"TAMIZ_URL must look like https://tamiz.example.org, not {url!r}.", Exit.USAGE)
    key = os.environ.get("TAMIZ_KEY", "").strip()
    # The local admin key goes to the service that it belongs to, and no other.
    if not key and url.rstrip("/").replace("//localhost:", "//127.0.0.1:") == local_url():
        key = local_key() or ""
    return Client(url, key, user, stream)
