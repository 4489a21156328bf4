"""Context vectors: what each term means, as the sum of the contexts that it was seen in."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Ints, unit
from core.bounds import check_whole
from core.features import index_vectors
from core.features.bounded_vocabulary import BoundedVocabulary
from core.features.sums import Sums, fill
from core.rows import Rows, Vocabulary, find_columns, project
from core.text.terms import Terms

Variant = Literal["RI", "wRI", "TRI", "RRI"]
VARIANTS: tuple[Variant, ...] = get_args(Variant)

SLICE_ROWS = 2_000
"""The table is stored, and documents are projected, in slices: no step needs a second copy of it all."""


@dataclass(frozen=True)
class RandomIndexing:
    """How context vectors are made. They take from one to five times `dimension * max_terms` bytes."""

    variant: Variant = "RI"
    """A term's contexts: its documents (RI), its neighbours (wRI), its documents' other terms (TRI), or its
    documents' own vectors (RRI)."""
    subtract_mean: bool = False
    """Take the vocabulary's mean vector from each context vector: the paper's "-MV" variants."""
    dimension: int = 1024
    nonzeros: int = 10
    window: int = 2
    """How many terms to either side are neighbours, for wRI."""
    iterations: int = 1
    """How many reflective passes RRI makes."""
    max_terms: int = 40_000

    def __post_init__(self) -> None:
        if self.variant not in VARIANTS:
            raise ValueError(f"variant is {self.variant!r}; choose one of {', '.join(VARIANTS)}")
        check_whole("dimension", self.dimension, 8, 20_000)
        check_whole("nonzeros", self.nonzeros, 2, min(100, self.dimension // 2))
        if self.nonzeros % 2:
            raise ValueError(f"nonzeros is {self.nonzeros}; give an even number, as half are +1 and half -1")
        check_whole("window", self.window, 1, 50)
        check_whole("iterations", self.iterations, 1, 10)
        check_whole("max_terms", self.max_terms, 10, 2_000_000)


class ContextVectors:
    """Random Indexing over a stream. How the stream is cut into batches changes nothing.

    >>> from core.text.terms import read_terms
    >>> context = ContextVectors(RandomIndexing())
    >>> context.update(read_terms([("", "wheat harvest"), ("", "crude oil")]), np.array([1, 2]))
    >>> context.nearest(int(context.vocabulary.terms[0]), 1)[0][0]
    'harvest'
    """

    def __init__(self, settings: RandomIndexing) -> None:
        self.settings = settings
        self._counted = BoundedVocabulary(settings.max_terms)
        self.sums = Sums.zeros(settings.max_terms, settings.dimension)
        """By column, the plain sums: neither scaled nor with the mean subtracted."""
        self._vocabulary: Vocabulary | None = None
        self._scales_and_means: dict[bool, tuple[Floats, Floats]] = {}

    @property
    def documents(self) -> int:
        return self._counted.documents

    @property
    def vocabulary(self) -> Vocabulary:
        """The terms' columns, until the next update."""
        if self._vocabulary is None:
            self._vocabulary = Vocabulary(self._counted.terms)
        return self._vocabulary

    @property
    def frequencies(self) -> Ints:
        """By column, how many documents held the term since it last entered the vocabulary."""
        return self._counted.frequencies

    @property
    def idf(self) -> Floats:
        """By column, the papers' inverse document frequency, ln(N / df)."""
        return np.log(self.documents / self.frequencies).astype(np.float32)

    @property
    def names(self) -> list[str]:
        return self._counted.names

    def update(self, terms: Terms, keys: Ints) -> None:
        """Add documents. Each one's index vector comes from its key, a stable hash of its content."""
        if len(keys) != len(terms):
            raise ValueError(f"got {len(keys)} keys for {len(terms)} documents; give one key a document")
        self._vocabulary, self._scales_and_means = None, {}
        columns, first, just_evicted = np.empty(len(terms.counts.terms), np.int32), 0, False
        while True:
            stop = self._counted.count(terms, first, columns, just_evicted=just_evicted)
            self._add(terms, keys, columns, first, stop)
            if stop == len(terms):
                return
            self.sums.compact(*self._counted.evict(), len(self._counted))
            first, just_evicted = stop, True

    def _add(self, terms: Terms, keys: Ints, columns: Ints, first: int, stop: int) -> None:
        settings, rows = self.settings, terms.counts
        if settings.variant == "wRI":
            rows = terms.sequence
            columns = find_columns(self._counted.slots, rows.terms)
        entries = self.sums, settings.nonzeros, rows.starts[first : stop + 1], columns, rows.values
        if settings.variant == "wRI":
            index_vectors.add_windows(*entries, rows.terms, settings.window)
        elif settings.variant == "TRI":
            index_vectors.add_companions(*entries, rows.terms)
        else:
            # RRI keeps RI's sums until it is finished, so that `nearest` has an answer meanwhile.
            index_vectors.add_documents(*entries, keys[first:stop])

    def finished(self, batches: Callable[[], Iterable[Terms]]) -> ContextVectors:
        """The vectors that a space is built from. Only RRI has work left, and calls `batches` once a pass."""
        return self.reflected(batches, self.idf) if self.settings.variant == "RRI" else self

    def reflected(self, batches: Callable[[], Iterable[Terms]], term_weights: Floats) -> ContextVectors:
        """New vectors, made by passes from terms to documents and back to terms.

        Cohen, Schvaneveldt and Widdows, "Reflective random indexing and indirect inference" (2010).
        """
        settings, previous = self.settings, None
        for _ in range(settings.iterations):
            reflection = ContextVectors(settings)
            reflection._counted = BoundedVocabulary.from_arrays(self._counted.to_arrays(), settings.max_terms)
            for counts in (rows for terms in batches() for rows in terms.counts.slices(SLICE_ROWS)):
                columns = self.vocabulary.columns(counts.terms)
                weights = counts.values * _by_column(term_weights, columns)
                if previous is None:
                    shape = settings.dimension, settings.nonzeros
                    documents = index_vectors.sum_index_vectors(*shape, counts.starts, counts.terms, weights)
                else:
                    documents = previous.embed(counts.valued(weights))
                index_vectors.add_vectors(
                    reflection.sums, counts.starts, columns, counts.values, unit(documents)
                )
            previous = reflection
        return reflection

    def scales_and_mean(self, *, unit_terms: bool = True) -> tuple[Floats, Floats]:
        """A term stands for `scales[column] * sums[column] - mean`; the mean is 0 unless subtracted."""
        if unit_terms not in self._scales_and_means:
            count = len(self._counted)
            scales = np.ones(count, np.float32)
            if unit_terms:
                squares = np.concatenate([np.vecdot(block, block) for block in self.sums.blocks(count)])
                scales = np.divide(1, np.sqrt(squares), out=np.zeros_like(scales), where=squares > 0)
            mean: Floats = np.zeros(self.settings.dimension, np.float32)
            if self.settings.subtract_mean:
                every = np.array([0, count]), np.arange(count, dtype=np.int32)
                mean = self.sums.project(*every, scales)[0] / max(count, 1)
            self._scales_and_means[unit_terms] = scales, mean
        return self._scales_and_means[unit_terms]

    def embed(self, documents: Rows, *, unit_terms: bool = True) -> Floats:
        """Each document as the weighted sum of its terms' context vectors. Unknown terms add nothing."""
        scales, mean = self.scales_and_mean(unit_terms=unit_terms)
        columns = self.vocabulary.columns(documents.terms)
        sums = self.sums.project(documents.starts, columns, documents.values * _by_column(scales, columns))
        if self.settings.subtract_mean:
            known = np.minimum(columns, 0)
            sums -= project(documents.starts, known, documents.values, mean[None])
        return sums

    def nearest(self, term: int, count: int) -> list[tuple[str, float]]:
        """The names of the terms closest to one by cosine, closest first; none for an unknown term."""
        terms = np.array([term], np.uint32)
        column = int(self.vocabulary.columns(terms)[0])
        if column < 0:
            return []
        scales, mean = self.scales_and_mean()
        target = unit(scales[column] * self.sums.take(np.array([column]))[0] - mean)
        products = [(block @ target, block @ mean) for block in self.sums.blocks(len(scales))]
        with_target, with_mean = np.concatenate(products, axis=1) * scales
        # A scaled vector has length one, so its distance from the mean follows from one dot product.
        squares = 1 - 2 * with_mean + mean @ mean
        cosines = (with_target - mean @ target) / np.sqrt(np.maximum(squares, 1e-12))
        cosines[scales == 0] = cosines[column] = 0
        closest = np.argsort(-cosines, kind="stable")[:count].tolist()
        return [(self.names[near], min(float(cosines[near]), 1.0)) for near in closest if cosines[near] > 0]

    def named_arrays(self) -> Iterator[tuple[str, NDArray[Any]]]:
        """The state, good until the next update."""
        variant, *numbers = astuple(self.settings)
        yield "settings", np.array([VARIANTS.index(variant), *numbers], np.int64)
        yield from self._counted.to_arrays().items()
        sums, size = self.sums, len(self._counted)
        spilled = np.flatnonzero(sums.places >= 0)
        yield "spilled", spilled
        for number, start in enumerate(range(0, size, SLICE_ROWS)):
            yield f"halves.{number}", sums.halves[start : min(start + SLICE_ROWS, size)]
        for number, start in enumerate(range(0, len(spilled), SLICE_ROWS)):
            yield f"spills.{number}", sums.spills[sums.places[spilled[start : start + SLICE_ROWS]]]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        """Read each array once, so that `arrays` may fetch them as they are asked for."""
        variant, subtract_mean, *numbers = arrays["settings"].tolist()
        context = cls(RandomIndexing(VARIANTS[variant], bool(subtract_mean), *numbers))
        context._counted = BoundedVocabulary.from_arrays(arrays, context.settings.max_terms)
        sums, slices = context.sums, enumerate(range(0, len(context._counted), SLICE_ROWS))
        if "spilled" not in list(arrays):
            # Release 0.1.0 stored plain floats.
            for number, start in slices:
                fill(sums, start, arrays[f"vectors.{number}"])
            return context
        for number, start in slices:
            halves = arrays[f"halves.{number}"]
            sums.halves[start : start + len(halves)] = halves
        spilled = arrays["spilled"]
        for number, start in enumerate(range(0, len(spilled), SLICE_ROWS)):
            sums.set_spills(spilled[start : start + SLICE_ROWS], arrays[f"spills.{number}"])
        return context


def _by_column(values: Floats, columns: Ints) -> Floats:
    """Each column's value, and zero for -1."""
    found = np.zeros(len(columns), np.float32)
    known = columns >= 0
    found[known] = values[columns[known]]
    return found
