"""Groups of near copies. Each goes by the id of its first document, which the others name."""

from collections.abc import Collection

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.documents import Document
from app.storage.documents import OF_ARRIVALS
from app.storage.matches import OF_DOCUMENTS
from app.storage.prepared import Prepared
from app.storage.statements import among
from app.storage.tables import arrivals, documents
from core import copies

_BLANK = copies.BLANK.tobytes()
_GROUP = sa.func.coalesce(documents.c.duplicate_of, documents.c.id)
_GROUPS = Prepared(sa.select(arrivals.c.number, _GROUP).where(OF_ARRIVALS, arrivals.c.signature != _BLANK))
_GROUPS_OF_DOCUMENTS = Prepared(
    sa.select(documents.c.number, _GROUP).where(among(documents.c.number, "numbers"))
)
_IN_STREAM = documents.c.stream == sa.bindparam("in_stream")
_ORIGINALS = Prepared(
    sa.select(documents.c.number, documents.c.id).where(
        _IN_STREAM, among(documents.c.id, "ids"), documents.c.retired == 0, documents.c.duplicate_of.is_(None)
    )
)
_ARE_COPIES = _IN_STREAM & among(documents.c.duplicate_of, "ids")
# The index alone answers this, however many copies there are.
_COPIES = Prepared(sa.select(documents.c.number, documents.c.duplicate_of).where(_ARE_COPIES))
_FIRST_COPIES = sa.select(documents.c.duplicate_of, documents.c.id).where(
    documents.c.number.in_(
        sa.select(sa.func.min(documents.c.number)).where(_ARE_COPIES).group_by(documents.c.duplicate_of)
    )
)
_HAND_OVER = Prepared(
    sa.update(documents)
    .where(_IN_STREAM, documents.c.duplicate_of == sa.bindparam("old"))
    .values(duplicate_of=sa.func.nullif(sa.bindparam("successor", type_=sa.Text), documents.c.id))
)


def of_arrivals(connection: Connection, numbers: Collection[int]) -> dict[int, str]:
    """The group of each arrival whose document is still stored, and has not been rewritten since."""
    return dict(_GROUPS(connection, numbers=numbers)) if numbers else {}


def of_documents(connection: Connection, numbers: Collection[int]) -> dict[int, str]:
    """The group of each document that is still stored, in order of arrival."""
    return dict(sorted(_GROUPS_OF_DOCUMENTS(connection, numbers=numbers)))


def members(connection: Connection, stream: int, groups: Collection[str]) -> dict[int, str]:
    """By number, the group of each document in those of some groups that have near copies."""
    found = dict(_COPIES(connection, in_stream=stream, ids=groups))
    return found | dict(_ORIGINALS(connection, in_stream=stream, ids=set(found.values())))


def leave(connection: Connection, stream: int, leaving: Collection[Document]) -> dict[str, str | None]:
    """Take documents out of their groups. For each one's id, give the copy that now comes first instead."""
    numbers, ids = [document.number for document in leaving], [document.id for document in leaving]
    connection.execute(sa.update(arrivals).where(OF_DOCUMENTS).values(signature=_BLANK), {"numbers": numbers})
    connection.execute(
        sa.update(documents).where(among(documents.c.number, numbers)).values(duplicate_of=None)
    )
    successors = dict(connection.execute(_FIRST_COPIES, {"in_stream": stream, "ids": ids}).all())
    _HAND_OVER.each(
        connection,
        [{"in_stream": stream, "old": old, "successor": successor} for old, successor in successors.items()],
    )
    return {id: successors.get(id) for id in ids}
