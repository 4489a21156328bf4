"""What identifies a paper, in one form whatever the export: DOI, PMID, year, authors and journal."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from app.connectors.files.dates import year_in
from app.connectors.files.rows import UnreadableError
from app.connectors.files.values import PLACEHOLDERS, read_json, read_name, read_names

# A DOI may hold semicolons and brackets, so it ends only at a space or where another DOI or a link begins.
DOI = re.compile(r"(?<![\w.])10\.\d+(?:\.\d+)*/\S+")
NEXT_LINK = re.compile(r"[;,|](?:10\.\d{4}|https?:|doi:)")
DOI_LINK = re.compile(r"(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|doi:)?10\.\d{4,}", re.IGNORECASE)
PMID = re.compile(r"(?:pmid|pubmed|medline)?[:\s]*(\d{1,9})(?:\.0)?(?![\w.+,-])", re.IGNORECASE)
IN_THOUSANDS = re.compile(r"\d{1,3}([\s,.'’]\d{3})+")
PMID_LINK = re.compile(
    r"(?:pubmed\.ncbi\.nlm\.nih\.gov/|ncbi\.nlm\.nih\.gov/pubmed/|^(?:PMID|PUBMED|MEDLINE)[: ] ?)(\d{1,9})\b",
    re.MULTILINE,
)
# `Roe J` or `Roe J.A.`, as PubMed and Embase write a name between commas.
NAME_AND_INITIALS = re.compile(r".*\w\w.* (?:[A-ZÀ-Þ]\.?-?){1,4}(?: (?:Jr|Sr|\d\w\w))?\.?")


def _require_placeholder(value: Any, expected: str) -> None:
    if str(value).strip().casefold() not in PLACEHOLDERS:
        raise UnreadableError(f"{str(value)[:60]!r} is not a {expected}")


def read_doi(value: Any) -> str | None:
    """The first DOI, bare and in lower case.

    >>> read_doi("https://doi.org/10.5555/ABC.1  LK - https://example.org")
    '10.5555/abc.1'
    """
    text = read_name(value).lower()
    if not (found := DOI.search(text if text.startswith("10.") else unquote(text))):
        _require_placeholder(value, "DOI")
        return None
    doi = NEXT_LINK.split(found[0], 1)[0].rstrip(".,;'\"")
    return doi[:-1] if doi.endswith((")", "]")) and "(" not in doi and "[" not in doi else doi


def linked_doi(link: str) -> str | None:
    """The DOI, if the link is one or leads to doi.org. In a publisher's address its end cannot be told."""
    return read_doi(link) if DOI_LINK.match(link) and DOI.search(unquote(link)) else None


def linked_pmid(text: str) -> str | None:
    """The PMID in a link to PubMed, or on a line such as `PMID: 123`."""
    found = PMID_LINK.search(text)
    return found[1] if found else None


def read_pmid(value: Any) -> str | None:
    text = read_name(value)
    if IN_THOUSANDS.fullmatch(text):
        text = re.sub(r"\D", "", text)
    if found := PMID.match(text) or PMID_LINK.search(text):
        # Abstrackr writes 0 for none.
        return str(int(found[1])) if int(found[1]) else None
    _require_placeholder(value, "PMID")
    return None


def read_year(value: Any) -> int | None:
    if not (year := year_in(value)):
        _require_placeholder(value, "year")
    return year


def _author(value: Any) -> str:
    if not isinstance(value, dict):
        return read_name(value)
    # CSL JSON, as Zotero and Crossref write it.
    parts = [value.get("family") or value.get("literal") or value.get("name"), value.get("given")]
    return ", ".join(read_name(part) for part in parts if part)


def _split_authors(text: str) -> list[str]:
    # Abstrackr begins each further name with a line break and `and`.
    text = re.sub(r"\n\s*and ", "\n", text)
    for separator in (";", "|", "//", "\n"):
        if separator in text:
            return text.split(separator)
    names = []
    for part in re.split(r",? (?:and|&) ", text) if "," in text or text.count(" and ") > 1 else [text]:
        pieces = part.split(", ")
        if len(pieces) > 1 and NAME_AND_INITIALS.fullmatch(pieces[0]):
            # PubMed ends the list with a full stop.
            names += [*pieces[:-1], pieces[-1] if pieces[0].endswith(".") else pieces[-1].removesuffix(".")]
        elif len(pieces) > 2 and len(pieces) % 2 == 0 and " " not in pieces[0]:
            names += map(", ".join, zip(pieces[::2], pieces[1::2], strict=True))
        else:
            names += pieces if len(pieces) > 2 and " " in pieces[0] else [part]
    return names


def read_authors(value: Any) -> list[str]:
    """The names, each as the file writes it.

    >>> read_authors("Roe, J. and Poe, A."), read_authors("Roe J, Poe AB.")
    (['Roe, J.', 'Poe, A.'], ['Roe J', 'Poe AB'])
    """
    value = read_json(value)
    if isinstance(value, str):
        value = read_names(value) if value.startswith("['") else _split_authors(value)
    names = map(_author, value if isinstance(value, list) else [value])
    return [name for name in names if name.casefold() not in PLACEHOLDERS]


READERS: dict[str, Callable[[Any], Any]] = {
    "doi": read_doi,
    "pmid": read_pmid,
    "year": read_year,
    "authors": read_authors,
    "journal": read_name,
}
"""The metadata keys that all papers share."""
