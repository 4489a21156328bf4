"""Imports, what each changed, and the records that papers came from."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import sqlalchemy as sa
from sqlalchemy import Connection

from app.domain.imports import Change, Import, LabelChange, Origin
from app.domain.streams import stream_of
from app.storage import streams, tables
from app.storage.import_tables import import_changes, import_labels, imports, origins
from app.storage.reviews import REVIEWED_STREAMS
from app.storage.statements import among, insert_many, upsert


def save(connection: Connection, saved: Import) -> None:
    upsert(connection, imports, [saved._asdict()])


def where(connection: Connection, **values: object) -> list[Import]:
    """Newest first."""
    query = sa.select(imports).filter_by(**values).order_by(imports.c.number.desc())
    return [Import(*row) for row in connection.execute(query)]


def delete(connection: Connection, numbers: Collection[int]) -> None:
    """Origins stay. They lose their text, but in a review, where a merge can be undone at any time."""
    others = sa.select(imports.c.number).where(
        among(imports.c.number, numbers), imports.c.stream.not_in(REVIEWED_STREAMS)
    )
    connection.execute(
        sa.update(origins).where(origins.c.batch.in_(others)).values(record=None, previous=None)
    )
    connection.execute(sa.delete(imports).where(among(imports.c.number, numbers)))


def expired(connection: Connection, made_before: float) -> list[Import]:
    """The old ones, and those whose documents have all been deleted."""
    has_documents = sa.exists().where(import_changes.c.batch == imports.c.number)
    query = sa.select(imports).where((imports.c.created_at < made_before) | ~has_documents)
    return [Import(*row) for row in connection.execute(query)]


def size_owned_by(connection: Connection, user: str) -> int:
    """The bytes that are kept by everyone's imports into a user's streams."""
    query = sa.select(sa.func.sum(imports.c.size)).join(tables.streams).where(tables.streams.c.owner == user)
    return int(connection.scalar(query) or 0)


def streams_of(connection: Connection, user: str) -> set[int]:
    """The streams in which anything is kept of a user's imports."""
    made = sa.select(imports.c.stream).filter_by(user=user)
    noted = sa.select(tables.documents.c.stream).join(origins).where(origins.c.user == user)
    return set(connection.scalars(sa.union(made, noted)))


def delete_of_user(connection: Connection, stream: int, user: str) -> None:
    connection.execute(sa.delete(imports).filter_by(stream=stream, user=user))
    for table in origins, import_labels:
        connection.execute(
            sa.delete(table).filter_by(user=user).where(streams.holds(stream, table.c.document))
        )


def add_changes(connection: Connection, changes: Sequence[Change]) -> None:
    insert_many(connection, import_changes, changes)


def replace_changes(connection: Connection, changes: Sequence[Change]) -> None:
    upsert(connection, import_changes, [change._asdict() for change in changes])


def changes(connection: Connection, batch: int, documents: Collection[int]) -> dict[int, Change]:
    query = (
        sa.select(import_changes).filter_by(batch=batch).where(among(import_changes.c.document, documents))
    )
    return {row.document: Change(*row) for row in connection.execute(query)} if documents else {}


def some_changes(connection: Connection, batch: int, limit: int) -> list[Change]:
    query = sa.select(import_changes).filter_by(batch=batch).order_by(import_changes.c.document)
    return [Change(*row) for row in connection.execute(query.limit(limit))]


def later_changes(connection: Connection, batch: int, documents: Collection[int]) -> dict[int, list[Change]]:
    """By document, what later imports did, oldest first."""
    query = sa.select(import_changes).where(
        import_changes.c.batch > batch, among(import_changes.c.document, documents)
    )
    found = defaultdict(list)
    for row in connection.execute(query.order_by(import_changes.c.batch)):
        found[row.document].append(Change(*row))
    return found


def forget_documents(connection: Connection, batch: int, documents: Collection[int]) -> None:
    """Delete what an import keeps of some documents."""
    for table in import_changes, origins:
        connection.execute(sa.delete(table).filter_by(batch=batch).where(among(table.c.document, documents)))


def follow(connection: Connection, old: int, new: int) -> None:
    """Move what is kept of a retired document to the one under which its text has come back."""
    for column in import_changes.c.batch, import_labels.c.batch, origins.c.digest:
        there = sa.select(column).filter_by(document=new).scalar_subquery().correlate(None)
        update = sa.update(column.table).filter_by(document=old).where(column.not_in(there))
        connection.execute(update.values(document=new))


def save_labels(connection: Connection, changed: Sequence[LabelChange]) -> None:
    upsert(connection, import_labels, [change._asdict() for change in changed])


def labels(connection: Connection, batch: int, documents: Collection[int]) -> list[LabelChange]:
    query = sa.select(import_labels).filter_by(batch=batch).where(among(import_labels.c.document, documents))
    return [LabelChange(*row) for row in connection.execute(query)]


def take_labels(connection: Connection, batch: int, limit: int) -> list[LabelChange]:
    """Delete and give those of an import's first labelled documents."""
    some = sa.select(import_labels.c.document).filter_by(batch=batch).limit(limit)
    query = sa.delete(import_labels).filter_by(batch=batch).where(import_labels.c.document.in_(some))
    return [LabelChange(*row) for row in connection.execute(query.returning(import_labels))]


def add_origins(connection: Connection, new: Sequence[Origin]) -> None:
    insert_many(connection, origins, new)


def origins_of(connection: Connection, documents: Collection[int]) -> dict[int, list[Origin]]:
    """By document, oldest first."""
    query = sa.select(origins).where(among(origins.c.document, documents)).order_by(origins.c.created_at)
    found = defaultdict(list)
    for row in connection.execute(query) if documents else ():
        found[row.document].append(Origin(*row))
    return found


def merged_documents(connection: Connection, batch: int, after: int, limit: int) -> list[int]:
    """The rising numbers of the papers into which an import merged a record."""
    query = sa.select(origins.c.document).filter_by(batch=batch).distinct().order_by(origins.c.document)
    query = query.where(origins.c.record.is_not(None), origins.c.document > after)
    return list(connection.scalars(query.limit(limit)))


def _of_live_papers(stream: int) -> sa.ColumnElement[bool]:
    is_live = sa.exists().where(
        tables.documents.c.number == origins.c.document, tables.documents.c.retired == 0
    )
    return streams.holds(stream, origins.c.document) & is_live


def records_by_file(connection: Connection, stream: int) -> Counter[tuple[str, str]]:
    """By user and file, how many records a stream's papers came from."""
    query = sa.select(origins.c.user, origins.c.file, sa.func.count()).where(_of_live_papers(stream))
    rows = connection.execute(query.group_by(origins.c.user, origins.c.file))
    return Counter({(user, file): count for user, file, count in rows})


def count_papers(connection: Connection, stream: int) -> int:
    """Those that came from any record."""
    return (
        connection.scalar(
            sa.select(sa.func.count(origins.c.document.distinct())).where(_of_live_papers(stream))
        )
        or 0
    )


def with_several_origins(connection: Connection, users: Collection[str], after: int, limit: int) -> list[int]:
    """The rising numbers of the papers that some users imported more than once."""
    query = sa.select(origins.c.document).where(
        _of_live_papers(stream_of(after)), among(origins.c.user, users)
    )
    query = query.where(origins.c.document > after).group_by(origins.c.document).having(sa.func.count() > 1)
    return list(connection.scalars(query.order_by(origins.c.document).limit(limit)))


def move_origins(connection: Connection, old: int, new: int, digest: int) -> None:
    """Have one record be of another paper, which it added."""
    update = sa.update(origins).filter_by(document=old, digest=digest)
    connection.execute(update.values(document=new, record=None, previous=None))
