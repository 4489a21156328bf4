"""Alembic migrations, applied whenever a process opens the database."""

from pathlib import Path

import sqlalchemy as sa

_HERE = Path(__file__).parent
REVISIONS = sorted(path.name.partition("_")[0] for path in _HERE.glob("versions/[0-9]*.py"))


class LaterReleaseError(Exception):
    """The database is at a revision that this release does not know."""


def upgrade(connection: sa.Connection) -> None:
    """Migrate within the connection's transaction, which Alembic leaves open once a query has begun it."""
    versions = sa.table("alembic_version", sa.column("version_num"))
    found = (
        connection.scalar(sa.select(versions)) if sa.inspect(connection).has_table(versions.name) else None
    )
    if found and found not in REVISIONS:
        raise LaterReleaseError(f"revision {found}")
    if found != REVISIONS[-1]:
        # Most starts have nothing to migrate, and are spared Alembic's memory.
        from alembic import command, config

        setup = config.Config(attributes={"connection": connection})
        setup.set_main_option("script_location", str(_HERE).replace("%", "%%"))
        command.upgrade(setup, "head")
