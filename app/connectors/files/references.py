"""A reference from any of the reference formats, as a row with the usual columns."""

import re
from typing import Any

from app.connectors.files.papers import linked_doi, linked_pmid
from app.connectors.files.rows import Location, Row

DEFAULT_TYPE = "JOUR"
# rispy's names for the tags that may hold a field, best first.
FIELD_NAMES = {
    "title": ("title", "primary_title"),
    "text": ("abstract", "notes_abstract"),
    "source": ("secondary_title", "journal_name", "alternate_title3", "alternate_title2"),
}
LINK_NAMES = ("L3", "file_attachments1", "file_attachments2", "type_of_work")
# RIS has no tag for a PMID, so each database picks its own: the sign of a database, and its tags.
PMID_NAMES = {
    "scopus": ("custom2",),
    "embase": ("custom5",),
    "ovid medline": ("accession_number", "id"),
    "pubmed|medline|nlm": ("accession_number",),
}
# A date tag may hold `2024/03//` or `2024///Spring`.
DATE_PADDING = re.compile(r"(?<=\d)/+[^\d/]*$")


def _links(entry: dict[str, Any]) -> list[str]:
    values = [*(entry.get(name, "") for name in LINK_NAMES), *entry.get("urls", [])]
    return " ".join(values).split()


def _pmid(entry: dict[str, Any], links: list[str]) -> str | None:
    if "PM" in entry:
        return str(entry.pop("PM"))
    database = " ".join([entry.get("name_of_database", ""), entry.get("database_provider", "")]).casefold()
    names = next((names for sign, names in PMID_NAMES.items() if re.search(sign, database)), ())
    numbers = (entry[name] for name in names if re.fullmatch(r"\d{1,8}", entry.get(name, "")))
    named = [entry.get("custom3", ""), entry.get("accession_number", ""), *entry.get("notes", []), *links]
    return next(numbers, None) or next(filter(None, map(linked_pmid, named)), None)


def reference_row(location: Location, entry: dict[str, Any]) -> Row:
    """`entry` has rispy's names for its keys. What is no field becomes metadata."""
    links = _links(entry)
    values: dict[str, Any] = {"pmid": _pmid(entry, links), "doi": entry.pop("doi", None)}
    # In the metadata, a DOI that is only linked to does not decide the id.
    entry["doi"] = next(filter(None, map(linked_doi, links)), None)
    for field, names in FIELD_NAMES.items():
        values[field] = next((entry.pop(name) for name in names if entry.get(name)), None)
    values["journal"] = values["source"] or entry.get("alternate_title1")
    values["authors"] = max(entry.pop("authors", []), entry.pop("first_authors", []), key=any)
    date, year, other = (
        DATE_PADDING.sub("", entry.pop(name, "")) for name in ("date", "year", "publication_year")
    )
    values["year"] = year or other
    values["published"] = date or (other if year and other.startswith(year) else None)
    if urls := entry.pop("urls", None):
        values["url"], entry["urls"] = urls[0], urls[1:]
    if entry.get("type_of_reference") == DEFAULT_TYPE:
        del entry["type_of_reference"]
    if "notes" in entry:
        entry["notes"] = list(filter(None, entry["notes"]))
    return Row(location, values | {"metadata": {name: value for name, value in entry.items() if value}})
