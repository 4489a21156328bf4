"""Labels."""

from datetime import datetime
from typing import NamedTuple

from pydantic import ConfigDict, StrictBool

from app.domain.documents import DocumentId, DocumentView
from app.domain.values import Input, Moment, Name, Output


class Label(NamedTuple):
    profile: int
    document: int
    relevant: bool
    given_at: float
    delivered: bool | None
    set_aside: int


class Counts(NamedTuple):
    relevant: int = 0
    irrelevant: int = 0

    @property
    def total(self) -> int:
        return self.relevant + self.irrelevant


class Feedback(Input):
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


class LabelView(Output):
    user: str
    profile: str
    document: str
    relevant: bool | None
    given_at: datetime | None
    set_aside: bool = False
    """True once a start over has put the label out of force."""


class ListedLabel(LabelView):
    content: DocumentView | None
    """The whole document, with `full=true`."""
