"""What people might want from a corpus: a topic, a name or something that it lacks."""

import json
import re
import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import numpy as np

from app.domain.content import Content
from core.arrays import Flags
from core.text.stop_words import STOP_WORDS

_WRITTEN = json.loads(Path(__file__).with_name("interests.json").read_bytes())
_PUNCTUATION = str.maketrans(string.punctuation, " " * len(string.punctuation))
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,}(?: [A-Z][a-z]{2,})?(?= [a-z]|[,.'])")
_LONG_WORD = re.compile(r"\b[a-zà-ÿ]{4,20}\b")
STEM_LENGTH = 7


class Interest(NamedTuple):
    name: str
    truth: Flags
    descriptions: Sequence[str]


def topics(corpus: str, labels: Sequence[Sequence[str]]) -> list[Interest]:
    """The corpus's own topics, and the unions and differences of them that have a description."""
    described, found = _WRITTEN.get(corpus, {}), []
    for name in sorted({*described, *(topic for some in labels for topic in some)}):
        wanted, _, unwanted = name.partition(" - ")
        members = set(wanted.split("+"))
        truth = np.array([not members.isdisjoint(some) and unwanted not in some for some in labels])
        found.append(Interest(name, truth, described.get(name, ())))
    return found


def subtopics(
    contents: Sequence[Content], labels: Sequence[Sequence[str]], count: int, rng: np.random.Generator
) -> list[Interest]:
    """Rare and narrow interests: the documents with a word that belongs mostly to one topic."""
    places = defaultdict(list)
    for place, (title, text) in enumerate(contents):
        for word in set(_LONG_WORD.findall(f"{title} {text}".lower())):
            places[word[:STEM_LENGTH]].append((place, word))
    found = []
    for stem in rng.permutation(sorted(places)).tolist():
        if len(found) < count and 12 <= len(places[stem]) <= 0.04 * len(contents):
            rows, words = map(list, zip(*sorted(places[stem]), strict=True))
            shared = Counter(topic for row in rows for topic in labels[row])
            if max(shared.values(), default=0) >= 0.85 * len(rows):
                truth = np.bincount(rows, minlength=len(contents)) > 0
                found.append(Interest(stem, truth, [mode(words)]))
    return found


def absent(count: int) -> list[Interest]:
    """Interests that none of so many documents touches."""
    return [Interest(text, np.zeros(count, bool), [text]) for text in _WRITTEN["absent"]]


def names(contents: Sequence[Content], count: int, rng: np.random.Generator) -> list[Interest]:
    """Names drawn from the documents. Whatever mentions one is relevant to it."""
    texts = [f"{title}\n{text}" for title, text in contents]
    seen, words = (
        Counter(name for text in texts for name in set(_CAPITALISED.findall(text))),
        set(" ".join(texts).split()),
    )
    usable = [
        name
        for name, times in sorted(seen.items())
        if times >= 4 and (" " in name or name.lower() not in words) and name.lower() not in STOP_WORDS
    ]
    spaced = (
        [f" {' '.join(text.lower().translate(_PUNCTUATION).split())} " for text in texts] if usable else []
    )
    return [
        Interest(name, np.array([f" {name.lower()} " in text for text in spaced]), [name])
        for name in rng.permutation(usable)[:count].tolist()
    ]
