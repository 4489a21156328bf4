"""Name the clauses that decide whether a document matches a query."""

from collections.abc import Mapping

from core.query.percolator import Percolator
from core.query.tree import And, Clause, Not, Or, Query, clauses
from core.query.values import Subject


def _decide(query: Query, truth: Mapping[Clause, bool]) -> tuple[bool, Query]:
    if isinstance(query, Not):
        matches, part = _decide(query.operand, truth)
        return not matches, Not(part)
    if not isinstance(query, And | Or):
        return truth[query], query
    decided = [_decide(operand, truth) for operand in query.operands]
    # One true operand decides an OR, and one false operand an AND.
    decisive = isinstance(query, Or)
    whole = not decisive, type(query)(tuple(part for _, part in decided))
    return next((each for each in decided if each[0] == decisive), whole)


def deciding_part(query: Query, subject: Subject) -> tuple[bool, Query]:
    """Whether a document matches, and a part of the query that is enough to settle that."""
    distinct = list({clause for clause, _ in clauses(query)})
    return _decide(
        query, dict(zip(distinct, Percolator.of(distinct).match([subject])[0].tolist(), strict=True))
    )
