"""From a word to its term, by one rule for all languages, so that none has to be detected."""

import re
import threading
import unicodedata

import Stemmer
import xxhash

from core.text.stop_words import STOP_WORDS

NO_TERM = 0
MAX_WORD_LENGTH = 40
MAX_FOLDED_LENGTH = 4 * MAX_WORD_LENGTH
"""Folding takes time by the square of a run of combining marks, so a word is cut here first."""
MAX_DIGITS = 4
"""Longer numbers are amounts and serial numbers, which would fill the vocabulary."""
SHORT_WORD_LENGTH = 3
"""In words this short an accent or a last vowel tells words apart, as in Spanish "año" and "ano"."""

# The kinds of word. All but the first give a term only in some places.
WORD, STOP_WORD, NUMBER, LETTER = range(4)

_ACCENTS = re.compile("[\u0300-\u036f]")
# Inflections of Romance and Germanic languages. Seven letters stay, or "internet" would be "intern".
_INFLECTED = re.compile(r"(.{7,}?)(?:[aeiou][dnrst]?|na|nd|ment|ci|ng|sk)+")
_LANGUAGE_OF_SCRIPT = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "DEVANAGARI": "hindi"}
_stemmers = {script: Stemmer.Stemmer(name, maxCacheSize=0) for script, name in _LANGUAGE_OF_SCRIPT.items()}
_english = Stemmer.Stemmer("english", maxCacheSize=0)
_stemming = threading.Lock()


def fold(text: str) -> str:
    """Remove the differences that readers do not see as spelling: case, width and ligatures."""
    return unicodedata.normalize("NFKC", text).casefold()


def classify(word: str) -> tuple[int, int]:
    """The stable 32-bit id of a word's term, or `NO_TERM`, and the word's kind."""
    word = fold(word[:MAX_FOLDED_LENGTH]).strip("&")
    if not 0 < len(word) <= (MAX_DIGITS if word.isdigit() else MAX_WORD_LENGTH):
        return NO_TERM, WORD
    if word in STOP_WORDS:
        # With a mark, so that "WHO" and "ALS" are not the stems of "whos" and "alses".
        return term_id(f"{word}!"), STOP_WORD
    if word.isdigit() or (len(word) == 1 and word.isascii()):
        return term_id(word), NUMBER if word.isdigit() else LETTER
    with _stemming:
        return term_id(_stem(word)), WORD


def term_id(text: str) -> int:
    return xxhash.xxh32_intdigest(text.encode()) or 1


def _stem(word: str) -> str:
    script = "LATIN" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]
    if script == "LATIN":
        return _latin_stem(word)
    return _stemmers[script].stemWord(word) if script in _stemmers else word


def _latin_stem(word: str) -> str:
    """One rule for every language in the Latin script. Codes such as "rtx4090ti" stay whole."""
    if len(word) > SHORT_WORD_LENGTH and not word.isascii():
        word = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    if not word.isalpha():
        return word
    stem: str = _english.stemWord(word)
    if len(stem) > SHORT_WORD_LENGTH + 1 and stem[-1] in "aeio":
        stem = stem[:-1]
    inflected = _INFLECTED.fullmatch(stem)
    return inflected[1] if inflected else stem
