"""A frozen view of the stream, in which documents and profiles are compared."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from core.arrays import Arrays, Floats, Ints, median, nested, part, within
from core.features.context import ContextBlock
from core.features.encoder import EncoderBlock
from core.features.random_indexing import ContextVectors
from core.features.terms import TermBlock
from core.hyperparameters import FITTED, Fitted
from core.rows import Rows, Vocabulary
from core.vectors import Documents, Vectors

SAMPLE_SIZE = 6000
"""How many stored documents a space is built from."""
KEPT_SAMPLE_SIZE = 2000
"""How many of them it keeps, to stand for the stream."""
MAX_SAMPLE_TERMS = 2_000_000
MAX_KEPT_SAMPLE_TERMS = 400_000
"""Where documents are very long, fewer of them are used."""
MAX_SAMPLED_LENGTH = 20_000
"""A longer document is cut here in the sample, so that a stream of books builds in bounded memory."""
MAX_TERMS = 32_000
"""Bounds a space's memory. Rarer terms still count in the sparse vector."""
FIRST_SPACE = 30
MAX_YOUNG = 500
GROWTH, SMALL_GROWTH = 0.4, 0.05
MAX_GAP = 100_000


def is_due(published_at: int, now: int) -> bool:
    """Whether a stream of `now` documents has outgrown the space that was built at `published_at`."""
    return now >= max(FIRST_SPACE, published_at + min(GROWTH * published_at, MAX_GAP))


def is_due_after_file(published_at: int, now: int) -> bool:
    """For a small stream that is read as a whole, whose order is worse where its space lacks some of it."""
    return FIRST_SPACE <= now <= SAMPLE_SIZE and now >= (1 + SMALL_GROWTH) * published_at


def is_outgrown(arrived: int, arriving: int) -> bool:
    """Whether a batch is too much larger than a young stream to be judged in that stream's space."""
    return arrived < MAX_YOUNG and arriving >= max(FIRST_SPACE, 2 * arrived)


def _first(counts: Rows, rows: Ints, max_terms: int) -> Ints:
    """As many of some rows, from the first on, as hold at most so many terms."""
    return rows[np.cumsum(np.diff(counts.starts)[rows]) <= max_terms]


def _no_context() -> ContextVectors:
    raise LookupError("This space was given no context vectors: set its `context`.")


class Sample(NamedTuple):
    """The documents that a space is built from."""

    documents: Documents
    keys: Ints
    numbers: Ints
    """Whatever finds each document again."""
    lower_case: Rows
    """The terms that each writes without a capital."""
    embed: Callable[[Ints], Ints] | None = None
    """Gives the embeddings of some numbers, in place of those in `documents`: only some are needed."""


def _capitalised_shares(vocabulary: Vocabulary, sample: Sample) -> Floats:
    """By column, the share of a term's documents that always capitalise it; last, that of all terms."""
    held, lower = (
        np.bincount(vocabulary.columns(rows.terms) + 1, minlength=len(vocabulary) + 1)[1:]
        for rows in (sample.documents.counts, sample.lower_case)
    )
    usual = 1 - (lower.sum() + 1) / (held.sum() + 1)
    return np.append((held - lower + usual) / (held + 1), usual).astype(np.float32)


@dataclass(frozen=True)
class SampleFeatures:
    """The sparse features of a space's sample, numbered once for all profiles."""

    vocabulary: Vocabulary
    rows: Rows
    """With columns in place of terms."""
    rates: Floats
    """By column, the share of the sample's documents that hold the feature."""
    means: Floats
    fields: Ints
    """The columns that are fields."""


@dataclass(eq=False)
class Space:
    """The statistics of the stream at one moment. Nothing that a score depends on changes afterwards."""

    terms: TermBlock
    contexts: ContextBlock
    sentences: EncoderBlock
    capitalised: Floats
    """How far each term is written as a name; see `_capitalised_shares`."""
    sample_documents: Documents
    sample_keys: Ints
    sample_numbers: Ints
    per_day: float = 0.0
    clock: float = 0.0
    context: Callable[[], ContextVectors] = _no_context
    """Gives the context vectors that `contexts` was reduced from."""
    sample: Vectors = field(init=False)
    """A uniform sample of the stream, in order of key, so that any stretch of it is uniform too."""

    def __post_init__(self) -> None:
        self.sample = self.encode(self.sample_documents)

    @classmethod
    def empty(cls, encoder_width: int = 0) -> Self:
        """The space before any stream: all terms weigh the same and have no context."""
        none, terms = (
            np.empty(0, np.int64),
            TermBlock(Vocabulary(np.empty(0, np.uint32)), np.ones(1, np.float32)),
        )
        contexts = ContextBlock(terms, np.empty((0, 0), np.float32), np.empty(0, np.float32))
        sample = Documents(Rows.empty(0), Rows.empty(0), np.empty((0, encoder_width), np.int8))
        return cls(
            terms,
            contexts,
            EncoderBlock.build(sample.embeddings),
            np.zeros(1, np.float32),
            sample,
            none,
            none,
        )

    @classmethod
    def build(
        cls, context: ContextVectors, sample: Sample, *, per_day: float, clock: float, fitted: Fitted = FITTED
    ) -> Self:
        """Freeze the context vectors, and the statistics of a sample of the stream."""
        commonest = np.argsort(-context.frequencies.astype(np.int64), kind="stable")[:MAX_TERMS]
        rows = commonest[context.frequencies[commonest] > 1]
        counts, by_key = sample.documents.counts, np.unique(sample.keys, return_index=True)[1]
        kept = _first(counts, by_key[:KEPT_SAMPLE_SIZE], MAX_KEPT_SAMPLE_TERMS)
        documents = sample.documents.take(kept)
        if sample.embed:
            documents = replace(documents, embeddings=sample.embed(sample.numbers[kept]))
        known = context.vocabulary.terms[rows], context.frequencies[rows], context.documents
        terms = TermBlock.build(*known, documents.counts, fitted.terms)
        used = counts.take(_first(counts, by_key, MAX_SAMPLE_TERMS))
        blocks = (
            terms,
            ContextBlock.build(terms, context, rows, used, fitted.context),
            EncoderBlock.build(documents.embeddings),
        )
        capitalised = _capitalised_shares(terms.vocabulary, sample)
        return cls(
            *blocks,
            capitalised,
            documents,
            sample.keys[kept],
            sample.numbers[kept],
            per_day,
            clock,
            lambda: context,
        )

    @property
    def vocabulary(self) -> Vocabulary:
        return self.terms.vocabulary

    @property
    def dense_blocks(self) -> tuple[slice, slice]:
        """The columns of `Vectors.dense` that hold context, and those of the encoder."""
        width = len(self.contexts.centre)
        return slice(0, width), slice(width, width + len(self.sentences.centre))

    @cached_property
    def usual_length(self) -> float:
        """The median count of distinct terms in the sample."""
        return median(np.diff(self.sample.counts.starts).astype(float)) if len(self.sample) else 0.0

    @cached_property
    def sample_by_arrival(self) -> Ints:
        return np.argsort(self.sample_numbers, kind="stable")

    @cached_property
    def sample_features(self) -> SampleFeatures:
        rows, size = self.sample.sparse, max(len(self.sample), 1)
        vocabulary = Vocabulary(rows.terms)
        columns = vocabulary.columns(rows.terms)
        rates, means = np.bincount(columns) / size, np.bincount(columns, rows.values) / size
        numbered = Rows(rows.starts, columns.view(np.uint32), rows.values)
        fields = np.unique(vocabulary.columns(self.sample_documents.fields.terms))
        return SampleFeatures(vocabulary, numbered, rates, means, fields)

    def unjudged(self, keys: Ints) -> Ints:
        """The rows of the sample whose keys are not among those of a training set."""
        return np.flatnonzero(~within(np.sort(keys), self.sample_keys))

    def sample_rows(self, keys: Ints) -> Ints:
        """Each key's row in the sample, or -1."""
        return np.where(within(self.sample_keys, keys), self.sample_keys.searchsorted(keys), -1)

    def encode(self, documents: Documents, *, as_query: bool = False) -> Vectors:
        """The vectors of some documents. Each depends on its own document alone."""
        parts = [block.encode(documents, as_query=as_query) for block in (self.contexts, self.sentences)]
        weights = self.terms.encode(documents, as_query=as_query).values
        return Vectors(documents, weights, np.hstack(parts) if parts[1].shape[1] else parts[0])

    def to_arrays(self) -> Arrays:
        arrays = nested("sample", self.sample_documents.to_arrays())
        for block in self.terms, self.contexts, self.sentences:
            arrays |= block.to_arrays()
        time = np.array([self.per_day, self.clock])
        return arrays | {
            "capitalised": self.capitalised,
            "keys": self.sample_keys,
            "numbers": self.sample_numbers,
            "time": time,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, *, with_encoder: bool = True) -> Self:
        if not with_encoder:
            arrays = arrays | {
                name: arrays[name][..., :0] for name in ("encoder_centre", "sample.embeddings")
            }
        terms = TermBlock.from_arrays(arrays)
        blocks = terms, ContextBlock.from_arrays(arrays, terms), EncoderBlock.from_arrays(arrays)
        sample = Documents.from_arrays(part("sample", arrays)), arrays["keys"], arrays["numbers"]
        return cls(*blocks, arrays["capitalised"], *sample, *arrays["time"].tolist())
