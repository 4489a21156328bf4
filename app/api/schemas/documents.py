"""Requests and replies of the routes for documents."""

from typing import Annotated

from pydantic import ConfigDict, Field

from app.api.schemas.errors import Refusal
from app.domain.documents import NewDocument, Status
from app.domain.validation import OR_PROBLEM
from app.domain.values import MAX_BATCH_SIZE, Input, Name, Output

Documents = Annotated[list[Annotated[NewDocument, OR_PROBLEM]], Field(max_length=MAX_BATCH_SIZE)]


class BatchIn(Input):
    documents: Documents


class ArrivalMatch(Output):
    user: str
    profile: str
    score: float


class ArrivalOut(Output):
    id: str
    status: Status
    duplicate_of: str | None
    """The id of the earlier document of which this is a near copy."""
    matches: list[ArrivalMatch]
    """Those that the key may see."""


class BatchOut(Output):
    results: list[ArrivalOut | Refusal]


class ScoreIn(Input):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"documents": [{"text": "Rates fell again."}], "profiles": ["rates"]}]
        }
    )

    documents: Documents
    profiles: list[Name] | None = Field(None, max_length=MAX_BATCH_SIZE)
    """By default, all of the user's."""
    user: Name | None = None


class Score(Output):
    profile: str
    score: float
    """The probability that the document is relevant, or 0 where a rule holds it back."""
    threshold: float
    relevant: bool


class Scores(Output):
    scores: list[Score]


class ScoreOut(Output):
    results: list[Scores | Refusal]
