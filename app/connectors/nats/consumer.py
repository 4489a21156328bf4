"""`tamiz consume`: commit a batch, publish what came of it, and only then acknowledge it."""

import asyncio
import logging
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from functools import cached_property
from typing import Any

import nats.errors
from faststream import AckPolicy
from faststream.nats import JStream, NatsBroker, NatsMessage, PullSub
from nats.aio.msg import Msg
from nats.js import JetStreamContext

from app import logs
from app.connectors.nats.batches import Batches, Outgoing, Received
from app.connectors.nats.subjects import ACK_WAIT_SECONDS, GROUP, Subjects
from app.domain.errors import Unavailable
from app.process import SHUTDOWN_SECONDS, open_database
from app.runtime.refresher import Refresher
from app.runtime.stream import RuntimeCache
from app.services.ingest import Ingestor
from app.settings import Settings
from app.storage.database import Database

log = logging.getLogger(__name__)

BATCH_WAIT_SECONDS = 0.25
"""The longest that a message waits for its batch to fill."""
RETRY_SECONDS = 1
PUBLISH_BATCH_SIZE, PUBLISH_TIMEOUT_SECONDS = 500, 5
HEADER_BYTES = 2048


class StoppingError(Exception):
    """Told to stop during an outage. What is in flight is left for another consumer."""


def _server_status(message: Msg | None) -> str | None:
    """The status of a notice from the server. What has to be acknowledged is a publisher's message."""
    if message is None or message.reply.startswith("$JS.ACK."):
        return None
    return (message.headers or {}).get("Status")


# nats-py takes any message with a `Status` header for a notice, and drops it. It has no hook for this.
JetStreamContext.is_status_msg = staticmethod(_server_status)  # type: ignore[method-assign, assignment]


async def _skip_decoding(_: Any) -> None:
    """FastStream's own decoding would fail a whole batch for one bad message."""


async def _extend_deadline(messages: list[Msg]) -> None:
    while True:
        await asyncio.sleep(ACK_WAIT_SECONDS / 4)
        with suppress(nats.errors.Error):
            for message in messages:
                await message.in_progress()


class Consumer:
    """Pulls batches from JetStream, and retries through outages of NATS or the database."""

    def __init__(self, database: Database, ingestor: Ingestor, settings: Settings, batch_size: int) -> None:
        self._subjects, self._stopping = Subjects(settings.nats_prefix), asyncio.Event()
        self._batches = Batches(database, ingestor, self._subjects)
        self._broker = NatsBroker(
            settings.nats_url.get_secret_value().split(","),
            name="tamiz",
            error_cb=self._on_connection_error,
            max_reconnect_attempts=-1,
            reconnect_time_wait=RETRY_SECONDS,
            ping_interval=10,
            graceful_timeout=SHUTDOWN_SECONDS,
            # Under its own name, FastStream's logger prints every batch, and errors in full.
            logger=logging.getLogger("broker"),
        )
        self._broker.subscriber(
            self._subjects.documents,
            stream=JStream(self._subjects.stream(self._subjects.documents), declare=False),
            durable=GROUP,
            pull_sub=PullSub(batch_size, BATCH_WAIT_SECONDS, batch=True),
            ack_policy=AckPolicy.MANUAL,
            decoder=_skip_decoding,
            no_reply=True,
        )(self._handle)

    async def _on_connection_error(self, error: Exception) -> None:
        refused = "authorization" in str(error).lower()
        log.warning(
            "No connection to NATS (%s). Check TAMIZ_NATS_URL.", "wrong credentials" if refused else error
        )

    async def _pause(self, seconds: float) -> bool:
        """False once told to stop."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), seconds)
        return not self._stopping.is_set()

    async def _retry[Result](self, action: str, attempt: Callable[[bool], Awaitable[Result]]) -> Result:
        """Try until it works, telling each attempt whether there was one before."""
        again = False
        while True:
            try:
                return await attempt(again)
            except Exception as error:
                unexpected = not isinstance(error, Unavailable | nats.errors.Error | TimeoutError)
                log.warning("Cannot %s yet: %s", action, logs.first_cause(error), exc_info=unexpected)
            if not (again := await self._pause(RETRY_SECONDS)):
                raise StoppingError

    async def _store(self, messages: list[Msg], again: bool) -> list[Outgoing]:
        batch = [
            Received(
                body,
                about.sequence.stream,
                about.timestamp.timestamp(),
                again or about.num_delivered > 1,
                headers or {},
            )
            for body, about, headers in (
                (message.data, message.metadata, message.headers) for message in messages
            )
        ]
        return await asyncio.to_thread(self._batches.take, batch)

    @cached_property
    def _jetstream(self) -> JetStreamContext:
        return self._broker.connection.jetstream()

    async def _send(self, outgoing: Outgoing) -> asyncio.Future[Any]:
        """Gives the confirmation to wait for."""
        subject, body, headers = outgoing
        room = self._broker.connection.max_payload - HEADER_BYTES
        if len(body) > room:
            body, headers = body[:room], headers | {"Tamiz-Cut-From": str(len(body))}
        return await self._jetstream.publish_async(subject, body, headers=headers)

    async def _publish(self, waiting: list[Outgoing]) -> None:
        while waiting:
            confirmations = []
            try:
                async with asyncio.timeout(PUBLISH_TIMEOUT_SECONDS):
                    for outgoing in waiting[:PUBLISH_BATCH_SIZE]:
                        confirmations.append(await self._send(outgoing))
                    await asyncio.gather(*confirmations)
            finally:
                # The client keeps a place for each until it ends.
                for confirmation in confirmations:
                    confirmation.cancel()
            del waiting[:PUBLISH_BATCH_SIZE]

    async def _handle(self, batch: NatsMessage) -> None:
        messages: Any = batch.raw_message
        heartbeat = asyncio.create_task(_extend_deadline(messages))
        try:
            with suppress(StoppingError):
                outgoing = await self._retry("store a batch", lambda again: self._store(messages, again))
                await self._retry("publish", lambda _: self._publish(outgoing))
                await batch.ack()
        finally:
            heartbeat.cancel()

    async def _declare(self, _: bool) -> None:
        await self._subjects.declare(self._jetstream)

    async def _serve(self) -> None:
        await self._broker.connect()
        await self._retry("declare the streams (is JetStream on?)", self._declare)
        await self._broker.start()
        log.info("Consuming %s", self._subjects.documents)
        # A server that comes back empty would otherwise be pulled from for ever, in silence.
        while await self._pause(ACK_WAIT_SECONDS):
            if self._broker.connection.is_closed:
                return
            with suppress(nats.errors.Error, TimeoutError):
                await self._declare(True)

    async def run(self) -> bool:
        """Consume until a signal comes, which gives True, or NATS closes the connection for good."""
        serving = asyncio.create_task(self._serve())

        def stop() -> None:
            self._stopping.set()
            serving.cancel()

        for stop_signal in signal.SIGINT, signal.SIGTERM:
            signal.signal(stop_signal, lambda *_: serving.get_loop().call_soon_threadsafe(stop))
        with suppress(asyncio.CancelledError, StoppingError):
            await serving
        with suppress(nats.errors.Error, TimeoutError):
            await self._broker.stop()
        return self._stopping.is_set()


def run(settings: Settings, batch_size: int) -> None:
    with closing(open_database(settings)) as database:
        runtimes = RuntimeCache(database, settings.cache_megabytes)
        ingestor = Ingestor(database, runtimes, settings.user_megabytes)
        try:
            with Refresher(database, runtimes, prefetches=False):
                if not asyncio.run(Consumer(database, ingestor, settings, batch_size).run()):
                    sys.exit("NATS closed the connection. Check the credentials in TAMIZ_NATS_URL.")
        except nats.errors.Error as error:
            sys.exit(f"Cannot use NATS: {error}. Check TAMIZ_NATS_URL.")
