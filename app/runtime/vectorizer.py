"""From posted or stored documents to vectors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

import numpy as np

from app.domain.content import Content, Readable, as_bytes, contents_of, keys_of
from app.domain.documents import Document
from app.domain.streams import stream_of
from app.encoder.cache import Embedder
from app.storage import documents, embeddings
from app.storage.database import Database
from core.arrays import Ints, within
from core.features.fields import field_rows, fields_of
from core.space import Space
from core.text.terms import Terms, count_terms
from core.vectors import Documents, Vectors

BATCH_SIZE, BATCH_CHARACTERS = 1000, 4_000_000
"""Stored documents are read this many at a time, or fewer if they are long."""


Embed = Callable[[Sequence[Content]], Ints]


def read_documents(some: Sequence[Readable], embed: Embed | None, terms: Terms | None = None) -> Documents:
    """`terms` are those of the documents, if they have been read already."""
    contents = contents_of(some)
    counts = count_terms(contents) if terms is None else terms.counts
    fields = field_rows([fields_of(d.source, d.metadata) if d.source or d.metadata else {} for d in some])
    return Documents(counts, fields, embed(contents) if embed else np.empty((len(some), 0), np.int8))


def stored_documents(database: Database, numbers: Ints) -> Iterator[dict[int, Document]]:
    """Those documents that are still stored, by number, a batch at a time."""
    for first in range(0, len(numbers), BATCH_SIZE):
        with database.read() as connection:
            lengths = documents.lengths(connection, numbers[first : first + BATCH_SIZE].tolist())
        ends = zip(accumulate(lengths.values()), lengths, strict=True)
        for _, some in groupby(ends, lambda end: end[0] // BATCH_CHARACTERS):
            with database.read() as connection:
                found = documents.by_number(connection, [number for _, number in some])
            yield found


def live_documents(database: Database, numbers: Ints) -> Iterator[dict[int, Document]]:
    """The same without the retired ones, which shape only the profiles that have labelled them."""
    for found in stored_documents(database, numbers):
        yield {number: document for number, document in found.items() if not document.retired}


def live_contents(database: Database, numbers: Ints) -> Iterator[tuple[list[int], list[Content]]]:
    return ((list(found), contents_of(found.values())) for found in live_documents(database, numbers))


def stored_embeddings(database: Database, embedder: Embedder | None, numbers: Sequence[int]) -> Ints:
    """Some documents' embeddings. Missing ones are made and stored, and a deleted document's is zero."""
    if embedder is None:
        return np.empty((len(numbers), 0), np.int8)
    with database.read() as connection:
        found = embeddings.of_documents(connection, embedder.name, numbers)
    for missing in stored_documents(database, np.array([n for n in numbers if n not in found])):
        made = dict(
            zip(missing, map(np.ndarray.tobytes, embedder(contents_of(missing.values()))), strict=True)
        )
        with database.write(stream_of(numbers[0])) as connection:
            embeddings.save(connection, embedder.name, made)
        found |= made
    joined = bytearray().join(found.get(number, bytes(embedder.width)) for number in numbers)
    return np.frombuffer(joined, np.int8).reshape(len(numbers), embedder.width)


def read_stored(database: Database, embedder: Embedder | None, stored: Mapping[int, Document]) -> Documents:
    readable = list(map(Readable.of_stored, stored.values()))
    return read_documents(readable, lambda _: stored_embeddings(database, embedder, list(stored)))


@dataclass(frozen=True, eq=False)
class Encoded:
    """Stored documents in one space, by rising number."""

    numbers: Ints
    keys: Ints
    vectors: Vectors

    def __len__(self) -> int:
        return len(self.numbers)

    @classmethod
    def join(cls, parts: Sequence[Encoded]) -> Encoded:
        """Stack one or more parts as they come."""
        parts = [part for part in parts if len(part)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        numbers, keys = np.concatenate([p.numbers for p in parts]), np.concatenate([p.keys for p in parts])
        return cls(numbers, keys, Vectors.join([part.vectors for part in parts]))

    def take(self, rows: Ints) -> Encoded:
        if np.array_equal(rows, np.arange(len(self))):
            return self
        return Encoded(self.numbers[rows], self.keys[rows], self.vectors.take(rows))


@dataclass(frozen=True)
class Vectorizer:
    """Turns posted and stored documents into the vectors of one space."""

    database: Database
    space: Space
    embedder: Embedder | None

    def posted(self, some: Sequence[Readable]) -> Vectors:
        return self.space.encode(read_documents(some, self.embedder))

    def _encoded(self, stored: Mapping[int, Document]) -> Encoded:
        vectors = self.space.encode(read_stored(self.database, self.embedder, stored))
        return Encoded(
            np.array(list(stored), np.int64), keys_of(as_bytes(contents_of(stored.values()))), vectors
        )

    def stored(self, numbers: Ints, known: Encoded | None = None) -> Encoded:
        """Stored documents by rising number. Only those that an earlier result does not hold are read."""
        parts, missing = ([known], numbers[~within(known.numbers, numbers)]) if known else ([], numbers)
        parts += map(self._encoded, stored_documents(self.database, missing))
        both = Encoded.join(parts or [self._encoded({})])
        wanted = np.flatnonzero(within(numbers, both.numbers))
        return both.take(wanted[np.argsort(both.numbers[wanted], kind="stable")])
