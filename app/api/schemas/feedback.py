"""Batches of feedback."""

from typing import Annotated

from pydantic import Field

from app.api.schemas.errors import Refusal
from app.domain.labels import Feedback, LabelView
from app.domain.validation import OR_PROBLEM
from app.domain.values import MAX_BATCH_SIZE, Input, Name, Output


class FeedbackBatchIn(Input):
    feedback: list[Annotated[Feedback, OR_PROBLEM]] = Field(max_length=MAX_BATCH_SIZE)
    user: Name | None = None


class FeedbackBatchOut(Output):
    results: list[LabelView | Refusal]
