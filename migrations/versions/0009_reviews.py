"""Add what a literature review keeps: reasons, settlements, papers put off, and the order of screening."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("labels", sa.Column("reason", sa.Text))
    op.add_column("labels", sa.Column("settled", sa.Text))
    op.add_column("labels", sa.Column("blind", sa.Boolean, nullable=False, server_default=sa.text("false")))
    op.add_column("origins", sa.Column("previous", sa.Text))
    own_columns = {
        "maybes": [sa.Column("user", sa.Text, primary_key=True), sa.Column("note", sa.Text)],
        "offers": [
            sa.Column("offered_at", sa.Double, nullable=False),
            sa.Column("place", sa.Integer, nullable=False),
        ],
    }
    for table, columns in own_columns.items():
        of_document = sa.ForeignKey("documents.number", ondelete="CASCADE", onupdate="CASCADE")
        op.create_table(
            table,
            sa.Column(
                "profile", NUMBER, sa.ForeignKey("profiles.number", ondelete="CASCADE"), primary_key=True
            ),
            sa.Column("document", NUMBER, of_document, primary_key=True),
            *columns,
            sqlite_with_rowid=False,
        )
        op.create_index(f"{table}_by_document", table, ["document"])
