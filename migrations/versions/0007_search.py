"""Add the search index. It is filled in the background, and until then a search reads the documents."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import TSVECTOR

revision = "0007"
down_revision = "0006"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
FTS5 = (
    """CREATE VIRTUAL TABLE search_index USING fts5(
        terms, content=search_terms, content_rowid=document, detail=none, columnsize=0,
        tokenize="ascii tokenchars '+#&='"
    )""",
    """CREATE TRIGGER search_terms_inserted AFTER INSERT ON search_terms BEGIN
        INSERT INTO search_index (rowid, terms) VALUES (new.document, new.terms);
    END""",
    """CREATE TRIGGER search_terms_deleted AFTER DELETE ON search_terms BEGIN
        INSERT INTO search_index (search_index, rowid, terms) VALUES ('delete', old.document, old.terms);
    END""",
)


def upgrade() -> None:
    op.add_column("streams", sa.Column("search_arrival", NUMBER, nullable=False, server_default="0"))
    op.create_table(
        "search_terms",
        sa.Column(
            "document", NUMBER, sa.ForeignKey("documents.number", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("terms", sa.Text().with_variant(TSVECTOR(), "postgresql"), nullable=False),
    )
    if op.get_bind().dialect.name == "sqlite":
        for statement in FTS5:
            op.execute(statement)
    else:
        op.create_index("search_index", "search_terms", ["terms"], postgresql_using="gin")
