"""Statements on busy paths, compiled once and run by the driver itself.

SQLAlchemy spends several times longer on its way to a small statement than the database does on it.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Dialect, Insert, Select, Update
from sqlalchemy.sql.compiler import SQLCompiler

Row = Any
Statement = Select[*tuple[Any, ...]] | Insert | Update


def cursor(connection: Connection) -> Any:
    """The driver's own. `Database` understands its errors as well as SQLAlchemy's."""
    return connection.connection.cursor()


class _Compiled:
    def __init__(self, statement: Statement, dialect: Dialect, names: list[str]) -> None:
        compiled: SQLCompiler = statement.compile(dialect=dialect, column_keys=names)
        self.sql, self._order, self._constants = compiled.string, compiled.positiontup, compiled.params
        types = {name: compiled.binds[name].type.dialect_impl(dialect) for name in self._constants}
        self._encoders = [
            (name, how) for name, kind in types.items() if (how := kind.bind_processor(dialect))
        ]
        self._decoders: list[tuple[int, Callable[[Any], Any]]] = []
        # Postgres's driver gives booleans and JSON as such.
        if dialect.name == "sqlite" and isinstance(statement, Select):
            found = (
                c.type.dialect_impl(dialect).result_processor(dialect, None)
                for c in statement.selected_columns
            )
            self._decoders = [(place, how) for place, how in enumerate(found) if how]

    def encoded(self, parameters: dict[str, Any]) -> dict[str, Any] | list[Any]:
        values = self._constants | parameters
        for name, encode in self._encoders:
            values[name] = encode(values[name])
        return values if self._order is None else [values[name] for name in self._order]

    def decoded(self, rows: list[Row]) -> list[Row]:
        if not self._decoders:
            return rows
        changed = [list(row) for row in rows]
        for place, decode in self._decoders:
            for row in changed:
                row[place] = decode(row[place])
        return list(map(tuple, changed))


class Prepared:
    """A statement whose parameters are named. An insert or update sets the columns that they name."""

    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        self._forms: dict[tuple[str, ...], _Compiled] = {}

    def _form(self, dialect: Dialect, names: Iterable[str]) -> _Compiled:
        if (key := (dialect.name, *names)) not in self._forms:
            self._forms[key] = _Compiled(self._statement, dialect, list(names))
        return self._forms[key]

    def __call__(self, connection: Connection, /, **parameters: Any) -> list[Row]:
        form = self._form(connection.dialect, parameters)
        result = cursor(connection).execute(form.sql, form.encoded(parameters))
        return form.decoded(result.fetchall()) if result.description else []

    def each(self, connection: Connection, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            form = self._form(connection.dialect, rows[0])
            cursor(connection).executemany(form.sql, map(form.encoded, rows))
