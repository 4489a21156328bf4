"""Match many queries at once, from the document's side: its tokens and values look up the clauses."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby
from typing import Any, Self

import numpy as np

from core.arrays import Flags, Ints
from core.query.matching import BUCKETS_PER_TRIGGER, Table, Tables, Values, find_phrases, match_documents
from core.query.program import (
    AS_DATE,
    AS_NUMBER,
    NODE,
    TRIGGER,
    WHOLE,
    WORD,
    Program,
    compile_query,
    value_key,
)
from core.query.tree import Query
from core.query.values import METADATA, PUBLISHED, Subject, date_span, number_span, values_of
from core.text.tokens import SEED, tokenize

SLICE_CHARACTERS = 50_000
"""Documents are tokenized about this much at a time, which keeps the arrays in the processor's cache."""

Span = tuple[int, int]


def _joined(tables: list[bytes], form: np.dtype[Any]) -> tuple[Table, Ints, Ints]:
    """The rows of some tables, each table's first row, and each row's table."""
    sizes = np.array([len(table) for table in tables], np.int64) // form.itemsize
    return (
        np.frombuffer(bytearray().join(tables), form),
        sizes.cumsum() - sizes,
        np.arange(len(sizes)).repeat(sizes),
    )


def _link(programs: Sequence[Program]) -> Tables:
    nodes, first_nodes, of_node = _joined([program.nodes for program in programs], NODE)
    triggers, _, of_trigger = _joined([program.triggers for program in programs], TRIGGER)
    words, first_words, _ = _joined([program.words for program in programs], WORD)
    nodes["parent"] += np.where(nodes["parent"] < 0, -of_node, first_nodes[of_node])
    triggers["node"] += first_nodes[of_trigger]
    triggers["first_word"] += first_words[of_trigger]
    size = 1 << max(BUCKETS_PER_TRIGGER * len(triggers), 1000).bit_length()
    bucket = (triggers["key"] % size).astype(np.int64)
    buckets = np.append(0, np.bincount(bucket, minlength=size).cumsum()).astype(np.int32)
    lengths = np.unique(words["prefix_length"][triggers["first_word"][triggers["words"] > 0]]).tolist()
    prefix_lengths = sum(1 << length for length in lengths if length)
    return Tables(nodes, triggers[np.argsort(bucket)], buckets, words, prefix_lengths, SEED)


class Percolator:
    """An unchanging set of queries.

    >>> from core.query.parsing import parse
    >>> Percolator.of([parse("oil -palm"), parse("pal*")]).match([Subject("Palm oil", "")]).tolist()
    [[False, True]]
    """

    def __init__(self, programs: Sequence[Program]) -> None:
        self._tables = _link(programs)
        self._of_empty = np.array([program.matches_empty for program in programs], bool)
        self._readings: dict[str, list[int]] = defaultdict(list)
        for field, reading in set(chain.from_iterable(program.readings for program in programs)):
            self._readings[field].append(reading)
        self.reads_metadata = any(field.startswith(METADATA) for field in self._readings)

    @classmethod
    def of(cls, queries: Sequence[Query]) -> Self:
        return cls(list(map(compile_query, queries)))

    def _keys(self, subject: Subject) -> Iterator[tuple[int, float]]:
        if PUBLISHED in self._readings:
            yield value_key(PUBLISHED, AS_DATE), subject.dated
        for field, value in values_of(subject, with_metadata=self.reads_metadata):
            for reading in self._readings.get(field, ()):
                if reading not in (AS_NUMBER, AS_DATE):
                    yield value_key(field, reading, value if reading == WHOLE else value[:reading]), 0
                elif span := (date_span if reading == AS_DATE else number_span)(value):
                    yield value_key(field, reading), span[0]

    def _values(self, subjects: Sequence[Subject]) -> Values:
        found = [list(self._keys(subject)) if self._readings else [] for subject in subjects]
        keys = np.array([key for some in found for key, _ in some], np.uint64)
        numbers = np.array([number for some in found for _, number in some], np.float64)
        return Values(np.cumsum([0, *map(len, found)]), keys, numbers)

    def match(self, subjects: Sequence[Subject]) -> Flags:
        """A row for each document, and a column for each query."""
        matched, first = np.tile(self._of_empty, (len(subjects), 1)), 0
        ends = accumulate(len(subject.title) + len(subject.text) for subject in subjects)
        for _, run in groupby(end // SLICE_CHARACTERS for end in ends):
            rows = slice(first, first := first + len(list(run)))
            texts = [text if len(self._tables.words) else "" for each in subjects[rows] for text in each[:2]]
            match_documents(self._tables, tokenize(texts), self._values(subjects[rows]), matched[rows])
        return matched

    def spans(self, subject: Subject, limit: int) -> list[list[Span]]:
        """For the title and for the text, the first places at which any phrase of the queries occurs."""
        tokens = tokenize(subject[:2])
        merged: list[list[Span]] = [[], []]
        for text, spans in enumerate(merged):
            triggers, firsts = find_phrases(self._tables, tokens, text)[::-1][:limit].T
            lasts = firsts + self._tables.triggers["words"][triggers] - 1
            for start, end in zip(
                tokens.spans[firsts, 0].tolist(), tokens.spans[lasts, 1].tolist(), strict=True
            ):
                if spans and start < spans[-1][1]:
                    spans[-1] = spans[-1][0], max(end, spans[-1][1])
                else:
                    spans.append((start, end))
        return merged
