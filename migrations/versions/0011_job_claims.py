"""Let workers claim jobs and the nightly task in this database, and keep the limit on a user's jobs there."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("jobs", sa.Column("worker", sa.Text))
    op.create_index("jobs_by_worker", "jobs", ["worker"])
    for name in "beats", "crashes":
        op.add_column("jobs", sa.Column(name, NUMBER, nullable=False, server_default="0"))
    op.add_column("installation", sa.Column("user_jobs", NUMBER, nullable=False, server_default="10"))
    op.add_column("installation", sa.Column("last_night", NUMBER, nullable=False, server_default="0"))
    # The night that began at the last 03:00 UTC counts as done.
    op.execute(f"UPDATE installation SET last_night = {int(time.time() - 3 * 3600) // 86400}")
    op.drop_table("workers")
