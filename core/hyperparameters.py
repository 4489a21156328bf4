"""Every tuned number of the default model. `python -m benchmarks.fit` writes the fitted ones."""

import json
from dataclasses import dataclass
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class HandSet:
    """The numbers that are set by hand."""

    title_weight: float = 1.5
    """How many occurrences in the text one occurrence in the title is worth."""
    number_weight: float = 0.5
    """The same for a number or a single letter."""
    field_scale: float = 4.0
    """The feature scale of a source, author, tag or metadata value that separates the labels perfectly."""
    feedback_share: float = 0.02
    """The best-ranked share of the sample that pseudo-relevance feedback averages."""
    period_distance: float = 1.4
    """A period of the stream whose median lies this many deviations below the best one's is another field."""
    exploration: float = 1.4
    """Lowers the threshold's log odds on a young stream, over the root of the count of relevant examples."""
    guarantee_kept: float = 0.7
    """The share of a description's deliveries that stays guaranteed for each one labelled irrelevant."""
    near_copy: float = 0.75
    """A margin this share of the way from a blank document to the relevant examples is always delivered."""
    min_likeness: float = 0.2
    """With no stream to compare, the least such share that one example delivers."""
    tail_log_odds: float = -3.0
    """Below these log odds, labels correct the score curve in full. The correction ends one higher."""
    implicit_weight: float = 0.5
    """What an unjudged delivery weighs, for someone who only ever labels one way."""
    min_screened: int = 30
    """From so many labels on what its queue offered, a profile is ranked by `core.screening`."""
    implicit_min_irrelevant: int = 5
    implicit_min_relevant: int = 5
    implicit_min_share: float = 0.25
    """Someone who labels few deliveries of a good profile finds all relevant too. That says nothing."""


@dataclass(frozen=True)
class TermSettings:
    """How terms are weighted."""

    idf_power: float
    """Above 1, because the stop list knows only some languages and none of a stream's own boilerplate."""
    pivot: float
    """How far a vector's squared length is drawn towards the usual one before it is divided by it."""


@dataclass(frozen=True)
class ContextSettings:
    """How context vectors are reduced."""

    reflections: int
    neighbours: int
    hops: int
    smoothing: float
    """The share of a document's embedding that comes from the documents within `hops` of it."""
    ridge: float


@dataclass(frozen=True)
class RankingSettings:
    """The kernel and the costs of the ranking model. Terms have scale 1, and a relevant example costs 1."""

    context_scale: float
    encoder_scale: float
    short_text_terms: float
    """With this many terms in the usual document, the two scales above count half each."""
    bias_scale: float
    keyword_scale: float
    """Added to the scale of a term that all relevant examples hold and nothing else does."""
    irrelevant_cost: float
    background_cost: float
    border_cost: float
    """What a relevant example costs in the second machine, `core.models.border`."""


@dataclass(frozen=True)
class ScreeningSettings:
    """The kernel and the costs of `core.screening`. Words and their pairs have scale 1."""

    piece_scale: float
    context_scale: float
    encoder_scale: float
    length_scale: float
    cost: float
    balance: float
    """At 1, the relevant labels weigh as much together as the irrelevant. At 0, each weighs the same."""


@dataclass(frozen=True)
class Fitted:
    """The numbers that a search on replayed episodes chose."""

    terms: TermSettings
    context: ContextSettings
    ranking: RankingSettings

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Fitted:
        parts = TermSettings(**data["terms"]), ContextSettings(**data["context"])
        return cls(*parts, RankingSettings(**data["ranking"]))


def fitted_data(name: str) -> Any:
    return json.loads(files("core").joinpath("fitted", f"{name}.json").read_bytes())


HAND_SET = HandSet()
FITTED = Fitted.from_json(fitted_data("hyperparameters"))
FITTED_SCREENING = ScreeningSettings(**fitted_data("screening"))
