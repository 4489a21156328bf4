"""Why a profile scores a document as it does."""

from typing import Literal

from app.domain.stats import WeightedTerm
from app.domain.values import Output


class DecidingTerm(WeightedTerm):
    """`weight` is how far the log-odds of relevance fall without the term."""

    words: list[str]
    """Its spellings in the document, in lower case."""


class DecidingField(Output):
    """The document's source, or one value of its metadata, such as the author or a tag."""

    name: str
    value: str
    weight: float
    """How far the log-odds of relevance fall without it."""


class NearExample(Output):
    document: str | None
    """Null for the profile's description or one of its examples."""
    title: str
    relevant: bool
    similarity: float


class Verdict(Output):
    """By today's model, which may have learned since the document arrived."""

    document: str | None
    """Its id, if it is a stored document."""
    score: float
    relevant: bool
    delivered: bool | None
    """What was decided on arrival. Null if the profile never saw the document."""
    rule: str | None
    """The rule that holds the document back or delivers it, with the clause that fired."""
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


class Verdicts(Output):
    threshold: float
    items: list[Verdict]
    """In the order asked for, without the documents that are not stored."""
