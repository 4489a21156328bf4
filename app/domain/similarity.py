"""Whether two titles or texts are versions of one. In doubt they are not, since that loses nothing."""

import html
import re
import unicodedata
from difflib import SequenceMatcher

from app.domain.fields import Fields

Words = list[str]

LONG_TEXT_WORDS = 20
"""Shorter texts, such as "No abstract available", are often equal by chance."""
_MIN_WORDS_OF_PART = 3
_MAX_WORDS_COMPARED, _MAX_LETTERS_COMPARED = 100, 60
_MARKUP_OR_ACCENT = re.compile(r"</?\w+>|[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
_NUMERAL = re.compile(r"\d+|\b[ivx]{1,4}\b")


def words(text: str) -> Words:
    """Without case, accents, punctuation or inline tags.

    >>> words("<i>Café</i>-goers &amp; tea")
    ['cafe', 'goers', 'tea']
    """
    text = html.unescape(text)
    if "<" in text or not text.isascii():
        text = _MARKUP_OR_ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _WORD.findall(text.casefold())


def overlap(one: Words, other: Words) -> float:
    """The share of the larger vocabulary that both have."""
    first, second = set(one), set(other)
    return len(first & second) / max(len(first), len(second), 1)


def is_start_of(part: Words, whole: Words) -> bool:
    """Whether a text is another cut short, perhaps in mid-word."""
    return " ".join(whole).startswith(" ".join(part))


def is_part_of(part: Words, whole: Words) -> bool:
    return len(part) >= _MIN_WORDS_OF_PART and f" {' '.join(part)} " in f" {' '.join(whole)} "


def _is_typo(one: Words, other: Words) -> bool:
    first, second = "".join(one), "".join(other)
    if first == second:
        return True
    numerals = (_NUMERAL.findall(" ".join(each)) for each in (one, other))
    if next(numerals) != next(numerals) or max(len(first), len(second)) > _MAX_LETTERS_COMPARED:
        return False
    return sorted(first) == sorted(second) or SequenceMatcher(None, first, second).ratio() >= 0.8


def differ_by_typos(one: Words, other: Words) -> bool:
    """
    >>> differ_by_typos(words("Falls in olderr men"), words("Falls in older men"))
    True
    >>> differ_by_typos(words("Falls in older women"), words("Falls in older men"))
    False
    """
    if "".join(one) == "".join(other):
        return True
    if max(len(one), len(other)) > _MAX_WORDS_COMPARED or overlap(one, other) < 0.5:
        return False
    edits = SequenceMatcher(None, one, other, autojunk=False).get_opcodes()
    return all(_is_typo(one[a:b], other[c:d]) for _, a, b, c, d in edits)


def are_versions(one: Words, other: Words) -> bool:
    """Whether two titles or texts differ only by typos, or by what one adds at its ends."""
    return is_part_of(one, other) or is_part_of(other, one) or differ_by_typos(one, other)


def are_same_long_text(one: Words, other: Words) -> bool:
    return min(len(one), len(other)) >= LONG_TEXT_WORDS and overlap(one, other) >= 0.95


def is_same_row(stored: Fields, given: Fields) -> bool:
    """Whether two texts that had the same row number are one document, perhaps corrected."""
    old_title, title, old_text, text = map(words, (stored.title, given.title, stored.text, given.text))
    pairs = (stored.published, given.published), (stored.url, given.url)
    if any(old and new and old != new for old, new in pairs):
        # A form letter or a short answer, on another day.
        return old_title == title and old_text == text and len(title + text) >= LONG_TEXT_WORDS
    if not (old_title and title):
        return bool(old_text and text) and (
            are_versions(old_text, text) or are_same_long_text(old_text, text)
        )
    if not are_versions(old_title, title):
        return len(text) >= LONG_TEXT_WORDS and old_text == text
    return not (old_text and text) or overlap(old_text, text) >= 0.5 or are_versions(old_text, text)
