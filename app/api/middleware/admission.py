"""What is checked before a request's body is read: its key, its size, and the load."""

import asyncio
import time
from contextlib import closing
from functools import partial
from hmac import compare_digest
from weakref import WeakValueDictionary

from cachetools import TTLCache
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api import cookie, errors
from app.api.micro_batching import MicroBatcher
from app.api.middleware.usage import Permit, Usage, UserUsage
from app.domain.errors import Busy, Invalid, Problem, TooLarge, TooSlow, Unauthorized
from app.domain.keys import Caller
from app.domain.plurals import counted
from app.domain.values import MAX_BODY_BYTES
from app.services import auth
from app.settings import Settings
from app.storage.database import Database

SHARES = 3
"""A user may hold a third of what is in flight. So may callers without a key, which leaves a third."""
MAX_BYTES_IN_FLIGHT = SHARES * MAX_BODY_BYTES
# A client that stalls in mid-body must not count as in flight for ever.
BODY_GRACE_SECONDS, MIN_BYTES_PER_SECOND = 30, 10_000
METRICS_PATH = "/metrics"
_ALWAYS_ANSWERED = ("/healthz", "/readyz")
_SINGLE_INGEST = ("POST", "/v1/documents")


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
            allowed = counted(self._per_minute, "request")
            raise Busy(f"A user may make {allowed} a minute. Slow down, or send batches.")
        self._buckets[user] = left - 1, now


class _Exchange:
    """A request in flight. It holds its permit except while it waits for its client."""

    def __init__(
        self, total: Usage, own: UserUsage | None, permit: Permit, receive: Receive, send: Send
    ) -> None:
        self._total, self._own, self._permit = total, own, permit
        self._usages = (total, own) if own else (total,)
        self._receive, self._send = receive, send
        self._received, self._is_counted, self._has_body = 0, True, False
        self._seconds_left: float = BODY_GRACE_SECONDS
        for usage in self._usages:
            usage.requests += 1

    async def receive(self) -> Message:
        if self._has_body:
            return await self._receive()
        self._permit.release()
        began = time.monotonic()
        try:
            async with asyncio.timeout(self._seconds_left):
                message = await self._receive()
        except TimeoutError:
            raise TooSlow(
                "The body came too slowly. Send it again, or in smaller batches.", field="body"
            ) from None
        size = len(message.get("body", b""))
        self._seconds_left += size / MIN_BYTES_PER_SECOND - (time.monotonic() - began)
        self._count_bytes(size)
        if not message.get("more_body"):
            self._has_body = True
            await self._permit.acquire()
        return message

    def _count_bytes(self, size: int) -> None:
        self._received += size
        for usage in self._usages:
            usage.bytes += size
        if self._received > MAX_BODY_BYTES:
            raise _too_large()
        if size and self._own and self._own.bytes > MAX_BYTES_IN_FLIGHT // SHARES:
            raise Busy("Your requests are at their limit of data in flight. Send fewer at once.")
        if size and self._total.bytes > MAX_BYTES_IN_FLIGHT:
            raise Busy("The service is at its limit of data in flight. Try again shortly.")

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._stop_counting()
            # An event stream holds no permit while it stays open.
            media_type = Headers(raw=message.get("headers", [])).get("content-type", "")
            if media_type.startswith("text/event-stream"):
                self._permit.end()
        self._permit.release()
        await self._send(message)
        if message.get("more_body"):
            await self._permit.acquire()

    def _stop_counting(self) -> None:
        for usage in self._usages:
            usage.requests -= self._is_counted
        self._is_counted = False

    def close(self) -> None:
        self._stop_counting()
        self._permit.end()
        for usage in self._usages:
            usage.bytes -= self._received


class AdmissionMiddleware:
    def __init__(self, app: ASGIApp, database: Database, settings: Settings) -> None:
        self._app, self._max_requests = app, settings.requests_in_flight
        self._max_user_requests = max(1, settings.requests_in_flight // SHARES)
        self._user_concurrency = settings.user_concurrent_requests
        # A reader of SQLite waits for no writer, and is done sooner than a thread would wake.
        self._look_up = MicroBatcher(partial(auth.callers, database), blocks=not database.is_sqlite)
        self._rate_limiter = RateLimiter(settings.user_requests_per_minute)
        self._metrics_key = settings.metrics_key
        self._total = Usage()
        # An entry lasts as long as a request holds it. Callers without a key have the one under None.
        self._by_user: WeakValueDictionary[str | None, UserUsage] = WeakValueDictionary()

    async def _caller(self, headers: Headers) -> Caller:
        if (caller := await self._look_up(cookie.presented_key(headers))) is None:
            raise Unauthorized("This key is unknown or revoked. Ask an admin for one.", field="Authorization")
        if not caller.may("ingest"):
            self._rate_limiter.spend(caller.key.user)
        return caller

    async def _check_metrics_key(self, headers: Headers) -> None:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            # This key is not stored, so that it works while the database is away.
            own, secret = self._metrics_key, secret.strip()
            if own and compare_digest(secret.encode(), own.get_secret_value().encode()):
                return
            if (caller := await self._look_up(secret)) and caller.is_admin:
                return
        raise Unauthorized(
            "Send `Authorization: Bearer KEY`, with TAMIZ_METRICS_KEY or an admin key.", field="Authorization"
        )

    def _usage_of(self, caller: Caller | None) -> UserUsage | None:
        if caller and caller.is_admin:
            return None
        user = caller.key.user if caller else None
        if (own := self._by_user.get(user)) is None:
            own = self._by_user[user] = UserUsage(self._user_concurrency)
        return own

    async def _admit(self, scope: Scope) -> tuple[UserUsage | None, Permit]:
        headers, caller = Headers(scope=scope), None
        if scope["path"].startswith("/v1/"):
            caller = scope.setdefault("state", {})["caller"] = await self._caller(headers)
        elif scope["path"] == METRICS_PATH:
            await self._check_metrics_key(headers)
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise _too_large()
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            raise Invalid("The URL holds a NUL character. Remove it.", field="url")
        own = None if scope["path"] == METRICS_PATH else self._usage_of(caller)
        if own and own.requests >= self._max_user_requests:
            allowed = counted(self._max_user_requests, "request")
            raise Busy(f"A user may have {allowed} in flight. Send fewer at once.")
        if self._total.requests >= self._max_requests:
            raise Busy("The service is at its limit of requests. Try again shortly.")
        # Single documents share a commit only if they wait for it together.
        is_batched = caller and caller.may("ingest") and (scope["method"], scope["path"]) == _SINGLE_INGEST
        return own, Permit(own.semaphore if own and not is_batched else None)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _ALWAYS_ANSWERED:
            return await self._app(scope, receive, send)
        try:
            own, permit = await self._admit(scope)
        except Problem as problem:
            return await errors.respond(problem)(scope, receive, send)
        with closing(_Exchange(self._total, own, permit, receive, send)) as exchange:
            await permit.acquire()
            return await self._app(scope, exchange.receive, exchange.send)
