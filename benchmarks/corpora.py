"""The labelled corpora that every benchmark reads."""

from collections.abc import Collection
from pathlib import Path

from app.files.records import Record, read_records


def load(folder: Path, name: str, topics: Collection[str] | None = None) -> list[Record]:
    """The documents of `name`.jsonl.gz that have text and a label, or one of `topics`."""
    path = folder / f"{name}.jsonl.gz"
    if not path.is_file():
        raise SystemExit(f"There is no {path}. docs/methods.md describes the corpus folder.")
    records = (record for record in read_records(path) if isinstance(record, Record) and record.topics)
    return [record for record in records if topics is None or set(record.topics).intersection(topics)]
