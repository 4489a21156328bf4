"""Add an uploaded file's documents to the stream, and its labels to a profile."""

import io
import zlib
from contextlib import suppress
from dataclasses import dataclass, field

from app.batching import batched
from app.connectors.files.counts import Counts
from app.connectors.files.decoding import unpacked
from app.connectors.files.records import Record, read_stream
from app.connectors.files.rows import Reading, Rejection, document_json
from app.domain.documents import NewDocument
from app.domain.errors import Invalid, TooLarge
from app.domain.keys import Caller
from app.domain.labels import Feedback, LabelView
from app.domain.validation import parsed
from app.domain.values import MAX_BODY_BYTES, Output
from app.services import access, feedback
from app.services.ingest import Ingestor
from app.storage.database import Database

_BATCH_SIZE = 500


MAX_REJECTIONS = 100


@dataclass
class FileResult(Counts):
    """`read` = `new` + `revised` + `duplicate` + `rejected`. `labels_unused` had no profile or another."""

    __pydantic_config__ = Output.model_config

    rejections: list[str] = field(default_factory=list)
    """The first hundred, each with its line and its cause."""
    notes: list[str] = field(default_factory=list)
    """What had to be guessed."""

    def reject(self, rejection: Rejection) -> None:
        super().reject(rejection)
        if len(self.rejections) < MAX_REJECTIONS:
            where = " (with `tamiz import`; the inbox has no options)" if " --" in rejection.reason else ""
            self.rejections.append(f"{rejection}{where}")


def _check_size(content: bytes) -> None:
    if not content:
        raise Invalid("The file is empty. Send its bytes as the body.", field="body")
    # The reader says where a damaged archive stops.
    with suppress(OSError, EOFError, zlib.error), unpacked(io.BytesIO(content)) as stream:
        if len(stream.read(MAX_BODY_BYTES + 1)) > MAX_BODY_BYTES:
            raise TooLarge(
                f"Unpacked, the file is over {MAX_BODY_BYTES // 2**20} MiB. Use `tamiz import`.",
                field="body",
            )


def _checked(record: Record) -> tuple[Record, NewDocument] | Rejection:
    body = document_json(record.location, record.document())
    try:
        return body if isinstance(body, Rejection) else (record, parsed(NewDocument, body))
    except Invalid as problem:
        return Rejection(record.location, problem.detail)


def add(
    database: Database,
    ingestor: Ingestor,
    caller: Caller,
    stream: int,
    name: str,
    content: bytes,
    *,
    profile: str | None,
    user: str | None,
) -> FileResult:
    """Each batch is committed by itself; sending the file again is harmless."""
    taught = access.profile(database, caller, user, profile) if profile else None
    if taught and taught.stream != stream:
        raise Invalid(
            f"profile: {profile!r} is on another stream. Name that one as `stream`.", field="profile"
        )
    _check_size(content)
    tally = FileResult()
    reading = Reading(note=tally.notes.append, expects_decisions=taught is not None)
    records = tally.accepted(read_stream(io.BytesIO(content), name, reading))
    for batch in batched(tally.accepted(map(_checked, records)), _BATCH_SIZE):
        outcomes, given = ingestor.ingest(stream, [each for _, each in batch]).outcomes, []
        for (record, _), outcome in zip(batch, outcomes, strict=True):
            tally.count(outcome.status)
            if record.relevant is not None and tally.takes_label(profile, record.profile):
                given.append(Feedback(profile=profile, document=outcome.id, relevant=record.relevant))
        stored = feedback.give(database, caller, taught.user, given) if taught and given else []
        used = sum(isinstance(label, LabelView) for label in stored)
        tally.labels += used
        tally.labels_rejected += len(given) - used
    return tally
