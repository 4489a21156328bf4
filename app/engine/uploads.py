"""Add an uploaded file's documents to the stream, and its labels to a profile."""

import io
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

from app.engine import feedback, profiles
from app.engine.access import Caller
from app.engine.engine import Engine
from app.files.decoding import unpacked
from app.files.records import Record, read_stream
from app.files.rows import Rejection
from app.lots import lots
from app.problems import Invalid, TooLarge
from app.schemas.common import MOST_BODY_BYTES, parsed
from app.schemas.documents import DocumentIn
from app.schemas.feedback import FeedbackIn, LabelOut
from app.schemas.inbox import FileOut

MOST_REJECTIONS = 100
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


def _document(record: Record | Rejection) -> DocumentIn | Rejection:
    if isinstance(record, Rejection):
        return record
    try:
        # By way of JSON, so that it is the very document that `tamiz import` would send.
        return parsed(DocumentIn, json.dumps(record.document(), default=str).encode())
    except Invalid as problem:
        return Rejection(record.location, problem.detail)


def _accepted(records: Iterable[Record | Rejection], tally: FileOut) -> Iterator[tuple[Record, DocumentIn]]:
    for record in records:
        tally.read += 1
        if isinstance(document := _document(record), DocumentIn) and isinstance(record, Record):
            yield record, document
        else:
            tally.rejected += 1
            if len(tally.rejections) < MOST_REJECTIONS:
                tally.rejections.append(str(document))


def add(
    engine: Engine, caller: Caller, name: str, content: bytes, *, profile: str | None, user: str | None
) -> FileOut:
    """Each lot is committed by itself; sending the file again is harmless."""
    taught = profiles.find(engine, caller.user(user), profile) if profile else None
    _check_size(content)
    tally = FileOut()
    for lot in lots(_accepted(read_stream(io.BytesIO(content), name), tally), _LOT):
        given = []
        for (record, _), outcome in zip(
            lot, engine.intake.ingest([each for _, each in lot]).outcomes, strict=True
        ):
            setattr(tally, outcome.status, getattr(tally, outcome.status) + 1)
            if record.relevant is not None and taught and record.profile in (None, taught.id):
                given.append(FeedbackIn(profile=taught.id, document=outcome.id, relevant=record.relevant))
        stored = feedback.give(engine, caller, taught.user, given) if taught and given else []
        used = sum(isinstance(label, LabelOut) for label in stored)
        tally.labels += used
        tally.labels_unused += sum(record.relevant is not None for record, _ in lot) - used
    return tally
