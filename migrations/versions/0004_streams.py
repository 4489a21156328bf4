"""Add streams and shared profiles, and encrypt the secrets. What is stored becomes the stream `default`."""

import time
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOVED = ("last_arrival", "documents", "revision", "profiles_deleted", "space", "space_arrival")
MOVED_OTHERS = ("per_day", "encoder_ready_at", "space_encoder")
SECRETS = {"sources": ("url", "secret"), "webhooks": ("url", "secret"), "atom_feeds": ("digest",)}
OWNER = '(SELECT "user" FROM profiles WHERE number = profile)'


def _is_sqlite() -> bool:
    return op.get_bind().dialect.name == "sqlite"


def _add(table: str, name: str, kind: sa.types.TypeEngine[Any], default: str | None = None) -> None:
    """With a default, the column may not be null."""
    op.add_column(table, sa.Column(name, kind, nullable=default is None, server_default=default))


def _partial_index(name: str, condition: str, *columns: str) -> None:
    clause = sa.text(condition)
    op.create_index(name, "documents", columns, sqlite_where=clause, postgresql_where=clause)


def _streams() -> None:
    op.create_table(
        "streams",
        sa.Column("number", NUMBER, primary_key=True),
        sa.Column("owner", sa.Text()),
        sa.Column("id", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("encoder", sa.Text()),
        sa.Column("retention_days", sa.Double()),
        *(
            sa.Column(name, NUMBER, nullable=False, server_default="0")
            for name in (*MOVED, "size", "last_space", "deletions", "purged")
        ),
        *(
            sa.Column(name, sa.Double(), nullable=False, server_default="0")
            for name in ("space_built_at", "per_day")
        ),
        sa.Column("encoder_ready_at", NUMBER),
        sa.Column("space_encoder", sa.Text()),
        sa.Column("purge_at", sa.Double()),
        sqlite_autoincrement=True,
    )
    op.create_index("streams_by_name", "streams", ["owner", "id"], unique=True)
    moved = ", ".join(MOVED + MOVED_OTHERS)
    fields = "id || coalesce(url, '') || coalesce(metadata, '') || title || text"
    size = f"length(CAST({fields} AS BLOB))" if _is_sqlite() else f"octet_length({fields})"
    now = time.time()
    op.execute(
        f"INSERT INTO streams (number, id, created_at, space_built_at, last_space, size, {moved})"
        f" SELECT 0, 'default', {now}, {now}, last_number,"
        f" (SELECT coalesce(sum({size} + 200), 0) FROM documents), {moved} FROM installation"
    )
    # Earlier releases left deleted documents in the context vectors.
    op.execute(f"UPDATE streams SET deletions = 1, purge_at = {now + 3600} WHERE documents < last_arrival")
    with op.batch_alter_table("installation") as table:
        for name in MOVED + MOVED_OTHERS:
            table.drop_column(name)
    if not _is_sqlite():
        op.execute("CREATE SEQUENCE numbers")
        op.execute("SELECT setval('numbers', last_number + 1) FROM installation")
    op.create_table(
        "stream_members",
        sa.Column("stream", NUMBER, primary_key=True),
        sa.Column("user", sa.Text(), primary_key=True),
        sa.Column("role", sa.Text(), nullable=False),
    )
    op.create_index("stream_members_by_user", "stream_members", ["user"])


def _documents() -> None:
    for name in "dated", "source", "duplicate_of":
        op.drop_index(f"documents_by_{name}", "documents")
    # SQLite's constraint has no name, so it is given the one that Postgres chose.
    with op.batch_alter_table(
        "documents",
        recreate="always" if _is_sqlite() else "never",
        naming_convention={"uq": "%(table_name)s_%(column_0_name)s_key"},
    ) as table:
        for name in "stream", "retired":
            # Ahead of the text, where SQLite reads them without following its overflow pages.
            place: dict[str, Any] = {"insert_before": "id"} if _is_sqlite() else {}
            table.add_column(sa.Column(name, NUMBER, nullable=False, server_default="0"), **place)
        table.drop_constraint("documents_id_key", type_="unique")
    op.create_index("documents_by_id", "documents", ["stream", "id", "retired"], unique=True)
    op.create_index("documents_by_dated", "documents", ["stream", "dated"])
    _partial_index("documents_by_source", "source IS NOT NULL", "source", "stream", "dated")
    _partial_index("documents_by_duplicate_of", "duplicate_of IS NOT NULL", "duplicate_of", "stream")
    _partial_index("documents_by_retired", "retired <> 0", "retired")
    op.create_table("judged_terms", _of_document(), sa.Column("terms", sa.LargeBinary(), nullable=False))


def _of_document() -> sa.Column[int]:
    reference = sa.ForeignKey("documents.number", ondelete="CASCADE", onupdate="CASCADE")
    return sa.Column("document", NUMBER, reference, primary_key=True)


def _of_profile() -> sa.Column[int]:
    return sa.Column(
        "profile", NUMBER, sa.ForeignKey("profiles.number", ondelete="CASCADE"), primary_key=True
    )


def _profiles() -> None:
    _add("profiles", "stream", NUMBER, "0")
    _add("profiles", "expired_matches", NUMBER, "0")
    _add("profiles", "suspended", sa.Boolean(), "0")
    _add("versions", "holds_deleted", sa.Boolean(), "0")
    op.drop_index("profiles_by_revision", "profiles")
    op.create_index("profiles_by_revision", "profiles", ["stream", "revision"])
    op.create_table("profile_members", _of_profile(), sa.Column("user", sa.Text(), primary_key=True))
    op.create_index("profile_members_by_user", "profile_members", ["user"])


def _labels() -> None:
    op.execute("CREATE TABLE old_labels AS SELECT * FROM labels")
    op.drop_table("labels")
    op.create_table(
        "labels",
        _of_profile(),
        _of_document(),
        sa.Column("user", sa.Text(), primary_key=True),
        sa.Column("relevant", sa.Boolean(), nullable=False),
        sa.Column("weight", sa.Double(), nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("given_at", sa.Double(), nullable=False),
        sa.Column("delivered", sa.Boolean()),
        sa.Column("set_aside", sa.Integer(), nullable=False),
        sa.Column("teaches", sa.Boolean(), nullable=False),
        sqlite_with_rowid=False,
    )
    op.execute(
        f"INSERT INTO labels SELECT profile, document, {OWNER}, relevant, 1, NULL, given_at, delivered,"
        " set_aside, set_aside = 0 FROM old_labels"
    )
    op.drop_table("old_labels")
    op.create_index("labels_by_document", "labels", ["document"])


def _connectors() -> None:
    _add("sources", "stream", NUMBER, "0")
    op.create_index("sources_by_stream", "sources", ["stream"])
    _add("atom_feeds", "user", sa.Text(), "")
    _add("atom_feeds", "key", sa.Text())
    op.execute(f'UPDATE atom_feeds SET "user" = {OWNER}')
    with op.batch_alter_table("webhooks") as table:
        table.add_column(sa.Column("stream", NUMBER))
        table.add_column(sa.Column("user", sa.Text()))
        table.alter_column("profile", nullable=True)
        table.alter_column("cursor", type_=sa.Text())
    op.execute(f'UPDATE webhooks SET stream = 0, "user" = {OWNER}')


def _encrypt() -> None:
    connection = op.get_bind()
    cipher = connection.get_execution_options()["cipher"]
    for table, columns in SECRETS.items():
        for column in columns:
            update = sa.text(f"UPDATE {table} SET {column} = :value WHERE id = :id")
            for id, value in connection.execute(
                sa.text(f"SELECT id, {column} FROM {table} WHERE {column} <> ''")
            ).all():
                connection.execute(update, {"id": id, "value": cipher.encrypt(value)})


def upgrade() -> None:
    _streams()
    _add("keys", "stream", NUMBER)
    _add("jobs", "stream", NUMBER, "0")
    _documents()
    _profiles()
    _labels()
    _connectors()
    _encrypt()
