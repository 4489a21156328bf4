"""Context vectors that follow the stream: a checkpoint, and then the documents that came after it."""

import logging
import threading

import numpy as np

from app.domain.content import as_bytes, keys_of
from app.domain.errors import NotFound
from app.domain.stats import Neighbour, TermView
from app.domain.streams import Stream, number_at
from app.runtime.vectorizer import BATCH_SIZE, live_contents
from app.storage import documents, spaces, streams
from app.storage.database import Database
from app.storage.packing import DamagedError
from core.arrays import Ints
from core.features.random_indexing import ContextVectors, RandomIndexing
from core.text.terms import read_terms

log = logging.getLogger(__name__)


def _term_of(word: str) -> Ints:
    """The terms of a word, or the one term of a phrase such as "hepatitis C"."""
    terms = read_terms([("", word)])
    whole = terms.spans[:, 1] - terms.spans[:, 0] == len(word.strip())
    return terms.sequence.terms[whole] if whole.any() else terms.counts.terms


class ContextUpdater:
    """Keeps a stream's context vectors up to date with its documents, from the first `step` on."""

    def __init__(self, database: Database, stream: int, *, after_purge: int = 0) -> None:
        """A checkpoint that has not seen `after_purge` deletions is not used."""
        self._database, self._stream, self._after_purge = database, stream, after_purge
        self._lock = threading.Lock()
        self._loaded: tuple[RandomIndexing, int] | None = None
        """The settings of `context`, and the deletions of which it holds no trace."""
        self.context: ContextVectors
        self.position = number_at(stream)
        """The last arrival that `context` takes in."""

    @property
    def terms(self) -> int:
        """How many are in memory."""
        return len(self.context.frequencies) if self._loaded else 0

    @property
    def is_loaded(self) -> bool:
        return self._loaded is not None

    def _load(self, state: Stream, wanted: RandomIndexing) -> None:
        self.context, self.position = ContextVectors(wanted), state.base
        if state.indexed_arrivals and state.purged >= self._after_purge:
            try:
                checkpoint = ContextVectors.from_arrays(
                    spaces.Stored(self._database, self._stream, state.space, "checkpoint")
                )
            except DamagedError:
                log.error(
                    "The checkpoint is damaged, so the context vectors are made again from the documents"
                )
            else:
                if checkpoint.settings == wanted:
                    self.context, self.position = checkpoint, state.space_arrival

    def step(self, until: int | None = None) -> bool:
        """Read one batch of stored documents. True while some remain, up to an arrival or else the last."""
        with self._lock:
            with self._database.read() as connection:
                state = streams.read(connection, self._stream)
                wanted = RandomIndexing(**state.indexing or {}), state.purged
                is_behind = self._loaded != wanted or self.position < state.last_arrival
                oldest = documents.oldest_number(connection, state) if is_behind else 0
            if self._loaded != wanted:
                self._loaded = None
                self._load(state, wanted[0])
                self._loaded = wanted
            until = state.last_arrival if until is None else until
            self.position = max(self.position, min(oldest - 1, until))
            if self.position < until:
                last = min(self.position + BATCH_SIZE, until)
                for numbers, contents in live_contents(self._database, np.arange(self.position, last) + 1):
                    self.context.update(read_terms(contents), keys_of(as_bytes(contents)))
                    self.position = max(numbers, default=self.position)
                self.position = last
            return self.position < until

    def describe(self, word: str, limit: int) -> TermView:
        with self._database.read() as connection:
            last_arrival = streams.read(connection, self._stream).last_arrival
        while self.step(last_arrival):
            pass
        terms = _term_of(word)
        with self._lock:
            columns = self.context.vocabulary.columns(terms)
            if len(columns) != 1 or columns[0] < 0:
                remedy = "Give one word that documents have used, and that is not a function word."
                raise NotFound(f"{word[:100]!r} is not in the vocabulary. {remedy}", field="term")
            nearest = [
                Neighbour(term=name, similarity=cosine)
                for name, cosine in self.context.nearest(int(terms[0]), limit)
            ]
            name, frequency = self.context.names[columns[0]], self.context.frequencies[columns[0]]
        return TermView(term=name, frequency=int(frequency), nearest=nearest)
