"""Read a file's content as the commands do."""

import io

from app.connectors.files.records import read_stream
from app.connectors.files.rows import ReadOptions


def read(content, name="file.csv", **options):
    content = content.encode() if isinstance(content, str) else content
    return list(read_stream(io.BytesIO(content), name, ReadOptions(**options)))


def only(content, name="file.csv", **options):
    (result,) = read(content, name, **options)
    return result


def noted(content, name="file.csv", **options):
    """The results, and the notes for the user."""
    notes = []
    return read(content, name, note=notes.append, **options), notes
