"""Split a description into what it asks for and what it excludes."""

import re

_EXCLUDING = (
    r"but (?:not|no|nothing)|and not|except|excluding|other than|apart from"
    r"|pero no|excepto|mas não|exceto|mais pas|sauf|ma non|tranne|eccetto"
    r"|aber (?:nicht|keine?n?)|außer|maar (?:niet|geen)|behalve"
    r"|men (?:inte|ikke)|förutom|utom|undtagen|unntatt"
    r"|ale nie|oprócz|но не|кроме"
)
_WIDENING = (
    r"(?:only|just|merely|simply|limited|restricted|necessarily|least|exclusively|for.profit"
    r"|solo|sólo|nur|seulement|bara)\b"
)
# "Not" alone excludes only where it opens a clause: "papers that are not peer reviewed" asks for them.
_EXCLUSION = re.compile(
    rf"(?:(?:\b(?:{_EXCLUDING})|(?<=[,;.(\n])\s{{0,3}}(?:not|salvo)):?\s(?!{_WIDENING})|但不(?:要|包括|是)|不包括)"
    r"(.*?)(?=[;)\n。；]|(?<!\b\w)\.\s|\Z)",
    re.IGNORECASE,
)
MAX_LENGTH = 1000
"""A longer description is a pasted text, whose negations are not instructions."""


def split_description(description: str) -> tuple[str, list[str]]:
    """An exclusion runs to the end of its sentence.

    >>> split_description("Oil but not palm oil. Gas, not petrol")
    ('Oil . Gas,', ['palm oil', 'petrol'])
    """
    wanted = _EXCLUSION.sub("", description).strip() if len(description) <= MAX_LENGTH else description
    if wanted == description:
        return description, []
    return wanted, [text.strip() for text in _EXCLUSION.findall(description) if text.strip()]
