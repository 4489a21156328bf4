"""The statistics of a profile, a stream and a term."""

from datetime import date, datetime

from app.domain.choices import Condition, EncoderMode, ModelName
from app.domain.profiles import LabelCounts
from app.domain.values import Output


class Share(Output):
    """An estimate within its 95% interval."""

    value: float
    low: float
    high: float
    judged: int
    """How many labels it rests on."""


class PrecisionPoint(Share):
    until: datetime
    """When the last of its labels was given."""


class DayCount(Output):
    day: date
    delivered: int


class WeightedTerm(Output):
    term: str
    weight: float


class ServingModel(Output):
    version: int | None
    """The trained version, for `rbf` and `pheromone`."""
    space: int
    since: datetime
    """When that version was trained, or else when the profile last changed."""
    age_seconds: float


class EncoderStatus(Output):
    mode: EncoderMode
    active: bool
    """Whether scores use the sentence encoder now."""
    note: str | None
    """Why they do not."""


class Earlier(Output):
    """The documents that were in the stream before the profile, by today's model."""

    documents: int
    passing: int
    missed: Share | None
    """The share of the others that is relevant, by the labels on a random sample of them."""


class ProfileStats(Output):
    labels: LabelCounts
    set_aside: int
    """Labels that a start over has put out of force."""
    seen: int
    """Arrivals since the profile was made."""
    delivered: int
    model: ModelName
    serving: ModelName
    serving_model: ServingModel
    threshold: float | None
    ready: bool
    note: str | None
    """Why the profile delivers nothing, or why `serving` is not `model`."""
    error: str | None
    """Set while the profile cannot be fitted."""
    encoder: EncoderStatus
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
    """Deliveries a day, over the latest 50,000."""
    earlier: Earlier | None
    """With `earlier=true`."""
    top_terms: list[WeightedTerm]


class Stats(Output):
    stream: str
    documents: int
    profiles: int
    """The stream's: all for an admin, else the user's own."""
    space: int
    """The number of the published space; 0 before the first."""
    indexed_arrivals: int
    arrivals: int
    """Documents and revisions ever taken."""
    search_backlog: int
    """Arrivals that the search index lacks. A search reads those, which is slower."""
    encoder: EncoderStatus


class Neighbour(Output):
    term: str
    similarity: float


class TermView(Output):
    term: str
    frequency: int
    """How many documents have held it."""
    nearest: list[Neighbour]
