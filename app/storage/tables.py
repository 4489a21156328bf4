"""The schema. Times are Unix seconds. Numbers are never used twice.

`app.storage.streams` deletes the rows that name a stream, since its documents take many transactions.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)
from sqlalchemy.dialects.postgresql import TSVECTOR

metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_name)s"})

# Only a column declared INTEGER becomes SQLite's row id.
Number = BigInteger().with_variant(Integer(), "sqlite")


def of_profile(*, primary_key: bool = False, nullable: bool = False) -> Column[int]:
    """A reference to a profile, for a row that goes when the profile does."""
    reference = ForeignKey("profiles.number", ondelete="CASCADE")
    return Column(
        "profile", Number, reference, primary_key=primary_key, nullable=nullable, index=not primary_key
    )


def _of_stream(*, primary_key: bool = False, nullable: bool = False) -> Column[int]:
    return Column("stream", Number, primary_key=primary_key, nullable=nullable)


def of_document(*, index: bool = True) -> Column[int]:
    reference = ForeignKey("documents.number", ondelete="CASCADE", onupdate="CASCADE")
    return Column("document", Number, reference, primary_key=True, index=index)


def _where(table: str, condition: str, *columns: str) -> Index:
    """An index that costs nothing for the rows, nearly all, that do not meet a condition."""
    clause = text(condition)
    return Index(f"{table}_by_{columns[0]}", *columns, sqlite_where=clause, postgresql_where=clause)


def _where_set(table: str, *columns: str) -> Index:
    return _where(table, f"{columns[0]} IS NOT NULL", *columns)


installation = Table(
    "installation",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("last_number", Number, nullable=False),
    Column("checks", Number, nullable=False),
    Column("indexing", JSON),
    Column("encoder_mode", Text, nullable=False, server_default="off"),
    Column("encoder_model", Text, nullable=False, server_default=""),
    Column("user_jobs", Number, nullable=False, server_default="10"),
    Column("last_night", Number, nullable=False, server_default="0"),
)

# A stream's writers take turns, so its counters rise in the order of commits and a reader skips nothing.
# One that is being deleted has no id.
streams = Table(
    "streams",
    metadata,
    Column("number", Number, primary_key=True),
    Column("owner", Text),
    Column("id", Text),
    Column("created_at", Double, nullable=False),
    Column("encoder", Text),
    Column("retention_days", Double),
    *(
        Column(name, Number, nullable=False, server_default="0")
        for name in (
            "last_arrival",
            "documents",
            "size",
            "revision",
            "profiles_deleted",
            "last_space",
            "space",
            "space_arrival",
        )
    ),
    Column("space_built_at", Double, nullable=False, server_default="0"),
    Column("per_day", Double, nullable=False, server_default="0"),
    Column("encoder_ready_at", Number),
    Column("space_encoder", Text),
    Column("deletions", Number, nullable=False, server_default="0"),
    Column("purged", Number, nullable=False, server_default="0"),
    Column("purge_at", Double),
    Column("search_arrival", Number, nullable=False, server_default="0"),
    Index("streams_by_name", "owner", "id", unique=True),
    sqlite_autoincrement=True,
)

stream_members = Table(
    "stream_members",
    metadata,
    _of_stream(primary_key=True),
    Column("user", Text, primary_key=True, index=True),
    Column("role", Text, nullable=False),
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("user", Text, nullable=False),
    Column("roles", JSON, nullable=False),
    Column("sees_matches", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    _of_stream(nullable=True),
)

# A document's number is that of its latest arrival, so a revision renumbers it and no cache goes stale.
documents = Table(
    "documents",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    _of_stream(),
    Column("retired", Number, nullable=False),
    Column("id", Text, nullable=False),
    Column("arrived_at", Double, nullable=False),
    Column("published", Double),
    Column("dated", Double, nullable=False),
    Column("source", Text),
    Column("duplicate_of", Text),
    Column("url", Text),
    Column("metadata", Text),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("html", Text),
    Index("documents_by_id", "stream", "id", "retired", unique=True),
    Index("documents_by_dated", "stream", "dated"),
    _where_set("documents", "source", "stream", "dated"),
    _where_set("documents", "duplicate_of", "stream"),
    _where("documents", "retired <> 0", "retired"),
)

# The terms of a labelled document before its first correction, so that many small ones cannot replace it.
judged_terms = Table(
    "judged_terms", metadata, of_document(index=False), Column("terms", LargeBinary, nullable=False)
)

embeddings = Table(
    "embeddings",
    metadata,
    Column("document", Number, ForeignKey("documents.number", ondelete="CASCADE"), primary_key=True),
    # A hash of the model's name.
    Column("encoder", Integer, primary_key=True),
    Column("vector", LargeBinary, nullable=False),
)

# What `core.query.index_terms` gives. Each database has its own `search_index` over it, made by a migration.
search_terms = Table(
    "search_terms",
    metadata,
    Column("document", Number, ForeignKey("documents.number", ondelete="CASCADE"), primary_key=True),
    Column("terms", Text().with_variant(TSVECTOR(), "postgresql"), nullable=False),
)

# What was decided as each document, or revision, arrived. See `app.storage.matches` for the packing.
arrivals = Table(
    "arrivals",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("revised_to", Number),
    Column("signature", LargeBinary, nullable=False),
    Column("matches", LargeBinary, nullable=False),
    _where_set("arrivals", "revised_to"),
)

match_blocks = Table(
    "match_blocks",
    metadata,
    Column("block", Number, primary_key=True),
    Column("profile", Number, primary_key=True),
    Column("matches", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

profiles = Table(
    "profiles",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    _of_stream(),
    Column("user", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("revision", Number, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("changed_at", Double, nullable=False),
    Column("born_after", Number, nullable=False),
    Column("version", Number),
    Column("trained_labels", Integer),
    Column("implied_at", Integer, nullable=False),
    Column("expired_matches", Number, nullable=False),
    Column("suspended", Boolean, nullable=False),
    Column("settings", JSON, nullable=False),
    Index("profiles_by_name", "user", "id", unique=True),
    Index("profiles_by_revision", "stream", "revision"),
)

profile_members = Table(
    "profile_members",
    metadata,
    of_profile(primary_key=True),
    Column("user", Text, primary_key=True, index=True),
)

labels = Table(
    "labels",
    metadata,
    of_profile(primary_key=True),
    of_document(),
    Column("user", Text, primary_key=True),
    Column("relevant", Boolean, nullable=False),
    Column("weight", Double, nullable=False),
    Column("note", Text),
    Column("given_at", Double, nullable=False),
    # Null for a document that arrived before the profile was made.
    Column("delivered", Boolean),
    # 0 while the label counts, else which start over set it aside.
    Column("set_aside", Integer, nullable=False),
    Column("teaches", Boolean, nullable=False),
    Column("replaced", Text),
    Column("reason", Text),
    Column("settled", Text),
    Column("blind", Boolean, nullable=False, server_default=text("false")),
    sqlite_with_rowid=False,
)

# Held-back documents that were offered at random, on whose labels recall rests.
audits = Table("audits", metadata, of_profile(primary_key=True), of_document(), sqlite_with_rowid=False)

# Unjudged deliveries that a job has frozen as implicit labels; see `core.implicit_feedback`.
implied = Table(
    "implied",
    metadata,
    of_profile(primary_key=True),
    of_document(),
    Column("relevant", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

# Each profile's relevant and irrelevant vectors. A row older than its profile is fitted again.
models = Table(
    "models",
    metadata,
    of_profile(primary_key=True),
    Column("space", Number, primary_key=True),
    Column("revision", Number, nullable=False),
    Column("kind", Text, nullable=False),
    Column("arrays", LargeBinary, nullable=False),
)

versions = Table(
    "versions",
    metadata,
    of_profile(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("labels", Integer, nullable=False),
    Column("params", JSON, nullable=False),
    Column("measures", JSON, nullable=False),
    # Whether it may have read a document that has been deleted since.
    Column("holds_deleted", Boolean, nullable=False),
    Column("arrays", LargeBinary, nullable=False),
)

# The large arrays of a space and its context vectors, one a row. `space` is numbered like an arrival.
space_arrays = Table(
    "space_arrays",
    metadata,
    Column("space", Number, primary_key=True),
    Column("part", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("array", LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("number", Number, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    _of_stream(),
    of_profile(nullable=True),
    Column("promote", Text),
    Column("params", JSON, nullable=False),
    # The profile's revision, or the last arrival, when the job was asked for.
    Column("basis", Number, nullable=False),
    Column("state", Text, nullable=False, index=True),
    Column("progress", Double, nullable=False),
    Column("result", JSON),
    Column("error", Text),
    Column("created_at", Double, nullable=False),
    Column("started_at", Double),
    Column("finished_at", Double),
    # See `app.storage.job_claims`.
    Column("worker", Text, index=True),
    Column("beats", Number, nullable=False, server_default="0"),
    Column("crashes", Number, nullable=False, server_default="0"),
)


def of_remote() -> list[Column[Any]]:
    """See `app.storage.remotes`."""
    return [
        Column("id", Text, primary_key=True),
        Column("url", Text, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("due_at", Double, index=True),
        Column("leased_until", Double, nullable=False),
        # What the clock said when the due time or the lease was last set.
        Column("scheduled_at", Double, nullable=False, server_default="0", index=True),
        Column("paused", Boolean, nullable=False),
        Column("failures", Integer, nullable=False),
        Column("error", Text),
        Column("attempted_at", Double),
        Column("succeeded_at", Double),
    ]


sources = Table(
    "sources",
    metadata,
    *of_remote(),
    _of_stream(),
    Column("kind", Text, nullable=False),
    Column("name", Text),
    Column("every_minutes", Integer, nullable=False),
    Column("secret", Text),
    Column("documents", Number, nullable=False),
    Column("validators", JSON, nullable=False),
    # Marks from before there were fingerprints. The first whole poll empties it.
    Column("seen", LargeBinary, nullable=False),
    Column("fetch_pages", Boolean, nullable=False, server_default=text("false")),
    Column("guessed_scheme", Boolean, nullable=False, server_default=text("false")),
    Column("warning", Text),
    Column("title_hash", Text),
    Column("label_key", Text),
    Column("label_profile", Number),
    Column("fingerprints", LargeBinary),
    Index("sources_by_stream", "stream"),
)

# A webhook's outbox is its profiles' matches after `cursor`.
webhooks = Table(
    "webhooks",
    metadata,
    *of_remote(),
    _of_stream(nullable=True),
    Column("user", Text),
    of_profile(nullable=True),
    Column("secret", Text, nullable=False),
    Column("cursor", Text, nullable=False),
    Column("delivered", Number, nullable=False),
)

atom_feeds = Table(
    "atom_feeds",
    metadata,
    Column("id", Text, primary_key=True),
    of_profile(),
    Column("user", Text, nullable=False),
    Column("key", Text),
    Column("digest", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("votes", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("backlog", JSON, nullable=False, server_default="[]"),
)
