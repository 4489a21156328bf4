"""A small corpus of model-written, model-labelled headlines, with their recorded embeddings.

To record them again, with the reference implementation and not with Tamiz's own:

    uv run --with sentence-transformers python -m tests.quality.corpus
"""

import csv
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
with (HERE / "headlines.tsv").open(encoding="utf-8") as lines:
    TOPICS, HEADLINES = zip(*list(csv.reader(lines, delimiter="\t"))[1:], strict=True)
DESCRIPTIONS = {
    "weather": "el tiempo y las tormentas",
    "medicine": "illness and how it is treated",
    "football": "fotboll",
    "courts": "crime and punishment",
    "space": "太空探索和天文学",
    "cooking": "Kochen und Rezepte",
}
TEXTS = [*HEADLINES, *DESCRIPTIONS.values()]


def recorded():
    """Each text's embedding under the default encoder."""
    return dict(zip(TEXTS, np.load(HERE / "embeddings.npy"), strict=True))


if __name__ == "__main__":
    from sentence_transformers import SentenceTransformer

    from app.domain.choices import DEFAULT_ENCODER

    found = SentenceTransformer(DEFAULT_ENCODER).encode(TEXTS)
    np.save(
        HERE / "embeddings.npy", np.rint(127 * found / abs(found).max(axis=1, keepdims=True)).astype(np.int8)
    )
