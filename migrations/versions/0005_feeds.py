"""Give sources their entries' fingerprints, the fetching of pages, and a profile for Miniflux's saves."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in "fetch_pages", "guessed_scheme":
        op.add_column(
            "sources", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.text("false"))
        )
    for name in "warning", "title_hash", "label_key":
        op.add_column("sources", sa.Column(name, sa.Text()))
    op.add_column("sources", sa.Column("label_profile", sa.BigInteger().with_variant(sa.Integer(), "sqlite")))
    op.add_column("sources", sa.Column("fingerprints", sa.LargeBinary()))
    # The next poll fetches each feed whole, and turns its marks into fingerprints.
    op.execute("UPDATE sources SET validators = '{}'")
