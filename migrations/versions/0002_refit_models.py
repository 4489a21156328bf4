"""Drop the stored fits, which weighed terms another way. Each is made again from its profile's labels."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.execute("DELETE FROM models")
