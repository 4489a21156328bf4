"""From typed words to the phrases that they stand for."""

from collections.abc import Sequence
from itertools import pairwise

from core.query.tree import Phrase, Word
from core.text.tokens import ACRONYM, AFTER_DOT, MAX_ACRONYM_LENGTH, UNSPACED, tokenize


def _as_meant(text: str, words: list[Word]) -> Phrase:
    """Keep only the flags that the writer of a phrase means to require."""
    # In "NEW YORK" the capitals mark no acronym.
    all_capitals = text.isupper() and any(
        len(w.text) > MAX_ACRONYM_LENGTH and w.text.isalpha() for w in words
    )

    def flags(place: int, word: Word) -> int:
        kept = word.flags & ~AFTER_DOT if place else word.flags
        return kept & ~ACRONYM if all_capitals or word.is_prefix or word.flags & AFTER_DOT else kept

    return tuple(word._replace(flags=flags(place, word)) for place, word in enumerate(words))


def read_phrases(texts: Sequence[str], *, with_prefixes: bool = False) -> list[Phrase]:
    """A text without words gives an empty phrase. With `with_prefixes`, a star after a word counts."""
    tokens = tokenize(texts)
    columns = tokens.words(0, len(tokens.hashes)), tokens.hashes.tolist(), tokens.flags.tolist()
    found = list(zip(*columns, tokens.spans[:, 1].tolist(), strict=True))
    return [
        _as_meant(
            text,
            [
                Word(word, hash, flags, with_prefixes and text[end : end + 1] == "*" and not flags & UNSPACED)
                for word, hash, flags, end in found[first:last]
            ],
        )
        for text, (first, last) in zip(texts, pairwise(tokens.bounds.tolist()), strict=True)
    ]
