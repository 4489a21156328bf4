"""Whether two records are of one paper: by DOI, then PMID, then title and year."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from app.domain.fields import Fields
from app.domain.similarity import Words, are_same_long_text, are_versions, overlap, words
from app.domain.values import moment

DISTINCT_TITLE_LETTERS = 25
"""Many papers of one year have a shorter title, such as "Editorial" or "Letter to the editor"."""
_DOI = re.compile(r"10\.\d\S*/\S+")


def _differ(one: object, other: object) -> bool:
    return bool(one and other and one != other)


def _by_lower_name(metadata: Mapping[str, Any]) -> Mapping[str, Any]:
    return {name.lower(): value for name, value in metadata.items()}


def doi_of(id: str, metadata: Mapping[str, Any]) -> str | None:
    given = metadata.get("doi") or _by_lower_name(metadata).get("doi") or (id.startswith("doi:") and id)
    found = _DOI.search(str(given).lower())
    return found[0] if found else None


class Paper:
    """What identifies a paper. Documents that were posted, or stored long ago, may spell it in any way."""

    def __init__(self, id: str, fields: Fields, metadata: Mapping[str, Any] | None = None) -> None:
        """`metadata` spares parsing that of `fields`."""
        self._fields = fields
        self._metadata = metadata = _by_lower_name(metadata or fields.parsed_metadata())
        self.doi = doi_of(id, metadata)
        self.pmid = str(metadata.get("pmid") or "")
        self.year = str(
            metadata.get("year") or ("" if fields.published is None else moment(fields.published).year)
        )
        self.title = words(fields.title)
        self.letters = "".join(self.title)

    @cached_property
    def _abstract(self) -> Words:
        return words(self._fields.text)

    @cached_property
    def _names(self) -> set[str]:
        return {word for word in words(str(self._metadata.get("authors") or "")) if len(word) > 1}

    def identifiers(self) -> list[str]:
        """Two records of one paper share one of these."""
        named = ("doi ", self.doi), ("pmid ", self.pmid), ("title ", self.letters)
        return [name + value for name, value in named if value] or [f"text {self._fields.text[:200]}"]

    def has_other_identifier(self, other: Paper) -> bool:
        return _differ(self.doi, other.doi) or _differ(self.pmid, other.pmid)

    def _has_other_abstract(self, other: Paper) -> bool:
        one, two = self._abstract, other._abstract
        return bool(one and two) and overlap(one, two) < 0.5 and not are_versions(one, two)

    def _fits(self, other: Paper) -> bool:
        """The abstracts of a conference share a DOI, so an identifier alone is not enough."""
        if self.letters == other.letters or not (self.title and other.title):
            return True
        if are_versions(self.title, other.title):
            return not self._has_other_abstract(other)
        return are_same_long_text(self._abstract, other._abstract)

    def _has_same_title_and_year(self, other: Paper) -> bool:
        if self.letters != other.letters or _differ(self.year, other.year):
            return False
        if self._names and other._names and self._names.isdisjoint(other._names):
            return False
        if len(self.letters) >= DISTINCT_TITLE_LETTERS:
            return bool(self._names and other._names) or not self._has_other_abstract(other)
        if _differ(*(words(each._fields.source or "") for each in (self, other))):
            return bool(self._abstract) and self._abstract == other._abstract
        if self.title and self.year and other.year:
            return not self._has_other_abstract(other)
        return self._abstract == other._abstract

    def match(self, other: Paper) -> int:
        """3 for the same paper by DOI, 2 by PMID, 1 by title and year, and 0 for another paper."""
        same_pmid = bool(self.pmid) and self.pmid == other.pmid
        if self.doi and self.doi == other.doi:
            return 3 if same_pmid or self._fits(other) else 0
        if same_pmid:
            return 2 if not _differ(self.doi, other.doi) or self._fits(other) else 0
        return int(not self.has_other_identifier(other) and self._has_same_title_and_year(other))
