"""Labels."""

import json
from collections.abc import Collection, Iterable
from datetime import datetime
from math import fsum
from typing import NamedTuple

from pydantic import ConfigDict, Field, StrictBool

from app.domain.documents import DocumentId, DocumentView
from app.domain.values import Input, Moment, Name, Output


class Label(NamedTuple):
    """What one person said of a document, for one profile."""

    profile: int
    document: int
    user: str
    relevant: bool
    weight: float
    note: str | None
    given_at: float
    delivered: bool | None
    set_aside: int
    teaches: bool
    """Whether it is the one of the document's labels that the profile learns from."""
    replaced: str | None = None
    """As JSON, the label that was set aside when this one took its place. It returns if this is withdrawn."""
    reason: str | None = None
    settled: str | None = None
    """Set on the owner's label that ends a conflict: as JSON, their label before it, or null."""
    blind: bool = False
    """Whether it is hidden from other reviewers, until its document has all the labels that it needs."""

    def is_shown_to(self, user: str | None) -> bool:
        return not self.blind or self.user == user

    def first(self) -> Label | None:
        """What its reviewer said before any settlement."""
        return self if self.settled is None else None if self.settled == "null" else self.parsed(self.settled)

    def as_json(self) -> str:
        return json.dumps(self._asdict())

    def parsed(self, stored: str) -> Label:
        """An earlier label in this one's place, from its JSON."""
        return Label(**json.loads(stored))._replace(document=self.document)


def deciding(given: Iterable[Label], owner: str) -> Label | None:
    """Which of a document's labels teaches: the owner's if it has full weight, else one of the majority.

    Labels count by their weights. A tie teaches nothing, unless the owner has a part in it.
    """
    in_force = [label for label in given if not label.set_aside]
    own = next((label for label in in_force if label.user == owner), None)
    lead = fsum(label.weight if label.relevant else -label.weight for label in in_force)
    is_tie = abs(lead) <= 1e-9 * sum(label.weight for label in in_force)
    if is_tie or (own and own.weight == 1):
        return own
    majority = (label for label in in_force if label.relevant == (lead > 0))
    return max(majority, key=lambda label: (label.weight, label.given_at, label.user))


def agreed(in_force: Collection[Label], reviewers: int) -> Label | None:
    """In a review: the settlement, or else a label on which enough reviewers all agree."""
    if settlement := next((label for label in in_force if label.settled), None):
        return settlement
    is_agreed = len(in_force) >= reviewers and len({label.relevant for label in in_force}) == 1
    return min(in_force, key=lambda label: (label.given_at, label.user)) if is_agreed else None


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
    weight: float = Field(1, gt=0, le=1)
    """How much it counts. Give a click less than a judgement."""
    note: str | None = Field(None, max_length=2000)
    reason: str | None = Field(None, max_length=200)
    """Why it is irrelevant. A review's report counts by it."""
    by: Name | None = None
    """For an admin: the member who gave it."""
    user: Name | None = None
    """The profile's owner."""


class LabelView(Output):
    user: str
    profile: str
    document: str
    relevant: bool | None
    by: str
    weight: float | None
    note: str | None
    reason: str | None
    given_at: datetime | None
    teaches: bool
    """Whether the profile learns from this label, of all that its members gave the document."""
    set_aside: bool = False
    """True once a start over has put the label out of force."""


class ListedLabel(LabelView):
    content: DocumentView | None
    """The whole document, with `full=true`."""
