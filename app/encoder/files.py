"""Fetch an encoder, and keep it converted in the machine's cache."""

import logging
import shutil
import tempfile
from pathlib import Path

import xxhash
from filelock import FileLock

from app.domain.choices import DEFAULT_ENCODER
from app.domain.errors import Problem
from app.encoder.model import SENTENCEPIECE_FILE, TOKENIZER_FILE, SentenceEncoder
from app.home import cache_dir

log = logging.getLogger(__name__)

REVISIONS = {DEFAULT_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"}
"""Stored embeddings must stay comparable, so the default model does not follow its repository's changes."""
SOURCE_FILES = ["config.json", "model.safetensors", TOKENIZER_FILE, SENTENCEPIECE_FILE]
_CHECKSUM_FILE = "checksum"


class EncoderError(Problem):
    """The encoder cannot be had. The detail says why in words that any user may read."""


def _folder(model: str) -> Path:
    return cache_dir() / "encoders" / xxhash.xxh3_64_hexdigest(model.encode())


def _checksum(folder: Path) -> str:
    digest = xxhash.xxh3_128()
    for path in sorted(set(folder.iterdir()) - {folder / _CHECKSUM_FILE}):
        with path.open("rb") as file:
            while block := file.read(2**20):
                digest.update(block)
    return digest.hexdigest()


def is_ready(model: str) -> bool:
    """Whether this machine has the model converted, and whole."""
    try:
        return (_folder(model) / _CHECKSUM_FILE).read_bytes() == _checksum(_folder(model)).encode()
    except OSError:
        return False


def load(model: str) -> SentenceEncoder:
    """Load a model that `is_ready`."""
    try:
        return SentenceEncoder(_folder(model))
    except Exception as error:
        raise EncoderError("It could not be loaded. The log says why.") from error


def _download(model: str, *, again: bool) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    log.info("Fetching the encoder %s", model)
    try:
        with disable_progress_bars():
            revision = REVISIONS.get(model)
            return Path(
                snapshot_download(model, revision=revision, allow_patterns=SOURCE_FILES, force_download=again)
            )
    except Exception as error:
        raise EncoderError(
            "It could not be downloaded: the model hub is out of reach, or TAMIZ_ENCODER_MODEL names "
            "neither a model on it nor a folder."
        ) from error


def _install(source: Path, folder: Path) -> None:
    from app.encoder.conversion import convert

    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (converted := Path(scratch, "model")).mkdir()
        try:
            convert(source, converted)
            SentenceEncoder(converted)
        except Exception as error:
            raise EncoderError(
                "Its files are damaged, or are not a BERT model's config.json, model.safetensors and "
                "tokenizer.json."
            ) from error
        (converted / _CHECKSUM_FILE).write_text(_checksum(converted))
        shutil.rmtree(folder, ignore_errors=True)
        converted.rename(folder)


def fetch(model: str) -> None:
    """Make a model of the hub, or of a folder, ready on this machine. Processes take turns."""
    folder = _folder(model)
    # Before the lock, which a read-only cache would refuse.
    if is_ready(model):
        return
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if is_ready(model):
                return
            if Path(model).is_absolute():
                _install(Path(model), folder)
                return
            source = _download(model, again=False)
            try:
                _install(source, folder)
            except EncoderError:
                _install(_download(model, again=True), folder)
    except OSError as error:
        raise EncoderError(f"It could not be kept in the cache folder: {error.strerror}.") from error
