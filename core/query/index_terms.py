"""What the search index holds of a document, and what a query requires of that.

The index has no positions and no case. It gives candidates, and a `Percolator` decides among them, so a query
means the same in a search as in a rule, on any database.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import xxhash

from core.query.tree import And, Not, Or, Phrase, Query, Value, Words
from core.query.values import PUBLISHED, Subject, values_of
from core.text.tokens import UNSPACED, tokenize

MAX_TERM_LENGTH = 32
MAX_BYTES = 500_000
"""Postgres holds at most 1 MB of terms for one document."""
MAX_DEPTH = 8
"""SQLite's parser of queries has a small stack. What lies deeper is left to the percolator."""
OVERSIZED = "="
"""The one term of a document that has too many. It is a candidate for every query."""


class Term(NamedTuple):
    text: str
    is_prefix: bool = False


class Operation(NamedTuple):
    operator: Literal["AND", "OR"]
    operands: list[Term | Operation]


Requirement = Term | Operation


def _value_term(field: str, value: str | None = None) -> str:
    """Without a value, the term of any document that has the field."""
    return "=" + xxhash.xxh32_hexdigest(repr((field, value)).encode(errors="backslashreplace"))


def index_terms(subjects: Sequence[Subject]) -> Iterator[str]:
    """Each document's distinct terms, with spaces between. Unspaced scripts give pairs of characters too.

    >>> sorted(next(index_terms([Subject("Oil, oil", "央行")])).split())
    ['oil', '央', '央行', '行']
    """
    tokens = tokenize([text for subject in subjects for text in subject[:2]])
    is_unspaced, lengths = tokens.flags & UNSPACED > 0, np.diff(tokens.starts) - 1
    for subject, (first, end) in zip(subjects, pairwise(tokens.bounds[::2].tolist()), strict=True):
        words, unspaced = tokens.words(first, end), is_unspaced[first:end]
        terms = set(words)
        terms.update(
            words[at] + words[at + 1] for at in np.flatnonzero(unspaced[:-1] & unspaced[1:]).tolist()
        )
        if lengths[first:end].max(initial=0) > MAX_TERM_LENGTH // 2:
            terms = {term[:MAX_TERM_LENGTH] for term in terms}
        for field, value in values_of(subject):
            terms.update((_value_term(field), _value_term(field, value)))
        joined = " ".join(terms)
        yield joined if len(joined.encode()) <= MAX_BYTES else OVERSIZED


def _phrase_terms(phrase: Phrase) -> Iterator[Term]:
    for word, following in zip(phrase, [*phrase[1:], None], strict=True):
        pair = following.text if following and word.flags & following.flags & UNSPACED else ""
        yield Term((word.text + pair)[:MAX_TERM_LENGTH], word.is_prefix)


def _required(query: Query, depth: int) -> Requirement | None:
    if isinstance(query, Not) or depth > MAX_DEPTH:
        return None
    if isinstance(query, Words):
        terms = dict.fromkeys(term for phrase in query.phrases for term in _phrase_terms(phrase))
        return Operation("AND", list(terms))
    if isinstance(query, And | Or):
        found = [each for operand in query.operands if (each := _required(operand, depth + 1))]
        if not found or (isinstance(query, Or) and len(found) < len(query.operands)):
            return None
        return Operation("AND" if isinstance(query, And) else "OR", found)
    if isinstance(query, Value) and not query.is_prefix:
        return Term(_value_term(query.field, query.value))
    return None if query.field == PUBLISHED else Term(_value_term(query.field))


def requirement(query: Query) -> Requirement | None:
    """What the terms of every matching document meet. None if any document may match."""
    required = _required(query, 0)
    return required and Operation("OR", [required, Term(OVERSIZED)])
