"""Labels."""

from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field, StrictBool

from app.domain.documents import DocumentId, DocumentView
from app.domain.validation import OR_PROBLEM
from app.domain.values import MAX_BATCH_SIZE, Moment, Name, Refusal, Reply, Request


class FeedbackIn(Request):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"profile": "rates", "document": "wire-1", "relevant": True}]}
    )

    profile: Name
    document: DocumentId
    relevant: StrictBool | None
    """Null withdraws the label."""
    given_at: Moment | None = None
    """When the judgement was made, if not now. A half-life counts from it."""
    user: Name | None = None


class FeedbackBatchIn(Request):
    feedback: list[Annotated[FeedbackIn, OR_PROBLEM]] = Field(max_length=MAX_BATCH_SIZE)
    user: Name | None = None


class LabelOut(Reply):
    user: str
    profile: str
    document: str
    relevant: bool | None
    given_at: datetime | None
    set_aside: bool = False
    """True once a start over has put the label out of force."""


class ListedLabel(LabelOut):
    content: DocumentView | None
    """The whole document, with `full=true`."""


class FeedbackBatchOut(Reply):
    results: list[LabelOut | Refusal]
