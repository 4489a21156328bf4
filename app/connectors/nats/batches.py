"""Store a batch of messages, and say what must be published before it is acknowledged."""

import json
import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson
import xxhash

from app.connectors.nats.subjects import Subjects
from app.domain.documents import NewDocument
from app.domain.errors import Problem, Unavailable
from app.domain.validation import parsed
from app.domain.values import moment_or_none
from app.runtime.stream import StreamRuntime
from app.services.ingest import Ingested, ingest
from app.services.startup import check_ready
from app.storage import documents, matches
from app.storage.database import Database

log = logging.getLogger(__name__)

CLOCK_MARGIN_SECONDS = 300
"""How far the clocks of NATS and of the consumers may differ."""
MAX_TITLE_LENGTH = 1000


class Received(NamedTuple):
    body: bytes
    sequence: int
    sent_at: float
    again: bool
    """Whether an earlier attempt may have stored it."""


class Outgoing(NamedTuple):
    subject: str
    body: bytes
    headers: dict[str, str]


def _once(*identity: object) -> dict[str, str]:
    """The header by which JetStream drops a repeat."""
    return {"Nats-Msg-Id": xxhash.xxh3_128_hexdigest(orjson.dumps(identity))}


class Batches:
    def __init__(self, database: Database, runtime: StreamRuntime, subjects: Subjects) -> None:
        self._database, self._runtime, self._subjects = database, runtime, subjects

    def take(self, batch: Sequence[Received]) -> list[Outgoing]:
        good, parked = [], []
        for message in batch:
            try:
                good.append((message, parsed(NewDocument, message.body)))
            except Problem as problem:
                parked.append(self._parked(message, problem.detail))
        return [*parked, *self._store(good)]

    def _parked(self, message: Received, reason: str) -> Outgoing:
        log.warning("Message %s is parked", message.sequence)
        # A header is one line of ASCII, and a reason may quote a field's name.
        headers = {"Tamiz-Reason": json.dumps(reason)[1:-1][:1000], "Tamiz-Sequence": str(message.sequence)}
        return Outgoing(
            self._subjects.parked, message.body, headers | _once(message.sequence, message.sent_at)
        )

    def _store(self, good: Sequence[tuple[Received, NewDocument]]) -> list[Outgoing]:
        try:
            ingested = ingest(self._database, self._runtime, [document for _, document in good])
        except Unavailable:
            raise
        except Exception:
            # Blame no message for a fault that an empty batch meets too.
            check_ready(self._database)
            ingest(self._database, self._runtime, [])
            if len(good) != 1:
                return [outgoing for one in good for outgoing in self._store([one])]
            log.exception("Message %s could not be stored", good[0][0].sequence)
            return [self._parked(good[0][0], "An internal error. The consumer's log has more.")]
        return list(self._matches([message for message, _ in good], ingested))

    def _matches(self, messages: Sequence[Received], ingested: Ingested) -> Iterator[Outgoing]:
        wanted = [(m, o) for m, o in zip(messages, ingested.outcomes, strict=True) if o.matches or m.again]
        with self._database.read() as connection:
            stored = documents.by_id(connection, {outcome.id for _, outcome in wanted})
            numbers = [stored[o.id].number for m, o in wanted if m.again and o.id in stored]
            all_matches = matches.of_documents(connection, numbers)
        for message, outcome in wanted:
            if (document := stored.get(outcome.id)) is None:
                continue
            # Stored before this message was sent, so no attempt at it left matches unpublished.
            if outcome.status == "duplicate" and document.arrived_at < message.sent_at - CLOCK_MARGIN_SECONDS:
                continue
            # Two revisions that come again are revisions again, with no match that is new.
            packed = all_matches[document.number] if message.again else outcome.matches
            about = {
                "id": document.id,
                "title": document.title[:MAX_TITLE_LENGTH],
                "url": document.url,
                "source": document.source,
                "published": moment_or_none(document.published),
            }
            for match in orjson.loads(ingested.profiles.render([packed], None)[0]):
                body = orjson.dumps(match | {"duplicate_of": document.duplicate_of, "document": about})
                subject = self._subjects.matches(match["user"], match["profile"])
                yield Outgoing(subject, body, _once(subject, document.id))
