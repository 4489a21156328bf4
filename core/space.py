"""A frozen view of the stream, in which documents and profiles are compared."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from core.arrays import Arrays, Floats, Ints, kernel, nested, part, unit, within
from core.meaning import condense
from core.rows import Rows, Vocabulary, project
from core.text.terms import Terms, read_terms
from core.vectors import Vectors

if TYPE_CHECKING:
    from core.context import ContextVectors

SAMPLE_SIZE = 6000
"""How many stored documents a space is built from."""
KEPT_SAMPLE = 2000
"""How many of them it keeps, to stand for the stream."""
LONGEST_SAMPLE = 2_000_000
LONGEST_KEPT_SAMPLE = 400_000
"""The most terms in either: where documents are very long, fewer of them are used."""
FIRST_SPACE = 30
GROWTH = 0.4
LONGEST_GAP = 100_000
MOST_TERMS = 32_000
"""Bounds a space's memory. Rarer terms still count in the sparse vector."""
TABLE_SLICES = 6
IDF_POWER = 1.2
"""Above 1, because the stop list knows only some languages and none of a stream's own boilerplate."""
PIVOT = 0.25
"""A vector is divided by its length drawn this far towards the usual one, or a bare title would outshout
a whole text. Singhal, Buckley and Mitra, "Pivoted document length normalization" (1996)."""
MOST_LEVELLING = 50
"""A term that nearly every document holds has next to no idf to divide by."""


def is_due(published_at: int, now: int) -> bool:
    """Whether a stream of `now` documents has outgrown the space that was built at `published_at`."""
    return now >= max(FIRST_SPACE, published_at + min(GROWTH * published_at, LONGEST_GAP))


@kernel
def _log_tf_idf(counts: Floats, columns: Ints, idf: Floats) -> Floats:
    weights = np.empty(len(counts), np.float32)
    for at in range(len(counts)):
        weights[at] = idf[columns[at]] if counts[at] == 1 else idf[columns[at]] * (1 + np.log(counts[at]))
    return weights


@kernel
def _normalise(vector: Floats) -> bool:
    """Scale a vector to length one. False if it is zero."""
    square = np.float32(0)
    for at in range(len(vector)):
        square += vector[at] * vector[at]
    for at in range(len(vector) if square else 0):
        vector[at] /= np.sqrt(square)
    return bool(square)


@kernel
def _centred(sums: Floats, centre: Floats) -> Floats:
    """Each row's direction, less what all have in common, at length one again. A row of zeros stays so."""
    for row in range(len(sums)):
        if _normalise(sums[row]):
            for at in range(len(centre)):
                sums[row, at] -= centre[at]
            _normalise(sums[row])
    return sums


def _weigh(counts: Rows, columns: Ints, idf: Floats) -> Rows:
    return counts.valued(_log_tf_idf(counts.values, columns, idf))


def _first(counts: Rows, rows: Ints, most_terms: int) -> Rows:
    """As many of some rows, from the first on, as hold at most so many terms."""
    return counts.take(rows[np.cumsum(np.diff(counts.starts)[rows]) <= most_terms])


def _no_context() -> "ContextVectors":
    raise LookupError("This space was given no context vectors: set its `context`.")


@dataclass(frozen=True)
class SampleTerms:
    """The terms of a space's sample, numbered once for all profiles."""

    vocabulary: Vocabulary
    columns: Ints
    """The column of each entry of the sample, as uint32."""
    rates: Floats
    """By column, the share of the sample's documents that hold the term."""
    mean_weights: Floats
    levelling: Floats
    """What the square of a term's weight is multiplied by, to have `1 + ln(N / df)` in place of its idf."""


@dataclass(eq=False)
class Space:
    """The statistics of the stream at one moment. Nothing that a score depends on changes afterwards."""

    vocabulary: Vocabulary
    idf: Floats
    """By column. One more entry, the last, serves every term outside the vocabulary."""
    table: Floats
    """Each term's condensed context vector."""
    centre: Floats
    """What the meanings of all documents have in common."""
    sample_counts: Rows
    sample_keys: Ints
    per_day: float
    clock: float
    context: Callable[[], "ContextVectors"] = _no_context
    """Gives the context vectors that `table` was condensed from."""
    sample: Vectors = field(init=False)
    """A uniform sample of the stream, in order of key, so that any stretch of it is uniform too."""

    _usual_square: float | None = field(init=False)

    def __post_init__(self) -> None:
        counts = self.sample_counts
        squares = _weigh(counts, self.vocabulary.columns(counts.terms), self.idf).squares()
        self._usual_square = float(np.median(squares)) if len(squares) else None
        self.sample = self.encode_counts(self.sample_counts)

    @classmethod
    def empty(cls) -> Self:
        """The space before any stream: all terms weigh the same and have no meaning vector."""
        return cls(
            Vocabulary(np.empty(0, np.uint32)),
            idf=np.ones(1, np.float32),
            table=np.empty((0, 0), np.float32),
            centre=np.empty(0, np.float32),
            sample_counts=read_terms([]).counts,
            sample_keys=np.empty(0, np.int64),
            per_day=0.0,
            clock=0.0,
        )

    @classmethod
    def build(
        cls, context: "ContextVectors", sample: Rows, keys: Ints, *, per_day: float, clock: float
    ) -> Self:
        """Freeze the context vectors, given the term counts and content hashes of a sample of the stream."""
        commonest = np.argsort(-context.frequencies.astype(np.int64), kind="stable")[:MOST_TERMS]
        kept = commonest[context.frequencies[commonest] > 1]
        vocabulary = Vocabulary(context.vocabulary.terms[kept])
        frequencies = np.append(context.frequencies[kept], 1)
        idf = (np.log((max(context.documents, 1) + 1) / frequencies) ** IDF_POWER).astype(np.float32)
        keys, by_key = np.unique(keys, return_index=True)
        counts = _first(sample, by_key, LONGEST_SAMPLE)
        documents = _weigh(counts, vocabulary.columns(counts.terms), idf).unit().matrix(vocabulary)
        strengths = (np.sqrt(frequencies, dtype=np.float32) * idf)[:-1]
        table = condense(context.sums, kept, strengths, documents)
        centre = unit(documents @ table).sum(axis=0) / max(len(counts), 1)
        counts = _first(sample, by_key[:KEPT_SAMPLE], LONGEST_KEPT_SAMPLE)
        keys = keys[: len(counts)]
        return cls(vocabulary, idf, table, centre, counts, keys, per_day, clock, lambda: context)

    @cached_property
    def sample_terms(self) -> SampleTerms:
        vocabulary, size = Vocabulary(self.sample_counts.terms), max(len(self.sample), 1)
        columns = vocabulary.columns(self.sample_counts.terms)
        rates, weights = np.bincount(columns) / size, np.bincount(columns, self.sample.weights) / size
        idf = self.idf[self.vocabulary.columns(vocabulary.terms)]
        levelling = np.minimum(((1 + idf ** (1 / IDF_POWER)) / idf) ** 2, MOST_LEVELLING)
        return SampleTerms(vocabulary, columns.view(np.uint32), rates, weights.astype(np.float32), levelling)

    def unjudged(self, keys: Ints) -> Ints:
        """The rows of the sample whose keys are not among those of some lessons."""
        return np.flatnonzero(~within(np.sort(keys), self.sample_keys))

    def encode(self, terms: Terms) -> Vectors:
        """The vectors of some documents. Each depends on its own terms alone."""
        return self.encode_counts(terms.counts)

    def encode_counts(self, counts: Rows) -> Vectors:
        columns = self.vocabulary.columns(counts.terms)
        weighted = _weigh(counts, columns, self.idf)
        squares = weighted.squares()
        if self._usual_square:
            squares += PIVOT * (self._usual_square - squares)
        weights = weighted.shortened(squares).values
        meaning = _centred(project(counts.starts, columns, weights, self.table), self.centre)
        return Vectors(counts, weights, meaning)

    def to_arrays(self) -> Arrays:
        # In slices, since storing an array takes several copies of it.
        slices = {f"table.{at:02}": rows for at, rows in enumerate(np.array_split(self.table, TABLE_SLICES))}
        return (
            nested("sample", self.sample_counts.to_arrays())
            | slices
            | {
                "terms": self.vocabulary.terms,
                "idf": self.idf,
                "centre": self.centre,
                "keys": self.sample_keys,
                "time": np.array([self.per_day, self.clock]),
            }
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        table = np.concatenate([arrays[name] for name in sorted(arrays) if name.startswith("table")])
        statistics = Vocabulary(arrays["terms"]), arrays["idf"], table, arrays["centre"]
        return cls(*statistics, Rows(**part("sample", arrays)), arrays["keys"], *arrays["time"].tolist())
