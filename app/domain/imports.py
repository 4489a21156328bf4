"""Imports: the records that files give, and what is kept of each so that it can be listed and undone."""

from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import Field, StrictBool

from app.domain.documents import MAX_CHARACTERS, DocumentId, NewDocument
from app.domain.values import Input, Name, Output

KEEP_DAYS = 30
MAX_KEPT = 100
"""Imports of one user in one stream."""
MAX_FILE_NAME = 200
MAX_PREVIEW_SIZE = 100_000

ImportStatus = Literal["new", "merged", "revised", "duplicate"]


class ImportRecord(NewDocument):
    """A document as a file gave it."""

    file: str = Field("", max_length=MAX_FILE_NAME)
    place: str = Field("", max_length=200)
    """Where in the file, as in `line 3`."""
    is_paper: bool = False
    """A paper merges with a stored one by the `doi`, `pmid` and `year` in its metadata, and its title."""
    has_local_id: bool = False
    """Whether `id` is only a row number, which never replaces an unrelated document."""
    relevant: StrictBool | None = None
    profile: str | None = Field(None, max_length=2000)
    """The profile that `relevant` teaches."""


class Reference(Input):
    """What a row of labels says of its document."""

    id: DocumentId
    has_local_id: bool = False
    file: str = Field("", max_length=MAX_FILE_NAME)
    title: str = Field("", max_length=MAX_CHARACTERS)
    text: str = Field("", max_length=MAX_CHARACTERS)
    doi: str | None = Field(None, max_length=2000)
    pmid: Name | None = None


class Import(NamedTuple):
    number: int
    id: str
    stream: int
    user: str
    created_at: float
    files: list[str]
    counts: dict[str, int]
    size: int = 0
    """The bytes of the replaced documents and merged records that it keeps."""


class Change(NamedTuple):
    """What one import did to one document."""

    batch: int
    """The import's number."""
    document: int
    status: ImportStatus
    digest: int
    """Of the fields as the import left them."""
    previous: str | None
    """The fields that it replaced."""


class LabelChange(NamedTuple):
    batch: int
    document: int
    profile: int
    user: str
    given_at: float
    previous: str | None
    """The label that it replaced, as a JSON object."""


class Origin(NamedTuple):
    """One record of a paper. It outlasts its import."""

    document: int
    user: str
    file: str
    digest: int
    batch: int | None
    place: str
    created_at: float
    record: str | None
    """Its fields, until the import expires. None for the record that added the paper."""
    previous: str | None = None
    """The paper's fields before this record changed them, for as long as `record` is kept."""


class ImportView(Output):
    id: str
    user: str
    files: list[str]
    """The first hundred."""
    created_at: datetime
    expires_at: datetime
    """Until then it can be undone."""
    new: int = 0
    merged: int = 0
    revised: int = 0
    duplicate: int = 0
    labels: int = 0


class OriginView(Output):
    document: str
    file: str
    place: str
    import_id: str | None
    """Null once the import has expired."""
    imported_at: datetime
    record: dict[str, Any] | None
    """As the file had it. Null for the record that added the paper, and once the import has expired."""


class Kept(Output):
    document: str
    reason: Literal["labelled", "changed", "imported_again", "label_changed"]


class Undone(Output):
    deleted: int = 0
    """Documents that the import had added."""
    restored: int = 0
    """Documents that it had merged into or revised."""
    labels: int = 0
    """Labels that were withdrawn, or put back as they were."""
    kept: int = 0
    """Documents and labels that were left, because of later work."""
    kept_items: list[Kept] = Field(default_factory=list)
    """The first hundred of those."""
