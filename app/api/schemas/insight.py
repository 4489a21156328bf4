"""Stats, reasons, queues and previews: what helps someone to judge a profile."""

from datetime import date, datetime
from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from app.api.schemas.profiles import LabelCounts, ProfileSettings
from app.domain.choices import Condition, EncoderMode, ModelName
from app.domain.documents import DocumentId, Entry, NewDocument
from app.domain.values import Name, Page, Reply, Request


class Share(Reply):
    """An estimate within its 95% interval."""

    value: float
    low: float
    high: float
    judged: int
    """How many labels it rests on."""


class PrecisionPoint(Share):
    until: datetime
    """When the last of its labels was given."""


class DayCount(Reply):
    day: date
    delivered: int


class WeightedTerm(Reply):
    term: str
    weight: float


class ModelOut(Reply):
    version: int | None
    """The trained version, for `rbf` and `pheromone`."""
    space: int
    since: datetime
    """When that version was trained, or else when the profile last changed."""
    age_seconds: float


class EncoderOut(Reply):
    mode: EncoderMode
    active: bool
    """Whether scores use the sentence encoder now."""
    note: str | None
    """Why they do not."""


class ProfileStats(Reply):
    labels: LabelCounts
    set_aside: int
    """Labels that a start over has put out of force."""
    seen: int
    """Arrivals since the profile was made."""
    delivered: int
    model: ModelName
    serving: ModelName
    serving_model: ModelOut
    threshold: float | None
    ready: bool
    note: str | None
    """Why the profile delivers nothing, or why `serving` is not `model`."""
    error: str | None
    """Set while the profile cannot be fitted."""
    encoder: EncoderOut
    conditions: list[Condition]
    drift: bool
    """Precision has fallen and stayed down. If the interest has moved, start over."""
    precision: Share | None
    """Over the deliveries that were judged afterwards."""
    precision_over_time: list[PrecisionPoint]
    recall: Share | None
    recall_note: str | None
    """Why `recall` is null."""
    volume: list[DayCount]
    """Deliveries a day, over the latest thousand."""
    top_terms: list[WeightedTerm]


class Stats(Reply):
    documents: int
    profiles: int
    """All of them for an admin, else the user's own."""
    space: int
    """The number of the published space; 0 before the first."""
    indexed_arrivals: int
    arrivals: int
    """Documents and revisions ever taken."""
    encoder: EncoderOut


class Queue(Page[Entry]):
    considered: int


class ReasonsIn(Request):
    """A stored document's id, or a whole document."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"document": "wire-1"}]})

    document: DocumentId | NewDocument
    user: Name | None = None


class DecidingTerm(WeightedTerm):
    """`weight` is how far the log-odds of relevance fall without the term."""

    words: list[str]
    """Its spellings in the document, in lower case."""


class DecidingField(Reply):
    """The document's source, or one value of its metadata, such as the author or a tag."""

    name: str
    value: str
    weight: float
    """How far the log-odds of relevance fall without it."""


class NearExample(Reply):
    document: str | None
    """Null for the profile's description or one of its examples."""
    title: str
    relevant: bool
    similarity: float


class Verdict(Reply):
    """By today's model, which may have learned since the document arrived."""

    document: str | None
    """Its id, if it is a stored document."""
    score: float
    relevant: bool
    delivered: bool | None
    """What was decided on arrival. Null if the profile never saw the document."""
    rule: str | None
    """The rule that holds the document back."""
    terms_for: list[DecidingTerm]
    terms_against: list[DecidingTerm]
    meaning: float
    """How far the log-odds of relevance fall without what the sentence encoder reads in the document."""
    fields: list[DecidingField]
    """Those that move the score, strongest first."""
    decided_by: Literal["rule", "terms", "meaning", "field"] | None
    """What pushes hardest towards the verdict. Null if nothing does."""


class Reasons(Verdict):
    threshold: float
    nearest: list[NearExample]


class VerdictsIn(Request):
    model_config = ConfigDict(json_schema_extra={"examples": [{"documents": ["wire-1"]}]})

    documents: list[DocumentId] = Field(max_length=100)
    user: Name | None = None


class Verdicts(Reply):
    threshold: float
    items: list[Verdict]
    """In the order asked for, without the documents that are not stored."""


class PreviewIn(ProfileSettings):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"description": "wheat harvests and grain exports"}]}
    )

    profile: Name | None = None
    """Try the settings together with this profile's labels."""
    limit: int = Field(20, ge=0, le=200)
    user: Name | None = None

    @model_validator(mode="after")
    def _teaches(self) -> Self:
        if not (self.description or self.examples or self.profile):
            raise ValueError("give a description, examples or a profile")
        return self


class Preview(Reply):
    items: list[Entry]
    """The latest documents that would have been delivered."""
    considered: int
    delivered: int
    per_day: float
