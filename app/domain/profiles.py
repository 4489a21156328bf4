"""Profiles and their settings."""

from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from app.domain.choices import Condition, Method, ModelName, Promote
from app.domain.jobs import training_params
from app.domain.rules import RuleSettings, StoredRules, to_rules
from app.domain.values import Input, Output
from core.decision import Goal
from core.rules import Rules

Prose = Annotated[str, Field(max_length=200_000)]


class GoalSettings(Input):
    """Exactly one target."""

    model_config = ConfigDict(json_schema_extra={"minProperties": 1, "maxProperties": 1})

    precision: float | None = Field(None, gt=0, le=1, exclude_if=lambda value: value is None)
    recall: float | None = Field(None, gt=0, le=1, exclude_if=lambda value: value is None)
    per_day: float | None = Field(None, gt=0, le=1e9, exclude_if=lambda value: value is None)

    @model_validator(mode="after")
    def _one(self) -> Self:
        if len(self.model_dump()) != 1:
            raise ValueError("give exactly one of precision, recall and per_day")
        return self


class Schedule(Input):
    """When to train again."""

    kind: Method
    every_labels: int | None = Field(None, ge=1, le=1_000_000)
    nightly: bool = False
    promote: Promote = "if_better"
    params: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.every_labels or self.nightly):
            raise ValueError("set every_labels, nightly or both")
        training_params(self.kind, self.params)
        return self


class ReviewSettings(Input):
    reviewers: int = Field(1, ge=1, le=10)
    """How many must decide each paper. Until they have, none sees another's decision."""


class ProfileSettings(Input):
    description: Prose | None = None
    """What the profile is about: a sentence or a name."""
    examples: list[Prose] = Field([], max_length=100)
    """Relevant texts. They do not enter the stream."""
    model: ModelName = "adaptive"
    # Generated clients try the members of a union in order, and give up at a constant that differs.
    goal: GoalSettings | Literal["balanced"] = "balanced"
    rules: StoredRules = StoredRules()
    half_life_days: float | None = Field(None, ge=0.001, le=36_500)
    """A label's weight halves in this time."""
    schedule: Schedule | None = None
    review: ReviewSettings | None = None
    """Makes the profile a literature review."""

    @model_validator(mode="before")
    @classmethod
    def _null_is_default(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        defaults = {name: cls.model_fields[name].default for name in ProfileSettings.model_fields}
        return {name: defaults.get(name) if value is None else value for name, value in given.items()}

    def to_goal(self) -> Goal:
        aim: tuple[Any, ...] = () if self.goal == "balanced" else self.goal.model_dump().popitem()
        return Goal(*aim)

    def to_rules(self) -> Rules:
        return to_rules(dict(self.rules))


class GivenSettings(ProfileSettings):
    """Settings in a request, whose rules are checked."""

    rules: RuleSettings = RuleSettings()


class Profile(NamedTuple):
    number: int
    stream: int
    user: str
    id: str
    revision: int
    created_at: float
    changed_at: float
    born_after: int
    """The last arrival before the profile was made."""
    version: int | None
    """The trained version that serves, if one does."""
    trained_labels: int | None
    """How many labels it had when training was last asked for."""
    implied_at: int
    """How many deliveries were unjudged when a job last froze implicit labels; 0 if there are none."""
    expired_matches: int
    """How many of its matches retention has deleted."""
    suspended: bool
    """True while its user is no member of its stream."""
    settings: dict[str, Any]

    @property
    def rules(self) -> Rules:
        return to_rules(self.settings["rules"])

    @property
    def reviewers(self) -> int | None:
        """How many must decide each paper. None unless it is a review."""
        review = self.settings.get("review")
        return int(review["reviewers"]) if review else None


class ProfileRef(NamedTuple):
    """A profile without its settings, which may be large."""

    number: int
    stream: int
    user: str
    id: str
    born_after: int


class ProfileView(Output, ProfileSettings):
    id: str
    user: str
    stream: str
    """As `stream` in a request: `default`, the id of the caller's own stream, or OWNER/ID."""
    members: list[str]
    etag: str
    """Send it as `If-Match`, so that an update undoes none that was made meanwhile."""
    serving: ModelName
    """The model that answers. `adaptive` stands in until `model` has been trained."""
    note: str | None
    """Why the description is of no use, or which source in a rule is unknown."""
    created_at: datetime


class LabelCounts(Output):
    relevant: int
    irrelevant: int


class ListedProfile(ProfileView):
    labels: LabelCounts
    recently_delivered: int
    """Out of the latest ten thousand arrivals or so."""
    conditions: list[Condition]
    """What needs attention."""


class VersionView(Output):
    version: int
    kind: Method
    created_at: datetime
    labels: int
    params: dict[str, Any]
    measures: dict[str, float]
    serving: bool
