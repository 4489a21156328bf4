"""A profile's rules: as they are given, and as they are stored."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from app.domain.documents import SourceField
from app.domain.queries import QueryText
from app.domain.values import Input
from core.query.phrases import read_phrases
from core.rules import Rules

_QUERY_SYNTAX = re.compile(
    r'\S\s+(AND|OR|NOT)\s+\S|^NOT\s|\w\w\*(?![\w*])|"~\d|\b(title|source|published):\S'
)


def _phrase(text: str) -> str:
    if _QUERY_SYNTAX.search(text):
        raise ValueError(
            "this looks like a query, and would be matched as a phrase. Put it in rules.query, or in "
            "rules.always to deliver every match. If it is a phrase, write it in lower case and without *"
        )
    if not read_phrases([text])[0]:
        raise ValueError("a phrase needs at least one word")
    return text


Phrases = Annotated[
    list[Annotated[str, Field(max_length=200), AfterValidator(_phrase)]], Field(max_length=200)
]
Sources = Annotated[list[SourceField], Field(max_length=1000)]


class StoredRules(Input):
    """A profile's rules. They are not checked again, so those of an earlier release still open."""

    must: list[str] = Field([])
    never: list[str] = Field([])
    allow_sources: list[str] = Field([])
    block_sources: list[str] = Field([])
    query: str | None = None
    always: str | None = None


class RuleSettings(StoredRules):
    """A document that breaks a rule is never delivered. Phrases match whole words in a row."""

    must: Phrases = Field([])
    """Every one of these must occur."""
    never: Phrases = Field([])
    allow_sources: Sources = Field([])
    """If there are any, only these sources pass."""
    block_sources: Sources = Field([])
    query: QueryText = None
    """A document that does not match this query is held back."""
    always: QueryText = None
    """A document that matches this query is delivered, unless another rule holds it back."""


def to_rules(settings: Mapping[str, Any]) -> Rules:
    frozen: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in settings.items()}
    return Rules(**frozen)
