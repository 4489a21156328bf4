"""Record when each source, webhook and notification was scheduled."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for table in "sources", "webhooks", "notifications":
        op.add_column(table, sa.Column("scheduled_at", sa.Double, nullable=False, server_default="0"))
        op.create_index(f"{table}_by_scheduled_at", table, ["scheduled_at"])
