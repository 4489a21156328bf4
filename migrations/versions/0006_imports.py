"""Add the tables of imports. Stored papers get their keys at a stream's next import of papers."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _part_of(name: str, table: str, *, primary_key: bool = True) -> sa.Column[int]:
    renumbered = "CASCADE" if table == "documents" else None
    reference = sa.ForeignKey(f"{table}.number", ondelete="CASCADE", onupdate=renumbered)
    return sa.Column(name, NUMBER, reference, primary_key=primary_key, nullable=False)


def upgrade() -> None:
    op.create_table(
        "imports",
        sa.Column("number", NUMBER, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        _part_of("stream", "streams", primary_key=False),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("files", sa.JSON, nullable=False),
        sa.Column("counts", sa.JSON, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "import_changes",
        _part_of("batch", "imports"),
        _part_of("document", "documents"),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("digest", sa.BigInteger, nullable=False),
        sa.Column("previous", sa.Text),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "import_labels",
        _part_of("batch", "imports"),
        _part_of("document", "documents"),
        _part_of("profile", "profiles"),
        sa.Column("user", sa.Text, primary_key=True),
        sa.Column("given_at", sa.Double, nullable=False),
        sa.Column("previous", sa.Text),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "origins",
        _part_of("document", "documents"),
        sa.Column("user", sa.Text, primary_key=True),
        sa.Column("file", sa.Text, primary_key=True),
        sa.Column("digest", sa.BigInteger, primary_key=True),
        sa.Column("batch", NUMBER, sa.ForeignKey("imports.number", ondelete="SET NULL")),
        sa.Column("place", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("record", sa.Text),
    )
    op.create_table(
        "match_keys",
        _part_of("document", "documents"),
        sa.Column("key", sa.BigInteger, primary_key=True),
        sa.Column("file", sa.BigInteger),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "match_key_cursors", _part_of("stream", "streams"), sa.Column("arrival", NUMBER, nullable=False)
    )
    for table, *columns in (
        ("imports", "stream", "user"),
        ("import_changes", "document"),
        ("import_labels", "document"),
        ("origins", "batch"),
        ("match_keys", "key"),
    ):
        op.create_index(f"{table}_by_{columns[0]}", table, columns)
