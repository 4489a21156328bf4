"""The latest documents, kept encoded so that a queue or a preview need only score them."""

import threading
from collections.abc import Iterator
from dataclasses import replace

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


class VectorCache:
    """Vectors in blocks of consecutive arrivals."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._blocks: LRUCache[int, tuple[tuple[int, str | None], Encoded]] = LRUCache(
            MAX_RANKED + 3 * BLOCK, getsizeof=lambda space_and_block: len(space_and_block[1]) + 1
        )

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

    def _by_block(self, fitter: Fitter, model: Model, numbers: Ints) -> Iterator[tuple[Ints, Floats]]:
        yield np.empty(0, np.int64), np.empty(0, np.float32)
        for some in np.split(numbers, np.flatnonzero(np.diff(numbers // BLOCK)) + 1) if len(numbers) else ():
            encoded = self._block(fitter, some)
            wanted = within(some, encoded.numbers)
            yield encoded.numbers[wanted], model.margins(encoded.vectors)[wanted]

    def margins(self, fitter: Fitter, model: Model, numbers: Ints) -> tuple[Ints, Floats]:
        """Those of some rising numbers that are still stored, and their margins."""
        stored, margins = zip(*self._by_block(fitter, model, numbers), strict=True)
        return np.concatenate(stored), np.concatenate(margins)
