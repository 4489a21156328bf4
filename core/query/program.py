"""Compile a query into the flat tables that a `Percolator` runs.

Every node counts its true operands, and is true from some count on. So a document costs only the paths
from the clauses that it holds to the root, however large the query is.
"""

from typing import NamedTuple

import numpy as np
import xxhash

from core.query.matching import pair_key
from core.query.tree import And, Not, Or, Phrase, Query, Range, Value, Words
from core.text.tokens import SEED

NODE = np.dtype([("parent", "i4"), ("needs", "i4"), ("sign", "i4"), ("phrases", "i4"), ("window", "i4")])
"""`needs` is how far its count must rise from that of an empty document, and `sign` is -1 under a NOT.

A clause of near words is followed by one node for each of its `phrases`, which notes where that occurs.
"""
TRIGGER = np.dtype(
    [
        ("key", "u8"),
        ("low", "f8"),
        ("high", "f8"),
        ("node", "i4"),
        ("phrase", "i4"),
        ("fields", "i4"),
        ("first_word", "i4"),
        ("words", "i4"),
    ],
    align=True,
)
"""What to check when a document has `key`: a phrase's words, or that a value lies in a range."""
WORD = np.dtype([("hash", "u8"), ("flags", "i4"), ("prefix_length", "i4")])

WHOLE, AS_NUMBER, AS_DATE = -1, -2, -3
"""The ways to read a field's value. Any other is the length of a prefix."""


def value_key(field: str, reading: int, value: str = "") -> int:
    return xxhash.xxh3_64_intdigest(f"{reading} {field}\0{value}".encode(errors="replace"), int(SEED))


def _phrase_key(phrase: Phrase) -> int:
    """The first two words where possible, since many phrases share a first word."""
    if len(phrase) > 1 and not (phrase[0].is_prefix or phrase[1].is_prefix):
        return int(pair_key(np.uint64(phrase[0].hash), np.uint64(phrase[1].hash)))
    return phrase[0].hash


class Program(NamedTuple):
    """The tables are bytes, since thousands of those are joined far faster than arrays."""

    nodes: bytes
    triggers: bytes
    words: bytes
    readings: frozenset[tuple[str, int]]
    """The fields that it reads, and how."""
    matches_empty: bool


class _Compiler:
    def __init__(self) -> None:
        self.nodes: list[tuple[int, ...]] = []
        self.triggers: list[tuple[float, ...]] = []
        self.words: list[tuple[int, ...]] = []
        self.readings: set[tuple[str, int]] = set()

    def add(self, query: Query, parent: int, sign: int = 1) -> bool:
        """Give its truth for an empty document."""
        if isinstance(query, Not):
            return not self.add(query.operand, parent, -sign)
        node = len(self.nodes)
        self.nodes.append((parent, 1, sign, 0, 0))
        if isinstance(query, And | Or):
            count = sum(self.add(operand, node) for operand in query.operands)
            needs = (len(query.operands) if isinstance(query, And) else 1) - count
            self.nodes[node] = (parent, needs, sign, 0, 0)
            return needs <= 0
        if isinstance(query, Words):
            self._add_words(query, node)
        else:
            self._add_value(query, node)
        return False

    def _add_words(self, clause: Words, node: int) -> None:
        if (count := len(clause.phrases)) > 1:
            self.nodes[node] = (*self.nodes[node][:3], count, sum(map(len, clause.phrases)) + clause.slop)
            self.nodes += [(node, 1, 1, 0, 0)] * count
        for place, phrase in enumerate(clause.phrases):
            words = len(self.words), len(phrase)
            self.triggers.append((_phrase_key(phrase), 0, 0, node, place, clause.fields, *words))
            self.words += [(word.hash, word.flags, len(word.text) * word.is_prefix) for word in phrase]

    def _add_value(self, clause: Value | Range, node: int) -> None:
        if isinstance(clause, Range):
            reading, value, bounds = AS_DATE if clause.is_date else AS_NUMBER, "", (clause.low, clause.high)
        else:
            reading, value, bounds = len(clause.value) if clause.is_prefix else WHOLE, clause.value, (0, 1)
        self.readings.add((clause.field, reading))
        self.triggers.append((value_key(clause.field, reading, value), *bounds, node, 0, 0, 0, 0))


def compile_query(query: Query) -> Program:
    compiler = _Compiler()
    matches_empty = compiler.add(query, -1)
    return Program(
        np.array(compiler.nodes, NODE).tobytes(),
        np.array(compiler.triggers, TRIGGER).tobytes(),
        np.array(compiler.words, WORD).tobytes(),
        frozenset(compiler.readings),
        matches_empty,
    )
