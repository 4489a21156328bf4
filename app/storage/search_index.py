"""The search index: FTS5 on SQLite and GIN on Postgres, both over the table `search_terms`.

On SQLite, triggers keep FTS5 in step with that table. A query reaches either database as one bound text.
"""

from collections.abc import Collection, Mapping

import sqlalchemy as sa
from sqlalchemy import Connection
from sqlalchemy.dialects.postgresql import TSQUERY

from app.storage.database import Database
from app.storage.statements import among, insert_many, sorted_numbers
from app.storage.tables import search_terms
from core.arrays import Ints
from core.query.index_terms import Requirement, Term

_MERGED_PAGES = 500
_MAX_STRUCTURE_BYTES = 3000
"""In SQLite 3.40, full merges add levels of two bytes to FTS5's structure record, and 2,000 corrupt it."""
_STRUCTURE_BYTES = sa.text("SELECT length(block) FROM search_index_data WHERE id = 10")
_fts5 = sa.table("search_index", sa.column("rowid"), sa.column("search_index"), sa.column("rank"))
# A term holds no quotation mark and no backslash.
_SYNTAX = {
    "sqlite": {"term": '"{}"', "prefix": '"{}"*', "AND": " AND ", "OR": " OR "},
    "postgresql": {"term": "'{}'", "prefix": "'{}':*", "AND": " & ", "OR": " | "},
}


def _text(required: Requirement, syntax: Mapping[str, str]) -> str:
    if isinstance(required, Term):
        return syntax["prefix" if required.is_prefix else "term"].format(required.text)
    return f"({syntax[required.operator].join(_text(operand, syntax) for operand in required.operands)})"


def add(connection: Connection, terms: Mapping[int, str]) -> None:
    insert_many(connection, search_terms, sorted(terms.items()))


def delete(connection: Connection, numbers: Collection[int]) -> None:
    connection.execute(sa.delete(search_terms).where(among(search_terms.c.document, numbers)))


def candidates(connection: Connection, required: Requirement, first: int, last: int) -> Ints:
    """The rising numbers of the indexed documents that meet a requirement, in a run of one stream."""
    text = _text(required, _SYNTAX[connection.dialect.name])
    if connection.dialect.name == "sqlite":
        number, matches = _fts5.c.rowid, _fts5.c.search_index.match(text)
    else:
        number, matches = search_terms.c.document, search_terms.c.terms.bool_op("@@")(sa.cast(text, TSQUERY))
    # With parameters, Postgres's generic plan takes the run for a short one and does without the index.
    run = number.between(sa.literal(first, literal_execute=True), sa.literal(last, literal_execute=True))
    return sorted_numbers(connection, sa.select(number).where(matches, run))


def purge(database: Database) -> None:
    """FTS5 keeps a deleted document's terms until its segments are merged. That takes short transactions."""
    pages, changes = -_MERGED_PAGES, sa.select(sa.func.total_changes())
    while database.is_sqlite:
        with database.write() as connection:
            if connection.scalar(_STRUCTURE_BYTES) > _MAX_STRUCTURE_BYTES:
                connection.execute(sa.insert(_fts5).values(search_index="rebuild"))
            before = connection.execute(changes).scalar_one()
            # A negative count begins a merge of all segments, and a positive one continues it.
            connection.execute(sa.insert(_fts5).values(search_index="merge", rank=pages))
            if connection.execute(changes).scalar_one() - before < 2:
                return
        pages = _MERGED_PAGES
