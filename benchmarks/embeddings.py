"""An encoder's embeddings, kept in a file so that each text is encoded once."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from app.domain.content import Content, keys_of
from app.encoder import files
from app.encoder.model import SentenceEncoder, text_of
from app.home import cache_dir
from core.arrays import Ints

CACHE = cache_dir() / "benchmarks"


@cache
def _encoder(model: str, process: int) -> SentenceEncoder:
    """One for each process, since its threads do not survive a fork."""
    files.fetch(model)
    return files.load(model)


class CachedEncoder:
    def __init__(self, folder: Path, model: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._model, self._file, self._known = model, folder / f"{Path(model).name}.npz", {}
        if self._file.exists():
            with np.load(self._file) as stored:
                self._known = dict(zip(stored["keys"].tolist(), stored["embeddings"], strict=True))
        self._saved = len(self._known)

    def save(self) -> None:
        if len(self._known) > self._saved:
            partial = self._file.with_suffix(f".{os.getpid()}.npz")
            np.savez(partial, keys=list(self._known), embeddings=list(self._known.values()))
            partial.replace(self._file)
            self._saved = len(self._known)

    def __call__(self, contents: Sequence[Content]) -> Ints:
        # The extra empty text gives the result its width even when `contents` is empty.
        texts = ["", *(text_of(*content) for content in contents)]
        keys = keys_of([text.encode() for text in texts]).tolist()
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self._known}:
            self._known.update(
                zip(new, _encoder(self._model, os.getpid()).embed(list(new.values())), strict=True)
            )
        return np.array([self._known[key] for key in keys])[1:]
