"""Split many texts into words at once, and turn the words into terms."""

import secrets
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

import numpy as np
from icu4py.breakers import WordBreaker

from core.arrays import Ints, kernel
from core.hyperparameters import HAND_SET
from core.rows import Rows
from core.text.folding import LAST_LETTER, UNSPACED
from core.text.sequences import to_sequences
from core.text.words import classify

CHARACTERS_AT_A_TIME = 1_000_000
"""Reading takes some twenty bytes of memory for each."""

# "AT&T" is one word, and so is one with a soft hyphen or a zero-width joiner inside.
_JOINERS = "&\u00ad\u200c\u200d"


def _letter(char: str) -> int:
    """A character's lower case, or 0 if it ends a word. "İ" lowers to two characters, and stays itself."""
    if unicodedata.category(char)[0] not in "LMN" and char not in _JOINERS:
        return 0
    return ord(lower if len(lower := char.lower()) == 1 else char)


_LETTERS = np.array([_letter(chr(code)) for code in range(LAST_LETTER + 2)], np.uint32)
# A slot holds 30 bits of a word's hash, its kind and its term in one number, so threads need no lock.
_CHECK_SHIFT = 34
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
def _look_up(hashes: Ints, known_words: Ints) -> tuple[Ints, Ints]:
    """The cache's entries for the words seen before, and the places of the others."""
    entries, unknown, count = np.empty(len(hashes), np.uint64), np.empty(len(hashes), np.int64), 0
    for at in range(len(hashes)):
        entry = known_words[hashes[at] & np.uint64(len(known_words) - 1)]
        entries[at], unknown[count] = entry, at
        count += (entry ^ hashes[at]) >> np.uint64(_CHECK_SHIFT) != 0
    return entries, unknown[:count]


def _code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _spaced(text: str) -> str:
    if text.isascii() or not UNSPACED.search(text):
        return text
    return " ".join(WordBreaker(text, "und")).replace(" & ", "&")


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
        return [self.text[start:end].lower().replace("\n", " ") for start, end in self.spans[places].tolist()]

    def in_lower_case(self) -> Rows:
        """Each document's terms that it writes without a capital at least once."""
        firsts = _code_points(self.text)[self.spans[:, 0]]
        return self.sequence.where(_LETTERS.take(firsts, mode="clip") == firsts).merged()

    def names(self) -> dict[int, str]:
        """For each term, the first word that gave it."""
        terms, places = np.unique(self.sequence.terms, return_index=True)
        return dict(zip(terms.tolist(), self.words(places), strict=True))


def read_words(documents: Iterable[tuple[str, str]]) -> tuple[Ints, Ints, list[str]]:
    """Every word as it stands, in lower case: its document, its place in the vocabulary, and the vocabulary.

    >>> read_words([("Rates", "the rates"), ("", "The end")])
    (array([0, 0, 0, 1, 1]), array([0, 1, 0, 1, 2]), ['rates', 'the', 'end'])
    """
    texts = [f"{_spaced(title)} {_spaced(text)} " for title, text in documents]
    hashes, spans = _split(_code_points(whole := "".join(texts)), _LETTERS, _SEED)
    _, firsts, repeats = np.unique(hashes, return_index=True, return_inverse=True)
    # In order of first use, since the hashes differ from one process to the next.
    order = np.argsort(firsts)
    rows = np.cumsum([*map(len, texts)]).searchsorted(spans[:, 0], side="right")
    return (
        rows,
        np.argsort(order)[repeats],
        [whole[start:end].lower() for start, end in spans[firsts[order]].tolist()],
    )


def read_terms(documents: Iterable[tuple[str, str]]) -> Terms:
    """Read the terms of (title, text) pairs.

    >>> list(read_terms([("Rates", "The bank cut its rate.")]).names().values()).count("rates")
    1
    """
    fields = [_spaced(field) for document in documents for field in document]
    text = " ".join([*fields, ""])
    chars = _code_points(text)
    hashes, spans = _split(chars, _LETTERS, _SEED)
    entries, unknown = _look_up(hashes, _known_words)
    if len(unknown):
        new, firsts, repeats = np.unique(hashes[unknown], return_index=True, return_inverse=True)
        classified = (classify(text[start:end]) for start, end in spans[unknown[firsts]].tolist())
        found = np.array([kind << 32 | term for term, kind in classified], np.uint64)
        entries[unknown] = found[repeats]
        _known_words[new % len(_known_words)] = new >> _CHECK_SHIFT << _CHECK_SHIFT | found
    ends = np.array([len(field) + 1 for field in fields], np.int64).cumsum()
    weights = HAND_SET.title_weight, HAND_SET.number_weight
    starts, terms, values, spans = to_sequences(chars, entries, spans, ends, *weights)
    sequence = Rows(starts, terms, values)
    return Terms(sequence, sequence.merged(), text, spans)


def count_terms(documents: Sequence[tuple[str, str]]) -> Rows:
    """The `counts` of `read_terms`, in bounded memory however many documents there are."""
    ends = accumulate(len(title) + len(text) for title, text in documents)
    parts = [
        read_terms(document for _, document in some).counts
        for _, some in groupby(zip(ends, documents, strict=True), lambda end: end[0] // CHARACTERS_AT_A_TIME)
    ]
    return parts[0] if len(parts) == 1 else Rows.join(parts)
