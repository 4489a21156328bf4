"""Add an uploaded file's documents to the stream, and its labels to a profile."""

import io
import zlib
from contextlib import suppress

from app.engine import feedback, profiles
from app.engine.access import Caller
from app.engine.engine import Engine
from app.files.decoding import unpacked
from app.files.records import Record, read_stream
from app.files.rows import Reading, Rejection, document_json
from app.lots import lots
from app.problems import Invalid, TooLarge
from app.schemas.common import MOST_BODY_BYTES
from app.schemas.documents import DocumentIn
from app.schemas.feedback import FeedbackIn, LabelOut
from app.schemas.inbox import FileOut
from app.schemas.parsing import parsed

_LOT = 500


def _check_size(content: bytes) -> None:
    if not content:
        raise Invalid("The file is empty. Send its bytes as the body.", field="body")
    # The reader says where a damaged archive stops.
    with suppress(OSError, EOFError, zlib.error), unpacked(io.BytesIO(content)) as stream:
        if len(stream.read(MOST_BODY_BYTES + 1)) > MOST_BODY_BYTES:
            raise TooLarge(
                f"Unpacked, the file is over {MOST_BODY_BYTES // 2**20} MiB. Use `tamiz import`.",
                field="body",
            )


def _checked(record: Record) -> tuple[Record, DocumentIn] | Rejection:
    body = document_json(record.location, record.document())
    try:
        return body if isinstance(body, Rejection) else (record, parsed(DocumentIn, body))
    except Invalid as problem:
        return Rejection(record.location, problem.detail)


def add(
    engine: Engine, caller: Caller, name: str, content: bytes, *, profile: str | None, user: str | None
) -> FileOut:
    """Each lot is committed by itself; sending the file again is harmless."""
    taught = profiles.find(engine, caller.user(user), profile) if profile else None
    _check_size(content)
    tally = FileOut()
    records = tally.accepted(read_stream(io.BytesIO(content), name, Reading(note=tally.notes.append)))
    for lot in lots(tally.accepted(map(_checked, records)), _LOT):
        outcomes, given = engine.intake.ingest([each for _, each in lot]).outcomes, []
        for (record, _), outcome in zip(lot, outcomes, strict=True):
            tally.count(outcome.status)
            if record.relevant is not None and tally.takes_label(profile, record.profile):
                given.append(FeedbackIn(profile=profile, document=outcome.id, relevant=record.relevant))
        stored = feedback.give(engine, caller, taught.user, given) if taught and given else []
        used = sum(isinstance(label, LabelOut) for label in stored)
        tally.labels += used
        tally.labels_rejected += len(given) - used
    return tally
