"""A profile's description and examples, as a training set."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from app.domain.content import Readable, as_bytes, keys_of
from app.runtime.vectorizer import Embed, read_documents
from core.space import Space
from core.text.descriptions import split_description
from core.text.terms import count_terms
from core.training_set import Origin, TrainingSet
from core.vectors import Vectors


class Written(NamedTuple):
    text: str
    origin: Origin
    relevant: bool


def written(description: str | None, examples: Sequence[str]) -> tuple[Written, ...]:
    """What the description asks for, what it excludes, and then the examples."""
    wanted, excluded = split_description(description or "")
    texts = [
        Written(wanted, Origin.DESCRIPTION, True),
        *(Written(text, Origin.DESCRIPTION, False) for text in excluded),
        *(Written(text, Origin.EXAMPLE, True) for text in examples),
    ]
    has_terms = np.diff(count_terms([("", each.text) for each in texts]).starts) > 0
    return tuple(compress(texts, has_terms))


def description_note(description: str | None) -> str | None:
    """What to tell someone whose description is of no use."""
    if not (description or "").strip() or any(each.relevant for each in written(description, [])):
        return None
    return (
        "The description gives nothing to go on: it has only function words, symbols or what to leave out. "
        "Name the subject, as in “central banks and interest rates”."
    )


def encode_writing(space: Space, embed: Embed | None, texts: Sequence[Written]) -> TrainingSet:
    contents, origins = [("", each.text) for each in texts], np.array([each.origin for each in texts], int)
    documents = read_documents([Readable(*content) for content in contents], embed)
    vectors = [
        space.encode(documents.take(np.flatnonzero(origins == origin)), as_query=origin == Origin.DESCRIPTION)
        for origin in (Origin.DESCRIPTION, Origin.EXAMPLE)
    ]
    relevant = np.array([each.relevant for each in texts], bool)
    return TrainingSet(
        Vectors.join(vectors), relevant, np.ones(len(texts)), origins, keys_of(as_bytes(contents))
    )
