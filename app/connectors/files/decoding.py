"""Bytes to text as they come, so that a file of any size or a pipe that never ends can be read."""

import codecs
import gzip
import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

import chardet

from app.connectors.files.rows import UnreadableError

BLOCK_BYTES = 1 << 17
CONTEXT_BYTES = 2048
_ASCII = bytes(range(1, 128))
GZIP_MAGIC = b"\x1f\x8b"

Advance = Callable[[int], object]
"""Called with the number of bytes read, for a progress bar."""


class _ProgressReader(io.RawIOBase):
    def __init__(self, stream: IO[bytes] | gzip.GzipFile, advance: Advance | None = None) -> None:
        # `read1` returns what a pipe has now, where `read` would wait for more.
        self._read = getattr(stream, "read1", stream.read)
        self._advance = advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._read(len(buffer))
        buffer[: len(block)] = block
        if self._advance:
            self._advance(len(block))
        return len(block)


def unpacked(stream: IO[bytes], advance: Advance | None = None) -> io.BufferedReader:
    """The stream's content, gzipped or not."""
    content: io.BufferedReader = io.BufferedReader(_ProgressReader(stream, advance), BLOCK_BYTES)
    if content.peek().startswith(GZIP_MAGIC):
        return io.BufferedReader(_ProgressReader(gzip.GzipFile(fileobj=content)), BLOCK_BYTES)
    return content


def _detected(content: bytes) -> str:
    # chardet weighs the start of a sample, so that is near the first accent; one accent alone tells nothing.
    plain = len(content) - len(content.lstrip(_ASCII))
    sample = content[max(0, plain - CONTEXT_BYTES) :]
    guess = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(sample),
        prefer_superset=True,
        compat_names=False,
    )
    return guess["encoding"] or "utf-8"


def _utf8_blocks(
    content: io.BufferedReader, encoding: str | None, on_guess: Callable[[str], object]
) -> Iterator[bytes]:
    """ASCII says nothing of the encoding, so that is detected at the first block with anything else."""
    blocks, before, block = iter(content.read1, b""), b"", b""
    if not encoding:
        for block in blocks:
            # UTF-16 without a byte-order mark is ASCII with NULs between.
            if not block.isascii() or (not before and b"\0" in block):
                break
            yield (before := block)
        else:
            return
        if not block[-1:].isascii():
            # The block may end inside a character.
            block += content.readline(BLOCK_BYTES)
        on_guess(encoding := _detected(before + block))
    # A strict decoder would fail for a whole block, good rows and all. `lines_of` fails at the very line.
    for text in codecs.iterdecode(chain([block], blocks), encoding, "surrogateescape"):
        yield text.encode(errors="surrogatepass")


class _BlockReader(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._block = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self._block.readinto(buffer):
            return size
        self._block = io.BytesIO(next(self._blocks, b""))
        return self._block.readinto(buffer)


def decoded(
    content: io.BufferedReader, encoding: str | None, on_guess: Callable[[str], object]
) -> tuple[str, io.TextIOWrapper]:
    """How the text begins, and all of it, still unread. `on_guess` gets the detected encoding."""
    # A pipe's first write may be a blank line, which tells neither encoding nor format.
    while (start := content.peek()).isspace():
        content.read(len(start))
    utf8 = io.BufferedReader(_BlockReader(_utf8_blocks(content, encoding, on_guess)), BLOCK_BYTES)
    beginning = utf8.peek().decode(errors="ignore").removeprefix("\ufeff").replace("\r", "\n")
    return beginning, io.TextIOWrapper(utf8, "utf-8", "surrogatepass")


def lines_of(text: IO[str], longest: int = -1) -> Iterator[str]:
    """Files joined with `cat` have byte-order marks at the start of any line."""
    number = 1
    for line in iter(partial(text.readline, longest), ""):
        if not line.isascii():
            try:
                # Only the stand-ins for undecodable bytes fail, and this finds them faster than a search.
                line.encode()
            except UnicodeEncodeError as error:
                byte = ord(line[error.start]) & 0xFF
                raise UnreadableError(
                    f"reading stopped at line {number:,}, where the byte {byte:#x} does not fit "
                    "the encoding; name the right one with --encoding, or fix the line"
                ) from error
            line = line.removeprefix("\ufeff")
        number += line[-1:] == "\n"
        yield line
