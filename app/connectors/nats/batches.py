"""Store a batch of messages, and say what must be published before it is acknowledged."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

import orjson
import xxhash

from app.connectors.nats.subjects import Subjects
from app.domain.documents import NewDocument
from app.domain.errors import Invalid, Problem, Unauthorized, Unavailable
from app.domain.json_size import MAX_VALUES, check_json_size
from app.domain.streams import DEFAULT_STREAM, DEFAULT_STREAM_ID, Stream, StreamName
from app.domain.validation import checked, parsed
from app.domain.values import Input, moment_or_none
from app.services import access, auth
from app.services.ingest import Ingested, Ingestor
from app.services.startup import check_ready
from app.storage import documents, matches, streams
from app.storage.database import Database

log = logging.getLogger(__name__)

CLOCK_MARGIN_SECONDS = 300
"""How far the clocks of NATS and of the consumers may differ."""
MAX_TITLE_LENGTH = 1000
STREAM_HEADER, KEY_HEADER = "Tamiz-Stream", "Authorization"


class Received(NamedTuple):
    body: bytes
    sequence: int
    sent_at: float
    may_be_stored: bool
    """Whether an earlier attempt may have stored it."""
    headers: Mapping[str, str] = MappingProxyType({})


class Outgoing(NamedTuple):
    subject: str
    body: bytes
    headers: dict[str, str]


class _Address(Input):
    stream: StreamName


def _header(message: Received, name: str) -> str | None:
    """Case-insensitive, so that a miscapitalised header never sends a private document to `default`."""
    return next((value for key, value in message.headers.items() if key.lower() == name.lower()), None)


def _message_id(*identity: object) -> dict[str, str]:
    """The header by which JetStream drops a repeat."""
    return {"Nats-Msg-Id": xxhash.xxh3_128_hexdigest(orjson.dumps(identity))}


def _count_values(body: bytes) -> int:
    try:
        return check_json_size(body)
    except Invalid as error:
        raise Invalid("The JSON has too many values. Send one document a message.") from error


class Batches:
    """Ingests batches of messages, and gives the matches and parked messages to publish."""

    def __init__(self, database: Database, ingestor: Ingestor, subjects: Subjects) -> None:
        self._database, self._ingestor, self._subjects = database, ingestor, subjects

    def _stream(self, name: str | None, authorization: str | None) -> Stream | Problem:
        """NATS's own permissions guard `default`. Any other stream takes a key that may write to it."""
        try:
            if authorization is None and name in (None, DEFAULT_STREAM_ID):
                with self._database.read() as connection:
                    return streams.read(connection, DEFAULT_STREAM)
            (caller,) = auth.callers(self._database, [(authorization or "").removeprefix("Bearer").strip()])
            if caller is None:
                raise Unauthorized(f"Send the header `{KEY_HEADER}: Bearer KEY`, with a key that is valid.")
            return access.stream(
                self._database, caller, name and checked(_Address, {"stream": name}).stream, need="writer"
            )
        except Unavailable:
            raise
        except Problem as problem:
            return problem

    def take(self, batch: Sequence[Received]) -> list[Outgoing]:
        stream_for, outgoing = cache(self._stream), []
        pending: dict[int, tuple[Stream, list[tuple[Received, NewDocument]]]] = {}
        values = 0
        for position, message in enumerate(batch, 1):
            stream = stream_for(_header(message, STREAM_HEADER), _header(message, KEY_HEADER))
            if isinstance(stream, Problem):
                outgoing.append(self._parked(message, stream.detail))
            else:
                try:
                    values += _count_values(message.body)
                    document = parsed(NewDocument, message.body)
                    pending.setdefault(stream.number, (stream, []))[1].append((message, document))
                except Problem as problem:
                    outgoing.append(self._parked(message, problem.detail))
            # Parsed documents take many times their bytes, so no more are held than one request may have.
            if values > MAX_VALUES or position == len(batch):
                outgoing += [each for group in pending.values() for each in self._store(*group)]
                pending, values = {}, 0
        return outgoing

    def _parked(self, message: Received, reason: str) -> Outgoing:
        log.warning("Message %s is parked", message.sequence)
        # A header is one line of ASCII, and a reason may quote a field's name.
        headers = {"Tamiz-Reason": json.dumps(reason)[1:-1][:1000], "Tamiz-Sequence": str(message.sequence)}
        if name := _header(message, STREAM_HEADER):
            headers[STREAM_HEADER] = name[:500]
        return Outgoing(
            self._subjects.parked, message.body, headers | _message_id(message.sequence, message.sent_at)
        )

    def _store(self, stream: Stream, good: Sequence[tuple[Received, NewDocument]]) -> list[Outgoing]:
        try:
            ingested = self._ingestor.ingest(stream.number, [document for _, document in good])
        except Unavailable:
            raise
        except Problem as problem:
            return [self._parked(message, problem.detail) for message, _ in good]
        except Exception:
            # If an empty batch fails too, no message is at fault, so raise and let the batch be retried.
            check_ready(self._database)
            self._ingestor.ingest(stream.number, [])
            if len(good) != 1:
                return [outgoing for one in good for outgoing in self._store(stream, [one])]
            log.exception("Message %s could not be stored", good[0][0].sequence)
            return [self._parked(good[0][0], "An internal error. The consumer's log has more.")]
        return list(self._matches(stream, [message for message, _ in good], ingested))

    def _matches(
        self, stream: Stream, messages: Sequence[Received], ingested: Ingested
    ) -> Iterator[Outgoing]:
        wanted = [
            (m, o) for m, o in zip(messages, ingested.outcomes, strict=True) if o.matches or m.may_be_stored
        ]
        with self._database.read() as connection:
            stored = documents.by_id(connection, stream.number, {outcome.id for _, outcome in wanted})
            numbers = [stored[o.id].number for m, o in wanted if m.may_be_stored and o.id in stored]
            all_matches = matches.of_documents(connection, numbers)
        for message, outcome in wanted:
            if (document := stored.get(outcome.id)) is None:
                continue
            # Stored before this message was sent, so no attempt at it left matches unpublished.
            if outcome.status == "duplicate" and document.arrived_at < message.sent_at - CLOCK_MARGIN_SECONDS:
                continue
            # Two redelivered revisions of one document count as revisions again, and give no new match.
            packed = all_matches[document.number] if message.may_be_stored else outcome.matches
            about = {
                "id": document.id,
                "title": document.title[:MAX_TITLE_LENGTH],
                "url": document.url,
                "source": document.source,
                "published": moment_or_none(document.published),
            }
            for match in orjson.loads(ingested.profiles.render([packed], None)[0]):
                body = orjson.dumps(
                    match | {"stream": stream.name, "duplicate_of": document.duplicate_of, "document": about}
                )
                subject = self._subjects.matches(match["user"], match["profile"])
                yield Outgoing(
                    subject, body, _message_id(subject, document.id, *filter(None, [stream.number]))
                )
