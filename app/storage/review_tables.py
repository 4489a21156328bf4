"""What a review keeps beside its labels."""

from sqlalchemy import Column, Double, Integer, Table, Text

from app.storage.tables import metadata, of_document, of_profile

maybes = Table(
    "maybes",
    metadata,
    of_profile(primary_key=True),
    of_document(),
    Column("user", Text, primary_key=True),
    Column("note", Text),
    sqlite_with_rowid=False,
)

offers = Table(
    "offers",
    metadata,
    of_profile(primary_key=True),
    of_document(),
    Column("offered_at", Double, nullable=False),
    Column("place", Integer, nullable=False),
    sqlite_with_rowid=False,
)
