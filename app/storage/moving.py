"""Copy an installation from SQLite into an empty Postgres database, whole or not at all."""

from typing import Any

import psycopg
import sqlalchemy as sa
from sqlalchemy import Connection, Table

from app.domain.errors import Conflict
from app.storage.database import Database
from app.storage.installation import SEQUENCE
from app.storage.tables import installation, metadata, streams


def _count(connection: Connection, table: Table) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()


def _copy(reader: Connection, writer: Connection, table: Table) -> int:
    """Rows go as SQLite holds them, since COPY reads its JSON text and its 0 and 1 as they are."""
    quote = writer.dialect.identifier_preparer.quote_identifier
    name, columns = quote(table.name), ", ".join(quote(column.name) for column in table.columns)
    driver: Any = writer.connection.driver_connection
    try:
        with driver.cursor() as cursor, cursor.copy(f"COPY {name} ({columns}) FROM STDIN") as copy:
            for row in reader.exec_driver_sql(f"SELECT {columns} FROM {name}"):
                copy.write_row(row)
    except psycopg.Error as error:
        raise Conflict(
            f"Postgres did not take {table.name}: {error.diag.message_primary or error}"
        ) from error
    if (numbered := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(name, numbered.name)
        writer.execute(sa.select(sa.func.setval(sequence, sa.func.greatest(sa.func.max(numbered), 1))))
    if (count := _count(writer, table)) != _count(reader, table):
        raise Conflict(f"The table {table.name} changed while it was copied. Stop what writes to it.")
    writer.exec_driver_sql(f"ANALYZE {name}")
    return count


def move(source: Database, target: Database) -> dict[str, int]:
    """Give the number of rows in each table."""
    with source.read() as reader, target.write() as writer:
        for table in metadata.sorted_tables:
            # A new database has the installation's row and the default stream's.
            if _count(writer, table) > (table in (installation, streams)):
                raise Conflict(
                    f"That database holds {table.name} already. Name an empty one that no service has used."
                )
        for table in installation, streams:
            writer.execute(sa.delete(table))
        counts = {table.name: _copy(reader, writer, table) for table in metadata.sorted_tables}
        writer.execute(sa.select(sa.func.setval(SEQUENCE, installation.c.last_number + 1)))
        return counts
