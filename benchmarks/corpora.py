"""The labelled corpora that every benchmark reads."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

from app.connectors.files.records import Record, read_records

REVIEWS = ("screening-antipsychotics", "screening-calcium-blockers", "screening-depression-models")


def family_of(corpus: str) -> str:
    """Corpora that are left out of a fit together: the same sentences in two languages, and the reviews."""
    return "sib200" if corpus.endswith("-sib200") else corpus.partition("-")[0]


@cache
def _read(path: Path) -> list[Record]:
    if not path.is_file():
        raise SystemExit(f"There is no {path}. docs/methods.md describes the corpus folder.")
    return [record for record in read_records(path) if isinstance(record, Record)]


def load(folder: Path, name: str, topics: Collection[str] | None = None) -> list[Record]:
    """The documents of `name`.jsonl.gz that have a label, or one of `topics`; of a review, all."""
    records = (record for record in _read(folder / f"{name}.jsonl.gz") if record.topics or name in REVIEWS)
    return [record for record in records if topics is None or set(record.topics).intersection(topics)]
