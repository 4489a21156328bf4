"""One version of a document: all that makes a revision when it changes."""

import json
from typing import Any, NamedTuple, Self

import orjson
import xxhash

from app.domain.articles import ExtractedDocument
from app.domain.documents import Document, NewDocument
from app.domain.values import moment_or_none

_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, check_circular=False)


def metadata_json(metadata: dict[str, Any] | None) -> str | None:
    return None if metadata is None else _ENCODER.encode(metadata)


class Fields(NamedTuple):
    published: float | None
    source: str | None
    url: str | None
    metadata: str | None
    title: str
    text: str
    html: str | None = None

    @classmethod
    def of(cls, stored: Document) -> Self:
        return cls(
            stored.published,
            stored.source,
            stored.url,
            stored.metadata,
            stored.title,
            stored.text,
            stored.html,
        )

    @classmethod
    def of_json(cls, packed: str) -> Self:
        return cls(*orjson.loads(packed))

    def json(self) -> str:
        return orjson.dumps([*self]).decode()

    def digest(self) -> int:
        """Of all but the HTML, which only formats the text."""
        return xxhash.xxh3_64_intdigest(orjson.dumps(self[:-1])) >> 1

    def parsed_metadata(self) -> dict[str, Any]:
        return json.loads(self.metadata) if self.metadata else {}

    def document(self, id: str) -> NewDocument:
        """Unchecked, since each field has been through the checks."""
        given = {"published": moment_or_none(self.published), "metadata": json.loads(self.metadata or "null")}
        return ExtractedDocument.model_construct(id=id, **self._asdict() | given)
