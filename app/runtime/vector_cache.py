"""The latest documents, kept encoded so that a queue or a preview need only score them."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from app.domain.streams import position_of
from app.runtime.fitting import Fitter
from app.runtime.vectorizer import Encoded
from core.arrays import Floats, Ints, within
from core.model import Model

MAX_RANKED = 50_000
"""How far back a queue or a preview looks."""
BLOCK = 2048

Scored = tuple[Ints, Floats]
"""Documents' numbers and margins."""


class VectorCache:
    """Vectors in blocks of consecutive arrivals."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._blocks: LRUCache[int, tuple[tuple[int, str | None], Encoded]] = LRUCache(
            MAX_RANKED + 3 * BLOCK, getsizeof=lambda space_and_block: len(space_and_block[1]) + 1
        )
        self._accepted_by: WeakKeyDictionary[Model, WeakKeyDictionary[Encoded, Scored]] = WeakKeyDictionary()

    def __len__(self) -> int:
        return int(self._blocks.currsize)

    def prefetch(self, fitter: Fitter, last_arrival: int) -> bool:
        """Encode one full block that a queue would otherwise wait for. False if there is none."""
        first = last_arrival - min(MAX_RANKED, position_of(last_arrival))
        for block in range(first // BLOCK, last_arrival // BLOCK):
            with self._lock:
                space, _ = self._blocks.get(block, (None, None))
            if space != (fitter.number, fitter.encoder):
                self._block(fitter, np.arange(BLOCK) + block * BLOCK)
                return True
        return False

    def _block(self, fitter: Fitter, numbers: Ints) -> Encoded:
        block = int(numbers[0]) // BLOCK
        with self._lock:
            space, known = self._blocks.get(block, (None, None))
            if known and space and space != (fitter.number, fitter.encoder):
                # Under one encoder, a reindex costs no reading.
                same_encoder = space[1] == fitter.encoder
                known = (
                    replace(known, vectors=fitter.space.encode(known.vectors.documents))
                    if same_encoder
                    else None
                )
            if not known or not within(known.numbers, numbers).all():
                wanted = np.union1d(numbers, known.numbers) if known else numbers
                known = fitter.vectorizer.stored(wanted, known)
            self._blocks[block] = (fitter.number, fitter.encoder), known
            return known

    def _blocks_of(self, fitter: Fitter, numbers: Ints) -> Iterator[tuple[Ints, Encoded]]:
        for some in np.split(numbers, np.flatnonzero(np.diff(numbers // BLOCK)) + 1) if len(numbers) else ():
            yield some, self._block(fitter, some)

    def _accepted(self, model: Model, encoded: Encoded) -> Scored:
        with self._lock:
            known = self._accepted_by.setdefault(model, WeakKeyDictionary())
            found = known.get(encoded)
        if found is None:
            margins = model.margins(encoded.vectors)
            passes = margins >= model.decision.margin_threshold
            with self._lock:
                found = known[encoded] = encoded.numbers[passes], margins[passes]
        return found

    def margins(self, fitter: Fitter, model: Model, numbers: Ints) -> Scored:
        """Those of some rising numbers that are still stored, and their margins."""
        blocks = self._blocks_of(fitter, numbers)
        return _joined((some, encoded.numbers, model.margins(encoded.vectors)) for some, encoded in blocks)

    def dense(self, fitter: Fitter, numbers: Ints) -> tuple[Ints, Floats]:
        """Those of some rising numbers that are still stored, and their dense blocks."""
        blocks = [
            (encoded, within(some, encoded.numbers)) for some, encoded in self._blocks_of(fitter, numbers)
        ]
        stored = np.concatenate([encoded.numbers[kept] for encoded, kept in blocks])
        return stored, np.concatenate([encoded.vectors.dense[kept] for encoded, kept in blocks])

    def accepted(self, fitter: Fitter, model: Model, numbers: Ints) -> Scored:
        """The margins of those that clear the threshold. They are kept while the model and the block last."""
        blocks = self._blocks_of(fitter, numbers)
        return _joined((some, *self._accepted(model, encoded)) for some, encoded in blocks)


def _joined(blocks: Iterable[tuple[Ints, Ints, Floats]]) -> Scored:
    """Each block comes as the numbers that are wanted of it, the numbers that it has, and their margins."""
    all_numbers: list[Ints] = [np.empty(0, np.int64)]
    all_margins: list[Floats] = [np.empty(0, np.float32)]
    for wanted, numbers, margins in blocks:
        kept = within(wanted, numbers)
        all_numbers.append(numbers[kept])
        all_margins.append(margins[kept])
    return np.concatenate(all_numbers), np.concatenate(all_margins)
