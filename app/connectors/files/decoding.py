"""Bytes to text as they come, so that a file of any size or a pipe that never ends can be read."""

import gzip
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

import chardet

from app.connectors.files.rows import UnreadableError

BLOCK_BYTES = 1 << 17
GZIP_MAGIC = b"\x1f\x8b"
# ASCII, or a long run of it and then a UTF-8 character that the block's end has cut.
_PLAIN = re.compile(rb"[\x01-\x7f]*|[\x01-\x7f]{1000,}[\xc2-\xf4][\x80-\xbf]{0,2}")
_UNDECODED = re.compile("[\udc80-\udcff]")

Advance = Callable[[int], object]
"""Hears of the bytes taken from a stream, for a progress bar."""


class _Metered(io.RawIOBase):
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
    content: io.BufferedReader = io.BufferedReader(_Metered(stream, advance), BLOCK_BYTES)
    if content.peek().startswith(GZIP_MAGIC):
        return io.BufferedReader(_Metered(gzip.GzipFile(fileobj=content)), BLOCK_BYTES)
    return content


def decoded(content: io.BufferedReader, encoding: str | None) -> tuple[str, io.TextIOWrapper]:
    """How the text begins, and all of it, still unread."""
    # A pipe's first write may be a blank line, which tells neither encoding nor format.
    while (start := content.peek()).isspace():
        content.read(len(start))
    if not encoding and not _PLAIN.fullmatch(start):
        encoding = chardet.detect(
            start, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True, compat_names=False
        )["encoding"]
    # A strict decoder would fail for a whole block, good rows and all. `lines_of` fails at the very line.
    text = io.TextIOWrapper(content, encoding or "utf-8", "surrogateescape")
    return start.decode(text.encoding, "ignore").removeprefix("\ufeff").replace("\r", "\n"), text


def lines_of(text: IO[str], longest: int = -1) -> Iterator[str]:
    """Files joined with `cat` have byte-order marks at the start of any line."""
    number = 1
    for line in iter(partial(text.readline, longest), ""):
        if not line.isascii() and (bad := _UNDECODED.search(line)):
            raise UnreadableError(
                f"reading stopped at line {number:,}, where the byte {ord(bad[0]) & 0xFF:#x} does not fit "
                "the encoding; name the right one with --encoding, or mend the line"
            )
        number += line.endswith("\n")
        yield line.removeprefix("\ufeff")
