from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from app.storage.tables import metadata


def test_migrations_give_the_schema_that_the_code_expects(api):
    with api.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
