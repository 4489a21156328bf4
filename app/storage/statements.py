"""Ways to build statements that several tables need."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import batched, chain
from typing import Any

import numpy as np
import orjson
import sqlalchemy as sa
from sqlalchemy import BinaryExpression, ColumnElement, Connection, Dialect, Table, TypeDecorator
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql import operators
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.types import NullType

from app.storage.prepared import Prepared, cursor
from core.arrays import Ints

_ROWS_PER_INSERT = 50
"""SQLite's driver lets go of the interpreter lock for each statement, and must then wait for it again."""


class _Values(TypeDecorator[Collection[Any]]):
    """Many values as one parameter: an array for Postgres, and JSON for SQLite."""

    impl, cache_ok = NullType, True

    def process_bind_param(self, value: Collection[Any] | None, dialect: Dialect) -> object:
        values = list(value or ())
        return orjson.dumps(values).decode() if dialect.name == "sqlite" else values


class _Among(BinaryExpression[bool]):
    inherit_cache = True


@compiles(_Among)
def _compile_among(among: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = compiler.process(among.left, **options), compiler.process(among.right, **options)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    return f"{column} = ANY (CAST({values} AS {among.left.type.compile(compiler.dialect)}[]))"


def among(column: ColumnElement[Any], values: Collection[Any] | str) -> ColumnElement[bool]:
    """`IN`, for any number of values. A string names the parameter that will hold them."""
    if isinstance(values, str):
        return _Among(column, sa.bindparam(values, type_=_Values), operators.eq, sa.Boolean())
    return _Among(column, sa.bindparam(None, [*values], _Values), operators.eq, sa.Boolean())


def sorted_numbers(connection: Connection, query: sa.Select[Any]) -> Ints:
    """A query's one column, sorted. It comes as one string: a row for each of 50,000 would take longer."""
    (column,) = query.subquery().c
    listed = connection.scalar(sa.select(sa.func.aggregate_strings(sa.cast(column, sa.Text), " ")))
    return np.sort(np.fromstring(listed or "", np.int64, sep=" "))


@cache
def _upsert(dialect: str, table: Table, columns: tuple[str, ...]) -> Prepared:
    insert = sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)
    changes = {name: insert.excluded[name] for name in columns if name not in table.primary_key.columns}
    return Prepared(insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes))


def upsert(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    """Insert rows, or replace those that have the same primary key."""
    if rows:
        _upsert(connection.dialect.name, table, tuple(rows[0])).each(connection, rows)


def insert_many(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """Insert tuples in the order of the table's columns. Their values go to the driver as they are."""
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        whole = len(rows) - len(rows) % _ROWS_PER_INSERT
        for size, some in (_ROWS_PER_INSERT, rows[:whole]), (1, rows[whole:]):
            if some:
                values = batched(chain.from_iterable(some), size * len(table.columns))
                cursor(connection).executemany(_sqlite_insert(table, size), values)
    else:
        with cursor(connection).copy(f"COPY {_heading(table)} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


@cache
def _sqlite_insert(table: Table, rows: int) -> str:
    marks = ", ".join("?" * len(table.columns))
    return f"INSERT INTO {_heading(table)} VALUES " + ", ".join([f"({marks})"] * rows)


@cache
def _heading(table: Table) -> str:
    columns = ", ".join(f'"{column.name}"' for column in table.columns)
    return f"{table.name} ({columns})"
