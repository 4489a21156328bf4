"""What is checked before a request's body is read: its key, its size, and the load."""

import asyncio
import time
from functools import partial

from cachetools import TTLCache
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api import cookie, errors
from app.api.micro_batching import MicroBatcher
from app.domain.errors import Busy, Invalid, Problem, TooLarge, TooSlow, Unauthorized
from app.domain.keys import Caller
from app.domain.values import MAX_BODY_BYTES
from app.services import auth
from app.settings import Settings
from app.storage.database import Database

MAX_BYTES_IN_FLIGHT = 3 * MAX_BODY_BYTES
# A client that stalls in mid-body must not keep its place for ever.
BODY_GRACE_SECONDS, MIN_BYTES_PER_SECOND = 30, 10_000
_ALWAYS_ANSWERED = ("/healthz", "/readyz")


def _too_large() -> TooLarge:
    return TooLarge(
        f"A body may be at most {MAX_BODY_BYTES // 2**20} MiB. Send smaller batches.", field="body"
    )


class RateLimiter:
    """A token bucket for each user, which fills in a minute."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: TTLCache[str, tuple[float, float]] = TTLCache(100_000, ttl=60)

    def spend(self, user: str) -> None:
        now = time.monotonic()
        left, then = self._buckets.get(user, (self._per_minute, now))
        left = min(self._per_minute, left + (now - then) * self._per_minute / 60)
        if left < 1:
            raise Busy(f"A user may make {self._per_minute:,} requests a minute. Slow down, or send batches.")
        self._buckets[user] = left - 1, now


class AdmissionMiddleware:
    def __init__(self, app: ASGIApp, database: Database, settings: Settings) -> None:
        self._app, self._max_requests = app, settings.requests_in_flight
        # A reader of SQLite waits for no writer, and is done sooner than a thread would wake.
        self._look_up = MicroBatcher(partial(auth.callers, database), blocks=not database.is_sqlite)
        self._rate_limiter = RateLimiter(settings.user_requests_per_minute)
        self._requests = self._bytes = 0

    async def _caller(self, headers: Headers) -> Caller:
        if (caller := await self._look_up(cookie.presented_key(headers))) is None:
            raise Unauthorized("This key is unknown or revoked. Ask an admin for one.", field="Authorization")
        if not caller.may("ingest"):
            self._rate_limiter.spend(caller.key.user)
        return caller

    async def _admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        if self._requests > self._max_requests:
            raise Busy("The service is at its limit of requests. Try again shortly.")
        if scope["path"].startswith("/v1/"):
            scope.setdefault("state", {})["caller"] = await self._caller(headers)
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise _too_large()
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            raise Invalid("The URL holds a NUL character. Remove it.", field="url")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _ALWAYS_ANSWERED:
            return await self._app(scope, receive, send)
        received, counted = 0, True
        deadline: float | None = asyncio.get_running_loop().time() + BODY_GRACE_SECONDS

        async def receive_within_limits() -> Message:
            nonlocal received, deadline
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                raise TooSlow(
                    "The body came too slowly. Send it again, or in smaller batches.", field="body"
                ) from None
            received += (size := len(message.get("body", b"")))
            self._bytes += size
            deadline = (
                deadline + size / MIN_BYTES_PER_SECOND if deadline and message.get("more_body") else None
            )
            if received > MAX_BODY_BYTES:
                raise _too_large()
            if size and self._bytes > MAX_BYTES_IN_FLIGHT:
                raise Busy("The service is at its limit of data in flight. Try again shortly.")
            return message

        async def send_and_release(message: Message) -> None:
            # The work is done once a reply starts, so an event stream takes no place while it stays open.
            nonlocal counted
            self._requests, counted = self._requests - counted, False
            await send(message)

        self._requests += 1
        try:
            try:
                await self._admit(scope)
            except Problem as problem:
                return await errors.respond(problem)(scope, receive, send)
            return await self._app(scope, receive_within_limits, send_and_release)
        finally:
            self._requests -= counted
            self._bytes -= received
