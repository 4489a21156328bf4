"""BibTeX and BibLaTeX, with LaTeX turned into plain text."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from app.connectors.files.references import reference_row
from app.connectors.files.rows import Location, Rejection, Row, UnreadableError

if TYPE_CHECKING:
    from bibtexparser.model import Entry

# Only comments or Scopus's heading may come first: an article that quotes an entry is still prose.
START = re.compile(r"\A(?:\s|(?:%|Scopus\b|EXPORT DATE).*\n)*@\w+\s*\{\s*[^\n]*[,=:]")
# rispy's names for BibTeX's fields. The others keep their own.
NAMES = {
    "journal": "secondary_title",
    "journaltitle": "secondary_title",
    "booktitle": "journal_name",
    "pages": "start_page",
    "address": "place_published",
    "source": "name_of_database",
    "type": "type_of_work",
    "pmid": "PM",
}
LISTS = {"url": "urls", "note": "notes", "notes": "notes", "annote": "notes", "annotation": "notes"}
VERBATIM = {"doi", "url", "eprint"}
# Exports leave these unescaped, and LaTeX would take them for a comment, a table's cell or a formula.
UNESCAPED = re.compile(r"(?<!\\)([%&#]|\$(?=\d[\d,.]*(?:[\s)/a-zA-Z]|$)))")
# pylatexenc would drop these, or put a link in angle brackets.
MACROS = {
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    **dict.fromkeys(["mbox", "texttt", "textsf", "url"], "%s"),
}
DOLLAR = re.compile(r"(?<!\\)(\$)")

# Each broken entry is reported as a rejection, and does not belong in the log too.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)


@cache
def _latex_decoder() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    context = get_default_latex_context_db()
    macros = [MacroTextSpec(name, simplify_repl=text, discard=False) for name, text in MACROS.items()]
    context.add_context_category("exports", macros=macros, prepend=True)
    return LatexNodes2Text(latex_context=context)


def _plain(latex: str) -> str:
    if "\\" in latex or "$" in latex:
        escaped = UNESCAPED.sub(r"\\\1", latex)
        if len(DOLLAR.findall(escaped)) % 2:
            escaped = DOLLAR.sub(r"\\\1", escaped)
        # A tilde after a space means "about".
        escaped = re.sub(r"(?<=[\s(])~", r"{\\textasciitilde}", escaped)
        # pylatexenc fails in many ways on a macro that lacks its arguments; the text is still of use.
        with suppress(Exception):
            return " ".join(_latex_decoder().latex_to_text(escaped).split())
    return " ".join(re.sub(r"[{}]", "", latex).split())


def _unwrapped(value: str, strings: Mapping[str, str]) -> str:
    """A field's LaTeX, without its braces or quotes and with `@string` names filled in."""
    if value.startswith("{"):
        return value[1:-1]
    parts = re.split(r'(?<=")\s*#\s*|\s*#\s*(?=")', value)
    return "".join(part[1:-1] if part.startswith('"') else strings.get(part.lower(), part) for part in parts)


def _row(location: Location, entry: Entry, strings: Mapping[str, str]) -> Row:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    fields: dict[str, Any] = {"citation_key": entry.key}
    for field in entry.fields:
        name, latex = field.key.lower(), _unwrapped(field.value, strings)
        value = re.sub(r"[\\{}]", "", latex).strip() if name in VERBATIM else _plain(latex)
        if name == "author":
            names = split_multiple_persons_names(" ".join(latex.split()))
            fields["authors"] = [_plain(each) for each in names if each != "others"]
        elif name in LISTS:
            fields.setdefault(LISTS[name], []).append(value)
        # `file` is a path on the exporter's computer.
        elif name != "file":
            fields.setdefault(NAMES.get(name, name), value)
    if "keywords" in fields:
        fields["keywords"] = re.split(
            r"\s*;\s*" if ";" in fields["keywords"] else r"\s*,\s*", fields["keywords"]
        )
    row = reference_row(location, fields)
    row.values["month"] = row.values["metadata"].pop("month", None)
    return row


def bibtex_rows(text: str, name: str) -> Iterator[Row | Rejection]:
    """One row an entry."""
    # Imported here, so that commands which read other formats start sooner.
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import Entry, ParsingFailedBlock, String

    strings: dict[str, str] = {}
    found = False
    for block in parse_string(text, parse_stack=[]).blocks:
        location = Location(name, (block.start_line or 0) + 1)
        # Exports repeat keys and fields, which bibtexparser counts as failures.
        while isinstance(block, ParsingFailedBlock) and block.ignore_error_block:
            block = block.ignore_error_block
        found = found or isinstance(block, Entry | ParsingFailedBlock)
        if isinstance(block, String):
            strings[block.key.lower()] = _unwrapped(block.value, strings)
        elif isinstance(block, Entry):
            yield _row(location, block, strings)
        elif isinstance(block, ParsingFailedBlock):
            yield Rejection(location, "this entry is not BibTeX; look for a missing brace, quote or comma")
    if text.strip() and not found:
        raise UnreadableError("not BibTeX: it has no entry such as '@article{'")
