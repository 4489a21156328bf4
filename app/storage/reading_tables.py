"""The tables of what each person has read and saved, and of what is sent to them."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, Table, Text

from app.storage.tables import Number, metadata, of_document, of_profile, of_remote

marks = Table(
    "marks",
    metadata,
    Column("user", Text, primary_key=True),
    of_document(),
    Column("read_at", Double),
    Column("saved_at", Double),
    Column("profile", Number, ForeignKey("profiles.number", ondelete="SET NULL"), index=True),
    sqlite_with_rowid=False,
)

readers = Table(
    "readers",
    metadata,
    of_profile(primary_key=True),
    Column("user", Text, primary_key=True),
    Column("visited", Number, nullable=False),
    Column("opening_teaches", Boolean, nullable=False),
)

notifications = Table(
    "notifications",
    metadata,
    *of_remote(),
    Column("stream", Number, nullable=False),
    Column("user", Text, nullable=False),
    of_profile(),
    Column("secret", Text, nullable=False),
    Column("cursor", Text, nullable=False),
    Column("delivered", Number, nullable=False),
    Column("base_url", Text, nullable=False),
    Column("timing", JSON, nullable=False),
    Column("digest_at", Double),
    Column("greeted", Boolean, nullable=False),
    Column("confirmed", Boolean, nullable=False),
    Column("outbox", JSON, nullable=False),
    Column("left_out", Integer, nullable=False),
)
