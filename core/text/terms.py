"""Split many texts into words at once, and turn the words into terms."""

import re
import secrets
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from icu4py.breakers import WordBreaker

from core.arrays import Floats, Ints, kernel
from core.rows import Rows
from core.text.words import LONGEST_FOLDED, NO_TERM, fold, term_of

TITLE_WEIGHT = 1.5
"""How many occurrences in the text one occurrence in the title is worth."""

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words, so a dictionary must.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f\U00020000-\U000323af]"
)
# "AT&T" is one word, and so is one with a soft hyphen or a zero-width joiner inside.
_JOINERS = "&\u00ad\u200c\u200d"
_LAST_LETTER = 0x323AF


def _letter(char: str) -> int:
    """A character's lower case, or 0 if it ends a word. "İ" lowers to two characters, and stays itself."""
    if unicodedata.category(char)[0] not in "LMN" and char not in _JOINERS:
        return 0
    return ord(lower if len(lower := char.lower()) == 1 else char)


_LETTERS = np.array([_letter(chr(code)) for code in range(_LAST_LETTER + 2)], np.uint32)
# A slot holds half of a word's hash beside its term, in one number, so threads need no lock.
_known_words = np.zeros(2**20, np.uint64)
# Nobody can craft a word that takes another's slot. No result depends on the value.
_SEED = np.uint64(secrets.randbits(63))


@kernel
def _split(chars: Ints, letters: Ints, seed: np.uint64) -> tuple[Ints, Ints]:
    """Every word's hash and span. The text must end between words."""
    hashes = np.empty(len(chars) // 2 + 1, np.uint64)
    spans = np.empty((len(hashes), 2), np.int32)
    count, start, state = 0, 0, seed
    for at in range(len(chars)):
        letter = letters[min(chars[at], len(letters) - 1)]
        # Always writing, and counting only at a word's end, spares a branch that no processor predicts.
        hashes[count], spans[count, 0], spans[count, 1] = state, start, at
        count += (letter == 0) & (at > start)
        mixed = (state ^ np.uint64(letter)) * np.uint64(0x9E3779B97F4A7C15)
        state = mixed ^ (mixed >> np.uint64(29)) if letter else seed
        start = start if letter else at + 1
    return hashes[:count], spans[:count]


@kernel
def _recall(hashes: Ints, known_words: Ints) -> tuple[Ints, Ints]:
    """The terms of the words seen before, and the places of the others."""
    terms, unknown, count = np.empty(len(hashes), np.uint32), np.empty(len(hashes), np.int64), 0
    for at in range(len(hashes)):
        entry = known_words[hashes[at] & np.uint64(len(known_words) - 1)]
        terms[at], unknown[count] = np.uint32(entry), at
        count += (entry ^ hashes[at]) >> np.uint64(32) != 0
    return terms, unknown[:count]


@kernel
def _by_document(
    terms: Ints, spans: Ints, ends: Ints, title_weight: float
) -> tuple[Ints, Ints, Floats, Ints]:
    """Drop the words without a term. `ends` holds the end of each title and each text, in turn."""
    starts, values = np.zeros(len(ends) // 2 + 1, np.int64), np.empty(len(terms), np.float32)
    at = count = 0
    for field, end in enumerate(ends):
        value = 1.0 if field % 2 else title_weight
        while at < len(terms) and spans[at, 0] < end:
            term = terms[at]
            terms[count], values[count] = term, value
            spans[count, 0], spans[count, 1] = spans[at, 0], spans[at, 1]
            count += term != NO_TERM
            at += 1
        starts[field // 2 + 1] = count
    return starts, terms[:count], values[:count], spans[:count]


def _code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _spaced(text: str) -> str:
    if text.isascii() or not _UNSPACED.search(text):
        return text
    return " ".join(WordBreaker(text, "und")).replace(" & ", "&")


def plain_words(text: str) -> str:
    """A text's words, folded, with one space on each side, so that a phrase is found by `in`.

    A script without spaces is cut into characters: a dictionary may cut a phrase in two ways.
    """
    spaced = _UNSPACED.sub(r" \g<0> ", text) + " "
    _, spans = _split(_code_points(spaced), _LETTERS, _SEED)
    return fold(" ".join(["", *(spaced[start:end][:LONGEST_FOLDED] for start, end in spans.tolist()), ""]))


@dataclass(frozen=True)
class Terms:
    """The terms of some documents, with the words that they came from."""

    sequence: Rows
    """Each document's terms in reading order. A value is what that one occurrence weighs."""
    counts: Rows
    """Each document's distinct terms and their summed weights."""
    text: str
    spans: Ints

    def __len__(self) -> int:
        return len(self.counts)

    def words(self, places: Ints) -> list[str]:
        """The words, in lower case, at some places of `sequence.terms`."""
        return [self.text[start:end].lower() for start, end in self.spans[places].tolist()]

    def names(self) -> dict[int, str]:
        """For each term, the first word that gave it."""
        terms, places = np.unique(self.sequence.terms, return_index=True)
        return dict(zip(terms.tolist(), self.words(places), strict=True))


def read_terms(documents: Iterable[tuple[str, str]]) -> Terms:
    """Read the terms of (title, text) pairs.

    >>> list(read_terms([("Rates", "The bank cut its rate.")]).names().values()).count("rates")
    1
    """
    fields = [_spaced(field) for document in documents for field in document]
    text = " ".join([*fields, ""])
    hashes, spans = _split(_code_points(text), _LETTERS, _SEED)
    terms, unknown = _recall(hashes, _known_words)
    if len(unknown):
        new, firsts, repeats = np.unique(hashes[unknown], return_index=True, return_inverse=True)
        words = spans[unknown[firsts]].tolist()
        found = np.array([term_of(text[start:end]) for start, end in words], np.uint64)
        terms[unknown] = found[repeats]
        _known_words[new % len(_known_words)] = new >> 32 << 32 | found
    ends = np.array([len(field) + 1 for field in fields], np.int64).cumsum()
    starts, terms, values, spans = _by_document(terms, spans, ends, TITLE_WEIGHT)
    sequence = Rows(starts, terms, values)
    return Terms(sequence, sequence.merged(), text, spans)
