"""Refuse an uploaded workbook that would take far more memory than its size.

calamine copies a shared string or a repeated cell for each cell that shows it, and aborts the process if an
allocation fails. So the workbook is first opened in a child process that has a memory limit.
"""

import io
import subprocess
import sys
from contextlib import suppress
from zipfile import BadZipFile, ZipFile

from app.connectors.files.rows import UnreadableError
from app.connectors.files.tables import sheets
from app.domain.errors import TooLarge

BASE_BYTES = 256 * 2**20
BYTES_PER_FILE_BYTE = 40
"""Abstracts take about 10, and a sheet full of one-digit numbers up to 40."""
TIMEOUT_SECONDS = 300


def _unzipped_size(content: bytes) -> int:
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except BadZipFile, NotImplementedError, ValueError:
        return 0


def _opens_within(content: bytes, limit: int) -> bool:
    command = [sys.executable, "-P", "-m", __name__, str(limit)]
    try:
        child = subprocess.run(command, input=content, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return child.returncode == 0


def check_workbook_memory(content: bytes) -> None:
    limit = BASE_BYTES + BYTES_PER_FILE_BYTE * len(content)
    if _unzipped_size(content) > limit or not _opens_within(content, limit):
        raise TooLarge(
            f"The workbook takes over {limit // 2**20:,} MiB once it is unzipped and its repeated cells and "
            "texts are written out. Delete the cells that are not needed, split it, or use `tamiz import`.",
            field="body",
        )


def _open_all_sheets(limit: int) -> None:
    # Windows has no such limits, and macOS may refuse the one on memory.
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    # The reader reports these itself.
    with suppress(UnreadableError, OSError, EOFError):
        for _ in sheets(sys.stdin.buffer.read()):
            pass


if __name__ == "__main__":
    _open_all_sheets(int(sys.argv[1]))
