"""Add articles' HTML, what each person has read and saved, notifications, and the backlog of an Atom feed."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _required(kind: sa.types.TypeEngine[object] | type, *names: str) -> list[sa.Column[object]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    op.add_column("documents", sa.Column("html", sa.Text))
    op.add_column("labels", sa.Column("replaced", sa.Text))
    op.add_column("atom_feeds", sa.Column("backlog", sa.JSON, nullable=False, server_default="[]"))
    of_document = sa.ForeignKey("documents.number", ondelete="CASCADE", onupdate="CASCADE")
    op.create_table(
        "marks",
        sa.Column("user", sa.Text, primary_key=True),
        sa.Column("document", NUMBER, of_document, primary_key=True),
        sa.Column("read_at", sa.Double),
        sa.Column("saved_at", sa.Double),
        sa.Column("profile", NUMBER, sa.ForeignKey("profiles.number", ondelete="SET NULL")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "readers",
        sa.Column("profile", NUMBER, sa.ForeignKey("profiles.number", ondelete="CASCADE"), primary_key=True),
        sa.Column("user", sa.Text, primary_key=True),
        sa.Column("visited", NUMBER, nullable=False),
        sa.Column("opening_teaches", sa.Boolean, nullable=False),
    )
    op.create_table(
        "notifications",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("profile", NUMBER, sa.ForeignKey("profiles.number", ondelete="CASCADE"), nullable=False),
        *_required(sa.Text, "url", "user", "secret", "cursor", "base_url"),
        *_required(sa.Double, "created_at", "leased_until"),
        *_required(sa.Boolean, "paused", "greeted", "confirmed"),
        *_required(sa.Integer, "failures", "left_out"),
        *_required(sa.JSON, "timing", "outbox"),
        *(sa.Column(name, NUMBER, nullable=False) for name in ("stream", "delivered")),
        *(sa.Column(name, sa.Double) for name in ("due_at", "attempted_at", "succeeded_at", "digest_at")),
        sa.Column("error", sa.Text),
    )
    for table, column in [
        ("marks", "document"),
        ("marks", "profile"),
        ("notifications", "due_at"),
        ("notifications", "profile"),
    ]:
        op.create_index(f"{table}_by_{column}", table, [column])
