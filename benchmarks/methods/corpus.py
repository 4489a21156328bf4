"""A corpus's classes and terms, as the papers' experiments take them."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import Stemmer
import xxhash
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from app.connectors.files.records import Record
from core.arrays import Ints
from core.rows import Rows

_stemmer = Stemmer.Stemmer("english")


def classes_of(records: Sequence[Record], topics: Sequence[str]) -> Ints:
    return np.array([topics.index(record.topics[0]) for record in records])


@cache
def _term(word: str) -> int:
    return xxhash.xxh32_intdigest(_stemmer.stemWord(word).encode()) or 1


def sequences(records: Sequence[Record]) -> Rows:
    """Stemmed alphabetic words in reading order, without scikit-learn's stop words. Titles weigh no more."""
    words = (re.findall("[a-z]{2,}", f"{record.title} {record.text}".lower()) for record in records)
    terms = [[_term(word) for word in some if word not in ENGLISH_STOP_WORDS] for some in words]
    flat = np.array([term for some in terms for term in some], np.uint32)
    return Rows(np.cumsum([0, *map(len, terms)]), flat, np.ones(len(flat), np.float32))
