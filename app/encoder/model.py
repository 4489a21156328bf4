"""Run a converted BERT model on texts."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path

import numpy as np

from core.arrays import Ints

SENTENCEPIECE_FILE, TOKENIZER_FILE = "sentencepiece.bpe.model", "tokenizer.json"
MAX_TOKENS = 128
MAX_CHARACTERS = 1000
BATCH_TOKENS = 512
MAX_THREADS = 8


def text_of(title: str, text: str) -> str:
    """What the encoder reads of a document. A cased tokenizer would cut a line in capitals into letters."""
    fields = (" ".join(field[: 4 * MAX_CHARACTERS].split()) for field in (title, text))
    lowered = (field.lower() if field.isupper() and " " in field else field for field in fields)
    return ". ".join(filter(None, lowered))[:MAX_CHARACTERS]


def _tokenizer(folder: Path) -> Callable[[str], list[str]]:
    """SentencePiece where the model has it, since it takes a ninth of the memory."""
    if (folder / SENTENCEPIECE_FILE).exists():
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_file=str(folder / SENTENCEPIECE_FILE))
        return lambda text: ["<s>", *pieces.encode(text, out_type=str), "</s>"]
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(folder / TOKENIZER_FILE)
    tokenizer.padding = tokenizer.truncation = None
    compiled, tokens = tokenizer.compile(), json.loads((folder / "vocabulary.json").read_bytes())
    return lambda text: [tokens[id] for id in compiled.encode(text).ids]


class SentenceEncoder:
    """Gives each text its mean-pooled embedding, as int8: only the direction is used."""

    def __init__(self, folder: Path) -> None:
        import ctranslate2

        threads = min(os.cpu_count() or 1, MAX_THREADS)
        self._tokenize, self._pool = _tokenizer(folder), ThreadPoolExecutor(threads, "encoder")
        self._model = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=threads, intra_threads=1
        )
        self.width: int = self._run([self._tokens("")]).shape[1]

    def _tokens(self, text: str) -> list[str]:
        *tokens, end = self._tokenize(text)
        return [*tokens[: MAX_TOKENS - 1], end]

    def _run(self, batch: list[list[str]]) -> Ints:
        means = np.array(self._model.forward_batch(batch).last_hidden_state).mean(axis=1)
        scaled: Ints = np.rint(127 * means / np.abs(means).max(axis=1, keepdims=True)).astype(np.int8)
        return scaled

    def embed(self, texts: Sequence[str]) -> Ints:
        """One row a text. A batch holds texts of one length, since padding would change the rounding."""
        tokens, by_length = [self._tokens(text) for text in texts], defaultdict(list)
        for row, some in enumerate(tokens):
            by_length[len(some)].append(row)
        batches = [
            batch for length, rows in by_length.items() for batch in batched(rows, BATCH_TOKENS // length)
        ]
        embeddings = np.empty((len(texts), self.width), np.int8)
        # A few at a time, so that a large request does not keep a small one waiting.
        for group in batched(batches, 2 * MAX_THREADS):
            results = self._pool.map(self._run, ([tokens[row] for row in batch] for batch in group))
            for batch, result in zip(group, results, strict=True):
                embeddings[list(batch)] = result
        return embeddings
