"""Documents: as posted, as stored and as shown."""

import json
from datetime import datetime
from textwrap import wrap
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from app.domain.values import Input, Moment, Output, moment, moment_or_none

MAX_ID_BYTES = 2000
MAX_URL_LENGTH = 8000
MAX_CHARACTERS = 4_000_000
MAX_TAGS = 50_000
"""Parsing badly nested HTML takes time by the square of its tags."""
MAX_METADATA_BYTES = 256 * 1024
MAX_METADATA_DEPTH = 32
MAX_HEADLINE_LENGTH = 300
ROW_BYTES = 200
"""About what a document takes beside its text."""


def _id(id: str) -> str:
    if not id.strip() or len(id.encode()) > MAX_ID_BYTES:
        raise ValueError(f"give an id of 1 to {MAX_ID_BYTES:,} bytes that is not blank")
    if "\ufffd" in id:
        raise ValueError("it holds a NUL, half of a surrogate pair or U+FFFD; give an id without them")
    return id


def _whole_number_as_text(id: Any) -> Any:
    return str(id) if type(id) is int else id


def _html(html: str) -> str:
    if html.count("<") > MAX_TAGS:
        raise ValueError(f"it has over {MAX_TAGS:,} tags; send its text, or a part of it")
    return html


def _metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    level: list[Any] = [metadata]
    for _ in range(MAX_METADATA_DEPTH):
        values = (
            value for outer in level for value in (outer.values() if isinstance(outer, dict) else outer)
        )
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            break
    else:
        raise ValueError(f"nest it at most {MAX_METADATA_DEPTH} deep")
    if len(json.dumps(metadata, ensure_ascii=False, allow_nan=False).encode()) > MAX_METADATA_BYTES:
        raise ValueError(f"keep it within {MAX_METADATA_BYTES:,} bytes of JSON")
    return metadata


DocumentId = Annotated[str, BeforeValidator(_whole_number_as_text), AfterValidator(_id)]
SourceField = Annotated[str, Field(max_length=500)]


class NewDocument(Input):
    """One or more of `title`, `text` and `html` must not be blank. Fields of your own go in `metadata`."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"id": "wire-1", "title": "Bank cuts rates", "text": "The central bank cut its rate."}
            ]
        }
    )

    id: DocumentId | None = None
    """Without one, the title, text, URL and source give one."""
    title: str | None = Field(None, max_length=MAX_CHARACTERS)
    text: str | None = Field(None, max_length=MAX_CHARACTERS)
    """Plain text, never read as markup."""
    html: Annotated[str, Field(max_length=MAX_CHARACTERS), AfterValidator(_html)] | None = None
    """The text that it shows is added to `text`, and it is kept sanitised as the article."""
    url: str | None = Field(None, max_length=MAX_URL_LENGTH)
    source: SourceField | None = None
    published: Moment | None = None
    metadata: Annotated[dict[str, Any], AfterValidator(_metadata)] | None = None

    @model_validator(mode="after")
    def _not_blank(self) -> Self:
        for field in (self.text, self.title, self.html):
            if field and not field.isspace():
                return self
        raise ValueError("title, text and html are all blank; put the document's words in one of them")


class Document(NamedTuple):
    number: int
    stream: int
    retired: int
    """0 while it is in the stream. Its own number once it has left, and only labels keep it."""
    id: str
    arrived_at: float
    published: float | None
    dated: float
    """`published` where there is one, else `arrived_at`."""
    source: str | None
    duplicate_of: str | None
    url: str | None
    metadata: str | None
    """A JSON object."""
    title: str
    text: str
    html: str | None = None
    """Sanitised."""

    @property
    def size(self) -> int:
        """The bytes that count towards a quota."""
        parts = self.id, self.url, self.metadata, self.title, self.text, self.html
        return len("".join(filter(None, parts)).encode()) + ROW_BYTES


def headline(title: str, text: str) -> str:
    """The title, or else the start of the text."""
    # `shorten` keeps only whole words, and so nothing of a script without spaces.
    lines = wrap(" ".join(text[:MAX_HEADLINE_LENGTH].split()), 100)
    return title[:MAX_HEADLINE_LENGTH] or "".join(lines[:1]) + "…" * (len(lines) > 1)


class DocumentView(Output):
    id: str
    title: str
    text: str
    url: str | None
    source: str | None
    published: datetime | None
    metadata: dict[str, Any] | None
    arrived_at: datetime

    @classmethod
    def of(cls, stored: Document) -> Self:
        return cls(
            id=stored.id,
            title=stored.title,
            text=stored.text,
            url=stored.url,
            source=stored.source,
            published=moment_or_none(stored.published),
            metadata=stored.metadata and json.loads(stored.metadata),
            arrived_at=moment(stored.arrived_at),
        )


Status = Literal["new", "duplicate", "revised"]
