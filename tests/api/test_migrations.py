from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app.storage.tables import metadata


def test_migrations_give_the_schema_that_the_code_expects(api):
    with api.database.read() as connection:
        # Each database has its own search index, which SQLAlchemy cannot describe.
        options = {"include_name": lambda name, *_: not (name or "").startswith("search_index")}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []
