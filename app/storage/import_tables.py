"""The tables of imports. Each row goes with its document or its stream."""

from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Index, Table, Text

from app.storage.tables import Number, metadata, of_document, of_profile


def _of_stream(*, primary_key: bool = False) -> Column[int]:
    reference = ForeignKey("streams.number", ondelete="CASCADE")
    return Column("stream", Number, reference, primary_key=primary_key, nullable=False)


def _of_import() -> Column[int]:
    return Column("batch", Number, ForeignKey("imports.number", ondelete="CASCADE"), primary_key=True)


imports = Table(
    "imports",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, unique=True),
    _of_stream(),
    Column("user", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("files", JSON, nullable=False),
    Column("counts", JSON, nullable=False),
    Column("size", BigInteger, nullable=False),
    Index("imports_by_stream", "stream", "user"),
)

import_changes = Table(
    "import_changes",
    metadata,
    _of_import(),
    of_document(),
    Column("status", Text, nullable=False),
    Column("digest", BigInteger, nullable=False),
    Column("previous", Text),
    sqlite_with_rowid=False,
)

import_labels = Table(
    "import_labels",
    metadata,
    _of_import(),
    of_document(),
    of_profile(primary_key=True),
    Column("user", Text, primary_key=True),
    Column("given_at", Double, nullable=False),
    Column("previous", Text),
    sqlite_with_rowid=False,
)

origins = Table(
    "origins",
    metadata,
    of_document(index=False),
    Column("user", Text, primary_key=True),
    Column("file", Text, primary_key=True),
    Column("digest", BigInteger, primary_key=True),
    Column("batch", Number, ForeignKey("imports.number", ondelete="SET NULL"), index=True),
    Column("place", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("record", Text),
    Column("previous", Text),
)

# Hashes that lead to the documents which a record may be of. A hit is always checked against the document.
match_keys = Table(
    "match_keys",
    metadata,
    of_document(index=False),
    Column("key", BigInteger, primary_key=True, index=True),
    # A hash of the file's name, for the key of a whole row.
    Column("file", BigInteger),
    sqlite_with_rowid=False,
)

# The arrival up to which a stream's papers have their keys.
match_key_cursors = Table(
    "match_key_cursors", metadata, _of_stream(primary_key=True), Column("arrival", Number, nullable=False)
)
