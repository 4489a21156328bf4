"""A parsed query."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

TITLE, TEXT = 1, 2
"""The bits of `Words.fields`."""


class Word(NamedTuple):
    """One token of a query; see `core.text.tokens`."""

    text: str
    hash: int
    flags: int
    is_prefix: bool = False


Phrase = tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Words:
    """One phrase, or several in any order with at most `slop` other tokens among them."""

    written: str
    phrases: tuple[Phrase, ...]
    fields: int = TITLE | TEXT
    slop: int = 0


@dataclass(frozen=True, slots=True)
class Value:
    """The whole of a field's folded value, or its start."""

    written: str
    field: str
    value: str
    is_prefix: bool = False


@dataclass(frozen=True, slots=True)
class Range:
    """A field's number or date, from `low` up to but not including `high`."""

    written: str
    field: str
    is_date: bool
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Not:
    operand: Query


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple[Query, ...]


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple[Query, ...]


Clause = Words | Value | Range
Query = Clause | Not | And | Or
EVERYTHING, NOTHING = And(()), Or(())


def clauses(query: Query, *, negated: bool = False) -> Iterator[tuple[Clause, bool]]:
    """Each clause, and whether it counts against a document."""
    if isinstance(query, Not):
        yield from clauses(query.operand, negated=not negated)
    elif isinstance(query, And | Or):
        for operand in query.operands:
            yield from clauses(operand, negated=negated)
    else:
        yield query, negated


def written(query: Query, *, nested: bool = False) -> str:
    """A query as text, with each clause as it was typed."""
    if isinstance(query, Not):
        return f"NOT {written(query.operand, nested=True)}"
    if isinstance(query, And | Or):
        joint = " AND " if isinstance(query, And) else " OR "
        text = joint.join(written(operand, nested=True) for operand in query.operands)
        return f"({text})" if nested and text else text or "*"
    return query.written
