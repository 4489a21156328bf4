"""Import an uploaded file."""

import io
import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from app.connectors.files.counts import Counts
from app.connectors.files.decoding import BLOCK_BYTES, unpacked
from app.connectors.files.formats import WORKBOOK_MAGIC, named_format, starts_like_json
from app.connectors.files.import_options import ImportOptions
from app.connectors.files.records import Record, read_stream
from app.connectors.files.rows import (
    Format,
    Layout,
    Location,
    ReadOptions,
    Rejection,
    UnreadableError,
    document_json,
)
from app.connectors.files.workbook_memory import check_workbook_memory
from app.domain.errors import Invalid, NotFound, TooLarge
from app.domain.imports import MAX_PREVIEW_SIZE, ImportRecord
from app.domain.json_size import MAX_VALUES, check_json_size
from app.domain.keys import Caller
from app.domain.profiles import ProfileSettings
from app.domain.validation import parsed
from app.domain.values import MAX_BODY_BYTES, Output
from app.services import access, profiles
from app.services.importing import Importer
from app.services.ingest import Ingestor
from app.storage import reviews, streams
from app.storage.database import Database

_BATCH_SIZE = 500
MAX_REJECTIONS = 100


class Upload(NamedTuple):
    """An uploaded file's name and options."""

    name: str
    options: ImportOptions
    reading: ReadOptions
    make_profile: bool
    preview: bool


@dataclass
class FileResult(Counts):
    """`read` = `new` + `merged` + `revised` + `duplicate` + `rejected`."""

    __pydantic_config__ = Output.model_config

    id: str | None = None
    """The import's, to undo it. Null if nothing was stored."""
    layout: Layout | None = None
    """How the file was understood."""
    rejections: list[str] = field(default_factory=list)
    """The first hundred rows and labels, each with its line and its cause."""
    notes: list[str] = field(default_factory=list)
    """What had to be guessed."""

    def report(self, rejection: Rejection) -> None:
        if len(self.rejections) < MAX_REJECTIONS:
            self.rejections.append(str(rejection))


def _check_json(upload: Upload, content: bytes) -> None:
    # Values are counted in UTF-8, but PowerShell and Notepad may save JSON as UTF-16.
    if (encoding := upload.reading.encoding or json.detect_encoding(content)) != "utf-8":
        content = content.decode(encoding, "replace").encode(errors="replace")
    start = content.lstrip()[:BLOCK_BYTES].decode("utf-8-sig", "ignore").replace("\r", "\n")
    if named_format(upload.name, upload.reading) in (Format.JSON, Format.JSONL) or starts_like_json(start):
        check_json_size(content.replace(b"\r", b"\n"))


def _check_size(upload: Upload, content: bytes) -> None:
    if not content:
        raise Invalid("The file is empty. Send its bytes as the body.", field="body")
    # The reader says where a damaged file stops.
    with suppress(OSError, EOFError, zlib.error, UnicodeError), unpacked(io.BytesIO(content)) as stream:
        if len(content := stream.read(MAX_BODY_BYTES + 1)) > MAX_BODY_BYTES:
            raise TooLarge(
                f"Unpacked, the file is over {MAX_BODY_BYTES // 2**20} MiB. Use `tamiz import`.",
                field="body",
            )
        _check_json(upload, content)
        if content.startswith(WORKBOOK_MAGIC) or named_format(upload.name, upload.reading) is Format.XLSX:
            check_workbook_memory(content)


def _check_topic(upload: Upload, content: bytes) -> None:
    try:
        upload.options.check_topic(read_stream(io.BytesIO(content), upload.name, upload.reading))
    except UnreadableError as error:
        raise Invalid(str(error), field="topic") from error


def _is_to_be_made(database: Database, caller: Caller, stream: int, user: str | None, upload: Upload) -> bool:
    if upload.options.profile is None:
        return False
    try:
        profile = access.profile(database, caller, user, upload.options.profile)
    except NotFound:
        if upload.make_profile:
            return True
        raise
    if profile.stream != stream:
        raise Invalid(
            f"profile: {profile.id!r} is on another stream. Name that one as `stream`.", field="profile"
        )
    return False


def _make_profile(
    database: Database, caller: Caller, stream: int, user: str | None, id: str, quota: int | None
) -> None:
    with database.read() as connection:
        name = streams.read(connection, stream).name
    settings = ProfileSettings().model_dump(mode="json")
    profiles.put(database, caller, user, id, profiles.Changes(settings, None, name, None), quota, None)


def _batches(
    records: Iterable[Record], options: ImportOptions, counts: Counts, size: int
) -> Iterator[list[tuple[Location, ImportRecord]]]:
    """The valid records. A batch ends early once it holds more JSON values than one request may have."""
    batch: list[tuple[Location, ImportRecord]] = []
    values = 0
    for record in records:
        body = document_json(record.location, options.body(record, options.label(record, counts)))
        if isinstance(body, Rejection):
            counts.reject(body)
            continue
        try:
            values += check_json_size(body)
            batch.append((record.location, parsed(ImportRecord, body)))
        except Invalid as problem:
            counts.reject(Rejection(record.location, problem.detail))
            continue
        if len(batch) == size or values > MAX_VALUES:
            yield batch
            batch, values = [], 0
    if batch:
        yield batch


def add(
    database: Database,
    ingestor: Ingestor,
    caller: Caller,
    stream: int,
    upload: Upload,
    content: bytes,
    *,
    user: str | None,
    profile_quota: int | None,
) -> FileResult:
    """Each batch is committed by itself; sending the file again is harmless."""
    new_profile = upload.options.profile if _is_to_be_made(database, caller, stream, user, upload) else None
    _check_size(upload, content)
    _check_topic(upload, content)
    options = upload.options
    if new_profile and not upload.preview:
        _make_profile(database, caller, stream, user, new_profile, profile_quota)
    tally, importer = FileResult(), Importer(database, ingestor, caller, stream, user)
    with database.read() as connection:
        # A review's files are searches, which seldom hold decisions.
        expects_decisions = options.expects_decisions and not reviews.has_review(connection, stream)
    reading = replace(upload.reading, note=tally.notes.append, expects_decisions=expects_decisions)
    records = tally.accepted(read_stream(io.BytesIO(content), upload.name, reading))
    size = MAX_PREVIEW_SIZE if upload.preview else _BATCH_SIZE
    for batch in _batches(records, options, tally, size):
        some = [record for _, record in batch]
        results = importer.preview(some, new_profile) if upload.preview else importer.add(some)
        for (location, record), result in zip(batch, results, strict=True):
            tally.count_record(location, result._asdict(), record.relevant)
    tally.id, tally.layout = importer.id, reading.layouts.get(upload.name)
    tally.notes += tally.remarks()
    return tally
