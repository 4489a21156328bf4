"""The names that Tamiz uses on NATS, and the streams behind them."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

from nats.js import JetStreamContext
from nats.js.api import AckPolicy, ConsumerConfig, RetentionPolicy, StreamConfig
from nats.js.errors import NotFoundError

from core.rate import DAY

GROUP = "consumers"
ACK_WAIT_SECONDS = 10
"""The batch of a consumer that has been silent for this long goes to another."""
MAX_TOKEN_LENGTH = 200
"""NATS drops a client whose subject does not fit a line of 4 KB."""


@lru_cache(100_000)
def token(name: str) -> str:
    """Any name as one token of a subject, which no other name gives."""
    encoded = quote(name, safe="").replace(".", "%2E").replace("~", "%7E")
    return encoded if len(encoded) <= MAX_TOKEN_LENGTH else f"~{hashlib.sha256(name.encode()).hexdigest()}"


@dataclass(frozen=True)
class Subjects:
    prefix: str

    @property
    def documents(self) -> str:
        return f"{self.prefix}.documents"

    @property
    def parked(self) -> str:
        return f"{self.prefix}.parked"

    def matches(self, user: str, profile: str) -> str:
        return f"{self.prefix}.matches.{token(user)}.{token(profile)}"

    def stream(self, subject: str) -> str:
        return "_".join(subject.split(".")[:2])

    async def declare(self, jetstream: JetStreamContext) -> None:
        """Make what is missing. What an operator has made or tuned is left alone."""
        for config in (
            StreamConfig(subjects=[self.documents], retention=RetentionPolicy.WORK_QUEUE),
            StreamConfig(subjects=[f"{self.prefix}.matches.>"], max_age=7 * DAY, duplicate_window=DAY),
            StreamConfig(subjects=[self.parked], duplicate_window=DAY),
        ):
            name = self.stream((config.subjects or [])[0])
            try:
                await jetstream.stream_info(name)
            except NotFoundError:
                await jetstream.add_stream(config, name=name)
        try:
            await jetstream.consumer_info(self.stream(self.documents), GROUP)
        except NotFoundError:
            group = ConsumerConfig(
                durable_name=GROUP,
                filter_subject=self.documents,
                ack_policy=AckPolicy.EXPLICIT,
                ack_wait=ACK_WAIT_SECONDS,
                max_ack_pending=20_000,
            )
            await jetstream.add_consumer(self.stream(self.documents), group)
