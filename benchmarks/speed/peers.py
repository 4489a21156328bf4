"""What people would use instead, scoring in memory and storing nothing. Each gives documents a second."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer
from vowpalwabbit import Workspace

from benchmarks.speed.workload import BATCH, Document, seconds

FEATURES = 2**18
WABBIT_DOCUMENTS = 2000


def _texts(documents: Sequence[Document]) -> list[str]:
    return [f"{document['title']} {document['text']}" for document in documents]


def scikit_learn(documents: Sequence[Document], profiles: int) -> float:
    """Hashed words times one dense matrix that stacks every profile's weights."""
    # Character pairs are its usual way with a script that has no spaces.
    is_chinese = (
        not all(text.isascii() for text in _texts(documents[:20])) and " " not in documents[0]["text"][:20]
    )
    words = {"analyzer": "char", "ngram_range": (2, 2)} if is_chinese else {"stop_words": "english"}
    hashing, texts = HashingVectorizer(n_features=FEATURES, dtype=np.float32, **words), _texts(documents)
    weights = np.full((FEATURES, profiles), 0.01, np.float32)
    return len(texts) / seconds(
        lambda: [np.nonzero(hashing.transform(batch) @ weights > 9) for batch in batched(texts, BATCH)]
    )


def vowpal_wabbit(documents: Sequence[Document], profiles: int) -> float:
    """One against all. It splits at spaces only, so on Chinese it is fast and finds no words."""
    model, syntax = Workspace(quiet=True, b=26, oaa=max(profiles, 2)), str.maketrans("|:\n", "   ")
    texts = _texts(documents[:WABBIT_DOCUMENTS])
    for number, text in enumerate(texts[:1000]):
        model.learn(f"{number % profiles + 1} | {text.lower().translate(syntax)}")
    return len(texts) / seconds(
        lambda: [model.predict(f"| {text.lower().translate(syntax)}") for text in texts]
    )
