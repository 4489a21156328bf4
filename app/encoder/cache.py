"""The encoder that a process has loaded, and its latest embeddings."""

import logging
import threading
import time
from collections.abc import Sequence

import numpy as np
from cachetools import LRUCache

from app import memory
from app.encoder import files
from app.encoder.model import SentenceEncoder, text_of
from core.arrays import Ints

log = logging.getLogger(__name__)

CACHED_EMBEDDINGS = 8192
RETRY_SECONDS = 900
MAX_IDLE_SECONDS = 30
"""A worker unloads a model that it has not used for this long."""


class Embedder:
    """Embeds (title, text) pairs with one model, and does not encode a recent text twice."""

    def __init__(self, name: str) -> None:
        self._encoder: SentenceEncoder | None = files.load(name)
        self.name, self.width, self._used_at = name, self._encoder.width, time.monotonic()
        self._recent: LRUCache[int, bytes] = LRUCache(CACHED_EMBEDDINGS)
        self._lock = threading.Lock()

    def _loaded(self) -> SentenceEncoder:
        with self._lock:
            self._encoder, self._used_at = self._encoder or files.load(self.name), time.monotonic()
            return self._encoder

    def unload_if_idle(self) -> None:
        with self._lock:
            if self._encoder and time.monotonic() - self._used_at >= MAX_IDLE_SECONDS:
                self._encoder = None
                memory.release()

    def __call__(self, contents: Sequence[tuple[str, str]]) -> Ints:
        texts = [text_of(*content) for content in contents]
        with self._lock:
            found = {text: self._recent.get(hash(text)) for text in texts}
        if new := [text for text, embedding in found.items() if embedding is None]:
            found.update(zip(new, map(np.ndarray.tobytes, self._loaded().embed(new)), strict=True))
            with self._lock:
                self._recent.update({hash(text): found[text] or b"" for text in new})
        joined = bytearray().join(found[text] or b"" for text in texts)
        return np.frombuffer(joined, np.int8).reshape(len(texts), self.width)


class EncoderCache:
    """Holds one model at a time. One that this machine lacks is fetched in the background."""

    def __init__(self) -> None:
        self._loaded: Embedder | None = None
        self._lock = threading.Lock()
        self._retry_at: dict[str, float] = {}
        self.error: str | None = None
        """Why the latest fetch in the background failed."""

    def fetched(self, name: str) -> Embedder:
        """Wait for a model. Raises `EncoderError`."""
        if not (self._loaded and self._loaded.name == name):
            files.fetch(name)
        with self._lock:
            if not (self._loaded and self._loaded.name == name):
                self._loaded, self.error = Embedder(name), None
            return self._loaded

    def if_ready(self, name: str | None) -> Embedder | None:
        """A model, unless that would mean waiting for its files."""
        if (
            name
            and (self._loaded is None or self._loaded.name != name)
            and time.monotonic() >= self._retry_at.get(name, 0)
        ):
            if files.is_ready(name):
                self._try(name)
            else:
                self._retry_at[name] = time.monotonic() + RETRY_SECONDS
                threading.Thread(target=self._try, args=[name], name="encoder-fetch", daemon=True).start()
        loaded = self._loaded
        return loaded if loaded and loaded.name == name else None

    def unload_if_idle(self) -> None:
        if loaded := self._loaded:
            loaded.unload_if_idle()

    def _try(self, name: str) -> None:
        try:
            self.fetched(name)
            self._retry_at.pop(name, None)
        except files.EncoderError as error:
            self.error, self._retry_at[name] = error.detail, time.monotonic() + RETRY_SECONDS
            log.exception("This process filters without the encoder")


encoders = EncoderCache()
"""One for the process, since a model takes over 100 MB."""
