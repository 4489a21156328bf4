"""Keep decisions and reviewers' names out of metadata, which everyone who reads the stream can see."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from app.connectors.files.decisions import NOTE_NAME
from app.connectors.files.rows import is_blank

DECISION_NAME = re.compile(
    r"\b(decisions?|consensus|verdict|vote|screen(ing|ed)?|eligib\w+|inclu(de|ded|sion))\b(?! criteria)"
    r"|\brelevant\b|^(relevance|r ?\d|(reviewer|screener|rater) (\d|[a-c]))$"
)
REVIEW_NAME = re.compile(
    r"\b(reviewer|screener|rater|coder|assessor|annotator|reason)s?\b|\bexclu(de|ded|sion)\b(?! criteria)"
    r"|\b(reviewed|assessed|labell?ed|coded|decided|judged|checked) (by|at|on)\b"
    r"|^(as ?review|rayyan)\b|^conflicts?$"
)
DECISION_VALUE = re.compile(
    r"\s*((in|ex)cluded?|(not |ir)?relevant|maybe|unsure|unclear)(\s*$|\s*[-–—:,;(]| on )", re.IGNORECASE
)
INCLUDE_OR_EXCLUDE = re.compile(r"(in|ex)cluded?($| - )", re.IGNORECASE)
YES_OR_NO = frozenset(["yes", "no", "y", "n"])
ONE_OR_ZERO = frozenset(["1", "0", "-1", "1.0", "0.0", "-1.0"])
# Databases' own columns of yes and no, or of small numbers.
FACT_NAME = re.compile(
    r"access|retract|peer|refereed|full ?text|language|country|volume|issue|page|number|count|edition"
    r"|cit(ed|ing|ation)|version|reference|score|index|unnamed"
    r"|\b(oa|hot|id|is|has|no|nr|vol|h[cp]|tc|vl|pg|[uz] \d)\b"
)


@lru_cache(maxsize=1024)
def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def names_a_decision(name: str) -> bool:
    return bool(DECISION_NAME.search(_words(name)))


def names_a_fact(name: str) -> bool:
    return bool(FACT_NAME.search(_words(name)))


def names_review_data(name: str) -> bool:
    """Whether a column of this name holds decisions, their reasons and times, or who made them."""
    return names_a_decision(name) or bool(REVIEW_NAME.search(_words(name)))


def is_decision(name: str, value: Any) -> bool:
    """Whether a paper's cell reads like a decision, as under a column with just a reviewer's name."""
    if not isinstance(value, str):
        return False
    if len(value) <= 3:
        return value.casefold() in YES_OR_NO and not names_a_fact(name)
    return bool(DECISION_VALUE.match(value))


def vote_columns(rows: Iterable[Mapping[str, Any]]) -> set[str]:
    """The columns with only ones and zeros in these rows of papers. No single cell shows that."""
    is_binary: dict[str, bool] = {}
    for values in rows:
        for name, value in values.items():
            if is_binary.get(name, True) and not is_blank(value):
                is_binary[name] = str(value).strip() in ONE_OR_ZERO
    return {name for name in is_binary if is_binary[name] and not names_a_fact(name)}


@lru_cache(maxsize=256)
def _kinds(names: tuple[str, ...]) -> list[tuple[str, bool, bool]]:
    return [(name, names_review_data(name), bool(NOTE_NAME.search(name))) for name in names]


def withhold(metadata: dict[str, Any]) -> dict[str, Any]:
    """Remove a paper's review data, found by name or by value, and return it."""
    withheld = {}
    for name, is_review_data, is_note in _kinds(tuple(metadata)):
        value = metadata[name]
        if is_review_data or is_decision(name, value):
            withheld[name] = metadata.pop(name)
        elif is_note and isinstance(value, str | list) and "clude" in str(value).lower():
            # A decision may be one tag among others.
            items = value.split("; ") if isinstance(value, str) else value
            kept = [item for item in items if not DECISION_VALUE.match(str(item))]
            if len(kept) < len(items):
                withheld[name] = metadata.pop(name)
                if kept:
                    metadata[name] = "; ".join(kept) if isinstance(value, str) else kept
    return withheld


def withhold_plain_decisions(metadata: dict[str, Any]) -> dict[str, Any]:
    """Remove the cells that say include or exclude. Outside reviews, a yes or a no may be about anything."""
    withheld = {}
    for name, value in metadata.items():
        if isinstance(value, str) and INCLUDE_OR_EXCLUDE.match(value):
            withheld[name] = value
    for name in withheld:
        del metadata[name]
    return withheld
