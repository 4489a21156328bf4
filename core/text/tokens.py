"""Split texts into the tokens that queries match: whole words, folded and not stemmed.

In a script without spaces each character is a token, since a dictionary may cut one phrase in two ways.
So is each Korean syllable, which lets a word match before its particle.
"""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.arrays import Ints, kernel
from core.text.folding import (
    CAPITAL,
    CODE_MASK,
    DIGIT,
    HANGUL,
    KIND_SHIFT,
    LETTER,
    MARK,
    SEPARATOR,
    UNSPACED_LETTER,
    folded_chars,
)

# A token's flags. Those that a query's token has, the document's must have too.
ACRONYM = 1
"""Two or three capitals, or letters with dots between them: "US" and "U.S."."""
AFTER_DOT = 2
"""As in ".NET"."""
STARTS_WORD = 4
"""The first syllable of a Korean word."""
UNSPACED = 8
MAX_ACRONYM_LENGTH = 3

SEED = np.uint64(secrets.randbits(63))
"""Nobody can craft a word with the hash of another. No result depends on the value."""
_SPACE, _HASH, _AMPERSAND, _PLUS, _DOT = map(ord, " #&+.")
_GAP = "\n\n\n"
"""Around each text, so that looking ahead or back never reaches another."""


class Tokens(NamedTuple):
    """The tokens of some texts, in reading order."""

    bounds: Ints
    """Each text's first token, and then the number of tokens."""
    hashes: Ints
    flags: Ints
    starts: Ints
    """Where each token starts in `chars`, and then the length of `chars`."""
    chars: Ints
    """Each token's folded code points, and a space."""
    spans: Ints
    """Each token's start and end in its own text."""

    def words(self, first: int, end: int) -> list[str]:
        return self.chars[self.starts[first] : self.starts[end]].tobytes().decode("utf-32-le").split()


@kernel
def mix(state: np.uint64, value: np.uint64) -> np.uint64:
    """One step of the hash of a sequence."""
    mixed = (np.uint64(state) ^ np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    return np.uint64(mixed ^ mixed >> np.uint64(29))


@kernel
def _kind(char: int) -> int:
    return char >> KIND_SHIFT & 7


@kernel
def _is_in_word(char: int) -> bool:
    return LETTER <= _kind(char) <= MARK


@kernel
def _word_end(chars: Ints, start: int) -> tuple[int, int]:
    """Where a word of a script with spaces ends, and its flags."""
    end, capitals, flags = start, CAPITAL, 0
    while _is_in_word(chars[end]) or (chars[end] == _AMPERSAND and _is_in_word(chars[end + 1])):  # AT&T
        capitals &= chars[end]
        end += 1
    if capitals and 1 < end - start <= MAX_ACRONYM_LENGTH:
        flags = ACRONYM
    if _kind(chars[start]) == DIGIT:
        return end, flags
    if chars[start - 1] == _DOT and (
        chars[start] & CAPITAL or (_kind(chars[start - 2]) == SEPARATOR and chars[start - 2] != _DOT)
    ):
        flags |= AFTER_DOT
    if chars[end] == _PLUS and chars[end + 1] == _PLUS:  # C++
        return end + 2, 0
    if end - start == 1:
        if chars[end] == _HASH:  # C#
            return end + 1, 0
        while chars[end] == _DOT and _kind(chars[end + 1]) == LETTER and not _is_in_word(chars[end + 2]):
            end, flags = end + 2, ACRONYM
    return end, flags


@kernel
def _split(
    chars: Ints, offsets: Ints, ends: Ints, seed: np.uint64
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints]:
    size = len(chars)
    bounds, hashes, flags = (
        np.zeros(len(ends) + 1, np.int64),
        np.empty(size, np.uint64),
        np.empty(size, np.uint8),
    )
    starts, written, spans = (
        np.zeros(size, np.int32),
        np.empty(2 * size, np.uint32),
        np.empty((size, 2), np.int32),
    )
    at, count, length, origin = len(_GAP), 0, 0, len(_GAP)
    for text, text_end in enumerate(ends):
        while at < size and offsets[at] < text_end:
            kind, end = _kind(chars[at]), at + 1
            if kind in (SEPARATOR, MARK):
                at = end
                continue
            if kind >= UNSPACED_LETTER:
                while _kind(chars[end]) == MARK:
                    end += 1
                flags[count] = UNSPACED | STARTS_WORD * (kind == HANGUL and _kind(chars[at - 1]) == SEPARATOR)
            else:
                end, flags[count] = _word_end(chars, at)
            state = seed
            for char in chars[at:end]:
                if char != _DOT:
                    written[length], state = char & CODE_MASK, mix(state, char & CODE_MASK)
                    length += 1
            written[length] = _SPACE
            hashes[count] = state
            spans[count, 0] = offsets[at] - origin
            spans[count, 1] = max(offsets[end], offsets[end - 1] + 1) - origin
            at, count, length = end, count + 1, length + 1
            starts[count] = length
        bounds[text + 1], origin = count, text_end
    return bounds, hashes[:count], flags[:count], starts[: count + 1], written[:length], spans[:count]


def tokenize(texts: Sequence[str]) -> Tokens:
    """
    >>> tokenize(["U.S. price-war, AT&T and C++"]).words(0, 6)
    ['us', 'price', 'war', 'at&t', 'and', 'c++']
    """
    ends = np.cumsum([len(_GAP), *(len(text) + len(_GAP) for text in texts)])[1:]
    return Tokens(*_split(*folded_chars(_GAP.join(["", *texts, ""])), ends, SEED))
