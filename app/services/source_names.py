"""The sources that a stream knows, for rules to name."""

from difflib import get_close_matches

from sqlalchemy import Connection

from app.domain.profiles import Profile
from app.domain.search import SourceName
from app.storage import documents
from app.storage.database import Database
from core.query.parsing import parse
from core.query.tree import Value, clauses
from core.query.values import SOURCE, fold_value

MAX_NAMES = 10_000
_MAX_WARNED = 5


def every(database: Database, stream: int) -> list[SourceName]:
    with database.read() as connection:
        counts = documents.source_counts(connection, stream, MAX_NAMES)
    return [SourceName(name=name, documents=count) for name, count in counts.items()]


def _named(profile: Profile) -> list[str]:
    rules = profile.rules
    in_queries = (
        clause.value
        for text in filter(None, (rules.query, rules.always))
        for clause, _ in clauses(parse(text))
        if isinstance(clause, Value) and clause.field == SOURCE and not clause.is_prefix
    )
    return [*rules.allow_sources, *rules.block_sources, *in_queries]


def warning(connection: Connection, profile: Profile) -> str | None:
    """Which sources in a profile's rules no document of its stream has."""
    # Most names are exact, which spares reading all sources.
    doubtful = [
        name for name in _named(profile) if not documents.has_source(connection, profile.stream, name)
    ]
    if not doubtful:
        return None
    known = {
        fold_value(name): name for name in documents.source_counts(connection, profile.stream, MAX_NAMES)
    }
    if not (unknown := [name for name in dict.fromkeys(doubtful) if fold_value(name) not in known]):
        return None
    listed = ", ".join(map(repr, unknown[:_MAX_WARNED])) + " and others" * (len(unknown) > _MAX_WARNED)
    close = get_close_matches(fold_value(unknown[0]), known, 1)
    return f"No document in this stream has the source {listed} yet." + "".join(
        f" Did you mean {known[name]!r}?" for name in close
    )
