"""Find near copies: the same story with another byline, headline or last paragraph.

A signature is a one-permutation MinHash (Li, Owen and Zhang, 2012) of a text's 8-byte shingles.
Candidates come from bands of the signature, so a look-up costs the same however many are held.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from core.arrays import Ints, kernel

BINS = 32
WINDOW = 2**16
"""How many of the latest documents a new one is compared with."""
MIN_RESEMBLANCE = 0.7
"""Templated reports that differ only in their names and figures stay below this."""

_BAND = 3
_EMPTY = 0
BLANK = np.full(BINS, _EMPTY, np.uint16)
"""The signature that resembles no other."""
_MIX = np.uint64(0x9E3779B97F4A7C15)
# ASCII case, spacing and punctuation are what outlets change freely.
_SIGNIFICANT = np.array(
    [byte if byte > 127 else ord(chr(byte).lower()) * chr(byte).isalnum() for byte in range(256)], np.uint8
)


@kernel
def _sign(text: Ints, ends: Ints, significant: Ints) -> Ints:
    signatures = np.full((len(ends), BINS), _EMPTY, np.uint16)
    kept, highest, start = np.empty(len(text) + 1, np.uint8), np.empty(BINS, np.uint64), 0
    for row, end in enumerate(ends):
        count = 0
        for at in range(start, end):
            kept[count] = significant[text[at]]
            count += kept[count] != 0
        highest[:] = 0
        shingle = np.uint64(0)
        for at in range(count):
            shingle = shingle << np.uint64(8) | np.uint64(kept[at])
            mixed = (shingle ^ shingle >> np.uint64(31)) * _MIX
            place = int(mixed >> np.uint64(59))
            highest[place] = max(highest[place], mixed)
        for place in range(BINS):
            if highest[place]:
                signatures[row, place] = np.uint16(highest[place] >> np.uint64(24)) | np.uint16(1)
        start = end
    return signatures


def sign(texts: Sequence[bytes]) -> Ints:
    """One row of `BINS` uint16 for each UTF-8 text."""
    ends = np.array([len(text) for text in texts], np.int64).cumsum()
    return _sign(np.frombuffer(b"".join(texts), np.uint8), ends, _SIGNIFICANT)


@kernel
def _resemblance(one: Ints, other: Ints) -> float:
    same = filled = 0
    for place in range(BINS):
        same += (one[place] == other[place]) & (one[place] != _EMPTY)
        filled += (one[place] != _EMPTY) | (other[place] != _EMPTY)
    return same / max(filled, 1)


def resemble(one: Ints, other: Ints) -> bool:
    return _resemblance(one, other) >= MIN_RESEMBLANCE


@kernel
def _add(held: Ints, held_numbers: Ints, bands: Ints, signatures: Ints, numbers: Ints) -> Ints:
    originals = np.zeros(len(numbers), np.int64)
    for row, number in enumerate(numbers):
        signature, best = signatures[row], MIN_RESEMBLANCE
        held[number % WINDOW], held_numbers[number % WINDOW] = signature, number
        for first in range(0, BINS - _BAND + 1, _BAND):
            key = np.uint64(first)
            for place in range(first, first + _BAND):
                key = key << np.uint64(16) | np.uint64(signature[place])
            band = key * _MIX >> np.uint64(43)
            slot = bands[band]
            resemblance = _resemblance(signature, held[slot]) if 0 < held_numbers[slot] < number else 0.0
            if resemblance >= best:
                originals[row], best = held_numbers[slot], resemblance
            bands[band] = number % WINDOW
    return originals


class RecentSignatures:
    """The signatures of the latest `WINDOW` documents, in fixed memory."""

    def __init__(self) -> None:
        self._held = np.zeros((WINDOW, BINS), np.uint16)
        self._numbers = np.zeros(WINDOW, np.int64)
        self._bands = np.zeros(2**21, np.uint16)

    def add(self, signatures: Ints, numbers: Ints) -> Ints:
        """Hold documents under rising numbers. Gives the number of the earlier one that each copies, or 0."""
        return _add(self._held, self._numbers, self._bands, signatures, numbers)

    def forget(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            if self._numbers[number % WINDOW] == number:
                self._held[number % WINDOW] = BLANK
