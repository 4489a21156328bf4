"""Fold characters for queries: case, width and accents make no difference."""

import re
import unicodedata
from functools import cache

import numpy as np

from core.arrays import Ints, kernel

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words.
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f\U00020000-\U000323af]"
)
LAST_LETTER = 0x323AF

# The kinds of character. A `MARK` belongs to the letter before it, and `HANGUL` begins a Korean syllable.
SEPARATOR, LETTER, DIGIT, MARK, UNSPACED_LETTER, HANGUL = range(6)
CODE_MASK, KIND_SHIFT, CAPITAL = 2**21 - 1, 21, 2**24
"""A folded character is one number: its code point, its kind and whether it was a capital."""

# Accents, Hebrew and Arabic vowel signs, the soft hyphen, joiners, direction marks and variation selectors.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670\u00ad\u200c-\u200f\u2060"
    "\ufe00-\ufe0f\ufeff]"
)
# Unicode does not decompose these. It calls the last a letter, and it is written as an apostrophe.
_PLAIN = str.maketrans({"ı": "i", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ʼ": "'"})


def fold(text: str) -> str:
    """
    >>> fold("İstanbul Nestlé Straße")
    'istanbul nestle strasse'
    """
    if text.isascii():
        return text.lower()
    lower = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return _IGNORED.sub("", lower).translate(_PLAIN)


def _kind(char: str) -> int:
    category = unicodedata.category(char)[0]
    if category == "M" or "\u1160" <= char <= "\u11ff":
        return MARK
    if category not in "LN":
        return SEPARATOR
    if "\u1100" <= char < "\u1160":
        return HANGUL
    return UNSPACED_LETTER if UNSPACED.match(char) else LETTER if category == "L" else DIGIT


@cache
def _table() -> tuple[Ints, Ints]:
    """For each code point, where its folded characters start; and those characters."""
    starts, entries = [0], list[int]()
    for char in map(chr, range(LAST_LETTER + 2)):
        category = unicodedata.category(char)
        # A symbol such as "™" decomposes into letters, which would join the word before it.
        if category in ("So", "Sc", "Cn", "Co", "Cs"):
            entries.append(ord(" "))
        # Most of Unicode is Han, which needs no folding.
        elif "\u3400" <= char <= "\u9fff" or "\U00020000" <= char < "\U0002f800" or char >= "\U00030000":
            entries.append(ord(char) | UNSPACED_LETTER << KIND_SHIFT)
        else:
            entries += [
                ord(each) | _kind(each) << KIND_SHIFT | CAPITAL * char.isupper() for each in fold(char)
            ]
        starts.append(len(entries))
    return np.array(starts, np.int32), np.array(entries, np.uint32)


@kernel
def _fold(codes: Ints, starts: Ints, entries: Ints) -> tuple[Ints, Ints]:
    size = len(codes)
    for code in codes:
        if 127 < code <= LAST_LETTER:
            size += starts[code + 1] - starts[code] - 1
    chars, offsets, count = np.empty(size, np.uint32), np.empty(size, np.int32), 0
    for at, code in enumerate(codes):
        if code <= 127:
            chars[count], offsets[count] = entries[code], at
            count += 1
        else:
            row = min(code, LAST_LETTER + 1)
            for entry in range(starts[row], starts[row + 1]):
                chars[count], offsets[count] = entries[entry], at
                count += 1
    return chars, offsets


def folded_chars(text: str) -> tuple[Ints, Ints]:
    """A text's folded characters, and the offset in the text of each."""
    return _fold(np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32), *_table())
