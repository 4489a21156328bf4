"""Literature reviews: decisions, progress and the report."""

from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Literal, NamedTuple

from pydantic import ConfigDict, Field, StrictBool, StringConstraints

from app.domain.choices import Decision, PaperStatus
from app.domain.documents import DocumentId, DocumentView
from app.domain.labels import Label, agreed
from app.domain.profiles import Prose
from app.domain.streams import MAX_MEMBERS
from app.domain.values import Input, Name, Output

ASSUMPTION = (
    "The test assumes that papers are screened in the order offered, that the decisions are right, and that "
    "the unscreened papers are no likelier to be relevant than those screened last. Decisions that were "
    "imported or picked by search count as known includes, and not as draws."
)


class Maybe(NamedTuple):
    profile: int
    document: int
    user: str
    note: str | None


class Offer(NamedTuple):
    """When and at which place the queue last listed a document that nobody had labelled."""

    profile: int
    document: int
    offered_at: float
    place: int


def status_of(given: Collection[Label], reviewers: int, *, has_maybe: bool) -> PaperStatus:
    if outcome := agreed(given, reviewers):
        return "included" if outcome.relevant else "excluded"
    if len(given) >= reviewers:
        return "conflict"
    return "maybe" if has_maybe else "awaiting" if given else "unscreened"


class NewReview(Input):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"id": "depression", "description": "rat models"}]}
    )

    id: Name
    """Of both the profile and its private stream."""
    description: Prose | None = None
    colleagues: list[Name] = Field([], max_length=MAX_MEMBERS)
    """With any, each paper needs two decisions."""


class NewDecision(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"document": "wire-1", "decision": "include"}]})

    document: DocumentId
    decision: Decision | None
    """Null withdraws yours."""
    reason: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)] | None = None
    """Why it is excluded. The report counts papers by it."""
    note: str | None = Field(None, max_length=2000)
    picked: StrictBool = False
    """It was looked up, and not met in the order of screening."""
    settles: StrictBool = False
    """For the owner: this ends a conflict. Their first decision still counts for kappa."""


class DecisionView(Output):
    by: str
    decision: Decision
    reason: str | None = None
    note: str | None = None
    settles: bool = False


class PaperView(Output):
    document: DocumentView
    status: PaperStatus
    decisions: list[DecisionView]
    """Others' are left out until the paper has all that it needs."""


class Stop(Output):
    safe: bool
    recall: float
    confidence: float
    p_value: float
    """Corrected for being asked repeatedly."""
    draws: int
    """How many decisions the test rests on."""
    sentence: str
    """For a methods section."""
    assumption: str = ASSUMPTION


class Agreement(Output):
    reviewers: list[str]
    papers: int
    """How many both have decided."""
    agreed: int
    kappa: float | None
    """Cohen's. Null where both have always said the same one thing."""


class Review(Output):
    documents: int
    duplicates: int
    screened: int
    """Included, excluded or in conflict."""
    included: int
    excluded: int
    unscreened: int
    conflicts: int
    maybe: int
    """Of the unscreened, those that someone has put off."""
    awaiting: int
    """Of the unscreened, those that have some of the decisions that they need."""
    yours_left: int
    """How many of the unscreened the caller has not decided."""
    stop: Stop
    curve: list[list[int]]
    """Pairs of papers screened and includes found by then."""
    agreement: list[Agreement]
    reasons: list[str]
    """Those that have been given, the commonest first."""


class Count(Output):
    name: str | None
    """Null for the records of no known file, or the exclusions without a reason."""
    count: int


class Report(Output):
    """The counts of the PRISMA 2020 flow diagram, up to the end of screening by title and abstract."""

    identified: int
    files: list[Count]
    duplicates: int
    screened: int
    not_screened: int
    excluded: int
    reasons: list[Count]
    conflicts: int
    included: int
    stop: Stop


class MergedRecord(Output):
    id: str
    file: str
    place: str
    imported_at: datetime
    record: DocumentView | None
    """As the file had it. Null for the record that added the paper, or if its text is no longer kept."""


class Merge(Output):
    document: DocumentView
    records: list[MergedRecord]


class Split(Input):
    document: DocumentId
    record: Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
    """The `id` of one of its merged records."""


ReviewFormat = Literal["csv", "ris"]
