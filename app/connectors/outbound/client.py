"""HTTP to other servers: to allowed addresses only, and within limits of time and size."""

import asyncio
import io
import ssl
import zlib
from collections.abc import Callable, Coroutine, Mapping
from contextlib import aclosing, suppress
from email.utils import parsedate_to_datetime
from functools import cache
from http import HTTPStatus
from importlib.metadata import version
from math import inf
from time import monotonic, time
from typing import Any, NamedTuple, Self

import httpcore
import httpx

from app.connectors.files.decoding import unpacked
from app.connectors.outbound import addresses
from app.connectors.outbound.addresses import Networks
from app.domain.errors import Invalid
from app.domain.remotes import MAX_URL_LENGTH, web_url
from app.settings import Settings

AGENT = "Tamiz"
MAX_REDIRECTS = 5
_PERMANENT = (HTTPStatus.MOVED_PERMANENTLY, HTTPStatus.PERMANENT_REDIRECT)
_CONNECT_TIMEOUT_SECONDS = 4
_MAX_IGNORED_BYTES = 64 * 1024
_HEADERS = {"User-Agent": f"{AGENT}/{version('tamiz')}", "Accept-Encoding": "gzip"}


class RemoteError(Exception):
    """Its message is shown to users, so it never holds more of a URL than the host."""

    def __init__(self, message: str, *, wait: float = 0, gone: bool = False, status: int = 0) -> None:
        super().__init__(message)
        self.wait, self.gone, self.status = wait, gone, status


class UnreachableError(RemoteError):
    """No connection was made, or no complete answer came in time."""


class Fetched(NamedTuple):
    url: httpx.URL
    """Where the redirects led."""
    headers: httpx.Headers
    body: bytes
    moved_to: str | None = None
    """Where permanent redirects led, before any other kind."""
    is_unchanged: bool = False

    @property
    def content_type(self) -> str:
        return str(self.headers.get("content-type", ""))

    @property
    def base(self) -> str:
        """For relative links. They are shown to everyone, so they must not inherit a credential."""
        return str(self.url.copy_with(userinfo=b"", query=None))


class _CheckedNetwork(httpcore.AnyIOBackend):
    """Connects to the very addresses that it checked, so a second answer from DNS cannot bypass the check."""

    def __init__(self, allowed: Networks) -> None:
        self._allowed = allowed

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.AsyncNetworkStream:
        try:
            *others, last = await asyncio.to_thread(addresses.resolve, host, self._allowed)
        except (OSError, UnicodeError) as error:
            raise RemoteError(f"The name {host[:200]} was not found. Check its spelling.") from error
        for address in others:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await super().connect_tcp(address, port, _CONNECT_TIMEOUT_SECONDS)
        return await super().connect_tcp(last, port)


@cache
def _ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class _CheckedTransport(httpx.AsyncHTTPTransport):
    def __init__(self, allowed: Networks) -> None:
        # httpx has no argument for the network beneath its pool.
        self._pool = httpcore.AsyncConnectionPool(_ssl_context(), network_backend=_CheckedNetwork(allowed))


def connection_error_message(error: BaseException) -> str:
    """Why a connection failed, in plain words."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"The server's certificate cannot be trusted: {error.verify_message.rstrip('.')}."
    if isinstance(error, ssl.SSLError):
        return "The server offers no secure connection at this address."
    cause = error.__cause__ or error.__context__
    return connection_error_message(cause) if cause else "Nothing answers at this address."


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("retry-after", "")
    try:
        return float(value) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time()
    except ValueError, OverflowError:
        return 0


def _require_success(response: httpx.Response) -> None:
    if not response.is_success:
        status = response.status_code
        answer = f"{status} {httpx.codes.get_reason_phrase(status)}".strip()
        wait, gone = _retry_after(response), status == HTTPStatus.GONE
        raise RemoteError(f"The server answered {answer}.", wait=wait, gone=gone, status=status)


def _new_address(redirected: httpx.Request, first: httpx.URL) -> str | None:
    """It keeps the password only where httpx has passed it on, which is to the same host."""
    keeps_login = "authorization" in redirected.headers and not redirected.url.userinfo
    url = web_url(str(redirected.url.copy_with(userinfo=first.userinfo) if keeps_login else redirected.url))
    return url if len(url) <= MAX_URL_LENGTH else None


async def _read(response: httpx.Response, max_bytes: int) -> bytes:
    """The body as it was sent, cut off soon after a limit."""
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += chunk
        if len(body) > max_bytes:
            break
    return bytes(body)


class Client:
    """For one thread and one attempt. It is asynchronous inside, since only that can time out a slow body."""

    def __init__(self, settings: Settings, total_seconds: float = inf) -> None:
        self._deadline = monotonic() + total_seconds
        self._settings, self._runner = settings, asyncio.Runner()
        transport = _CheckedTransport(settings.allowed_networks)
        self._http = httpx.AsyncClient(transport=transport, headers=_HEADERS, timeout=None, trust_env=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._runner:
            self._runner.run(self._http.aclose())

    def get(
        self,
        url: str,
        headers: Mapping[str, str],
        before_request: Callable[[httpx.URL, bool], None] = lambda url, is_redirect: None,
    ) -> Fetched:
        """`before_request` may wait or refuse. Its time does not count against that of the fetch."""
        request, seconds = (
            self._http.build_request("GET", url, headers=headers),
            self._settings.outbound_seconds,
        )
        moved_to, is_permanent = None, True
        for redirects in range(MAX_REDIRECTS + 1):
            before_request(request.url, redirects > 0)
            start = monotonic()
            response, body = self._run(self._get(request), seconds)
            seconds -= monotonic() - start
            if response.next_request is None:
                is_unchanged = response.status_code == HTTPStatus.NOT_MODIFIED
                return Fetched(response.url, response.headers, body, moved_to, is_unchanged)
            request = response.next_request
            if is_permanent := is_permanent and response.status_code in _PERMANENT:
                moved_to = _new_address(request, httpx.URL(url))
        raise RemoteError(f"The server redirects more than {MAX_REDIRECTS} times.")

    def post(self, url: str, headers: Mapping[str, str], body: bytes) -> None:
        """A redirect is a failure: following it would hand the message to a server that nobody chose."""
        self._run(self._post(url, headers, body), self._settings.outbound_seconds)

    def _run[Result](self, exchange: Coroutine[None, None, Result], seconds: float) -> Result:
        try:
            return self._runner.run(asyncio.wait_for(exchange, min(seconds, self._deadline - monotonic())))
        except TimeoutError as error:
            limit = self._settings.outbound_seconds
            raise UnreachableError(f"No complete answer came within {limit:g} seconds.") from error
        except Invalid as refusal:
            raise RemoteError(refusal.detail) from refusal
        except httpx.ConnectError as error:
            raise UnreachableError(f"Could not connect. {connection_error_message(error)}") from error
        except (httpx.InvalidURL, ValueError) as error:
            raise RemoteError("The server redirects to something other than an http or https URL.") from error
        except (httpx.HTTPError, OSError) as error:
            raise RemoteError("The server's answer broke off, or was not valid HTTP.") from error

    async def _get(self, request: httpx.Request) -> tuple[httpx.Response, bytes]:
        async with aclosing(await self._http.send(request, stream=True)) as response:
            if response.next_request:
                web_url(str(response.next_request.url))
            elif response.status_code != HTTPStatus.NOT_MODIFIED:
                _require_success(response)
                return response, await self._content(response)
            return response, b""

    async def _content(self, response: httpx.Response) -> bytes:
        megabytes = self._settings.feed_megabytes
        max_bytes = megabytes * 2**20
        body = await _read(response, max_bytes)
        if len(body) <= max_bytes:
            try:
                # httpx would inflate each chunk whole, whatever it grows to.
                body = unpacked(io.BytesIO(body)).read(max_bytes + 1)
            except (OSError, EOFError, zlib.error) as error:
                raise RemoteError("The server's answer is damaged gzip.") from error
        if len(body) > max_bytes:
            raise RemoteError(f"The answer is over {megabytes} MiB. To allow it, raise TAMIZ_FEED_MEGABYTES.")
        return body

    async def _post(self, url: str, headers: Mapping[str, str], body: bytes) -> None:
        async with self._http.stream("POST", url, headers=headers, content=body) as response:
            _require_success(response)
            # A connection serves the next message only if its answer was read.
            await _read(response, _MAX_IGNORED_BYTES)
