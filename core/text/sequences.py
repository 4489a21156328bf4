"""Choose the words of a text that give terms, by their kind, their case and the characters around them."""

import numpy as np

from core.arrays import Floats, Ints, kernel
from core.text.words import LETTER, NO_TERM, NUMBER, STOP_WORD, WORD

_SPACE, _HASH, _PLUS, _COMMA, _HYPHEN, _DOT, _ZERO, _NINE, _A, _Z = map(ord, " #+,-.09AZ")
_OPENING = tuple(map(ord, '([«"/“‘–'))
# "a" and "I" are English words, and "e", "o" and "y" Romance ones.
_ONE_LETTER_WORDS = tuple(map(ord, "aeiIoy"))


@kernel
def _is_capital(char: int) -> bool:
    return bool(_A <= char <= _Z)


@kernel
def _is_digit(char: int) -> bool:
    return bool(_ZERO <= char <= _NINE)


@kernel
def _combined(term: np.uint32, other: np.uint32 | int) -> np.uint32:
    mixed = (np.uint64(term) << np.uint64(32) | np.uint64(other)) * np.uint64(0x9E3779B97F4A7C15)
    return np.uint32(
        (mixed ^ mixed >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(32) | np.uint64(1)
    )


@kernel
def _is_in_capitals(chars: Ints, start: int, end: int) -> bool:
    """Whether a field is over three words in Latin capitals alone, so that those mark no acronym."""
    spaces = capitals = others = 0
    for at in range(start, end):
        if _is_capital(chars[at] - 32):
            return False
        spaces += chars[at] == _SPACE
        capitals += _is_capital(chars[at])
        others += chars[at] > 127
    return spaces > 3 and capitals > others


@kernel
def _starts_word(chars: Ints, at: int) -> bool:
    return bool(at == 0 or chars[at - 1] <= _SPACE or chars[at - 1] in _OPENING)


@kernel
def _stands_alone(chars: Ints, start: int, end: int) -> bool:
    """False for a part of "U.S.", "it's" or "1,250.5". The text ends with a space."""
    if not (_starts_word(chars, start) or chars[start - 1] == _HYPHEN):
        return False
    if chars[end] not in (_DOT, _COMMA):
        return True
    return not (_is_digit(chars[end + 1]) or _is_capital(chars[end + 1]) or _is_capital(chars[end + 1] - 32))


@kernel
def _has_leading_dot(chars: Ints, start: int, has_capitals: bool) -> bool:
    """True in ".NET" and "ASP.NET", and not in a host name or where a space is missing after a sentence."""
    return bool(start > 0 and chars[start - 1] == _DOT and (has_capitals or _starts_word(chars, start - 1)))


@kernel
def to_sequences(
    chars: Ints, entries: Ints, spans: Ints, ends: Ints, title_weight: float, number_weight: float
) -> tuple[Ints, Ints, Floats, Ints]:
    """Each document's terms in reading order: row starts, terms, weights and spans.

    An entry is a word's kind above its term. `ends` holds the end of each title and each text, in turn.
    """
    starts, size = np.zeros(len(ends) // 2 + 1, np.int64), 2 * len(entries) + 1
    terms, values, places = (
        np.empty(size, np.uint32),
        np.empty(size, np.float32),
        np.empty((size, 2), np.int32),
    )
    at = count = field_start = 0
    for field, field_end in enumerate(ends):
        weight, in_capitals = (
            1.0 if field % 2 else title_weight,
            _is_in_capitals(chars, field_start, field_end),
        )
        word_end = -2
        while at < len(entries) and spans[at, 0] < field_end:
            term, kind = np.uint32(entries[at]), int(entries[at] >> np.uint64(32)) & 3
            start, end, value = spans[at, 0], spans[at, 1], weight
            at += 1
            has_capitals = _is_capital(chars[end - 1]) & (not in_capitals)
            kept = (kind == WORD) | ((kind == STOP_WORD) & has_capitals)
            if chars[end] == _PLUS and chars[end + 1] == _PLUS and kind != NUMBER:  # C++
                term, end, kept = _combined(term, _PLUS), end + 2, True
            elif kind == LETTER and chars[end] == _HASH:  # C#
                term, end, kept = _combined(term, _HASH), end + 1, True
            elif kind >= NUMBER:
                if not _stands_alone(chars, start, end) or chars[start] in _ONE_LETTER_WORDS:
                    continue
                if end - start == 1 and word_end == start - 1:  # hepatitis C, type 1
                    terms[count], values[count] = _combined(terms[count - 1], term), weight
                    places[count, 0], places[count, 1] = places[count - 1, 0], end
                    count += 1
                kept, value = kind == NUMBER or (has_capitals and chars[start] != _A), number_weight
            elif kind == WORD and _has_leading_dot(chars, start, has_capitals):
                term, start = _combined(term, _DOT), start - 1
            terms[count], values[count], places[count, 0], places[count, 1] = term, value, start, end
            kept &= term != NO_TERM
            count += kept
            word_end = end if kept & (kind == WORD) else -2
        starts[field // 2 + 1], field_start = count, field_end
    return starts, terms[:count], values[:count], places[:count]
