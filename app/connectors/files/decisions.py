"""Screening decisions, as people type them and as review tools write them into notes."""

import html
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from app.connectors.files.rows import UnreadableError
from app.connectors.files.values import PLACEHOLDERS

YES = "1 1.0 1,0 +1 yes y true t x ✓ ✔ relevant include included up sí si ja oui sim verdadero wahr vrai sant"
NO = "0 0.0 0,0 no n false f irrelevant exclude excluded down nein nee nej non não falso falsch faux falskt"
ANSWERS: dict[str, bool | None] = {
    **dict.fromkeys(YES.split(), True),
    **dict.fromkeys([*NO.split(), "not relevant", "not included"], False),
    **dict.fromkeys([*PLACEHOLDERS, "maybe", "unsure", "undecided", "not seen", "unscreened"], None),
}
EPPI_ANSWERS = {"i": True, "e": False}
# In Abstrackr 0 means maybe.
ABSTRACKR_ANSWERS = {"1": True, "-1": False}
WITH_REASON = re.compile(
    r"((?:in|ex)cluded?|(?:not |ir)?relevant|yes|no|maybe)(?:\s*[:,;(–—]|\s+-|-\s)"
    r"|((?:in|ex)cluded?)(?:-| (?:on|for|as|at|because|due|wrong)\b)"
)

ID_NOTE = "Tamiz_id "
SCORE_NOTE = "Tamiz_score "
NOTE_NAME = re.compile(r"note|comment|remark|extra|tag|keyword|custom|^user ?\d|^label$", re.IGNORECASE)
MARKUP = re.compile(r"</?(?:p|div|span|br)\b[^<>]*>")
ID_IN_NOTE = re.compile(rf"{ID_NOTE}(.+?)(?=[;|\s]+(?:Tamiz|ASReview)_|$)", re.MULTILINE)
TOOL_NOTE = re.compile(
    rf"\b(?:(Tamiz|ASReview)_(relevant|irrelevant|not_seen)\b|{SCORE_NOTE}[\d.]+|asreview_\w+:.*)",
    re.IGNORECASE,
)
ASREVIEW_LABEL = re.compile(r"asreview_label: *([01])")
RAYYAN_VOTE = re.compile(r"""(?:=>|:)\s*["“”']*(Included|Excluded|Maybe)\b""")
RAYYAN_VOTES = re.compile(r"RAYYAN-INCLUSION:\s*([^|]*)")
COVIDENCE_EXCLUSION = "Exclusion reason:"
# Rayyan and Covidence add reviewers' names, reasons and remarks at the end of a note.
REVIEWERS_PART = re.compile(
    rf"(?:RAYYAN-[A-Z-]+:|USER-NOTES:|{COVIDENCE_EXCLUSION}|^.*\(\d{{4}}-\d\d-\d\d [\d:]+\)\(\w+\):)(?s:.*)",
    re.MULTILINE,
)
ANY_MARK = re.compile(r"Tamiz_|ASReview_|asreview_|RAYYAN-|USER-NOTES:|Exclusion reason:|\d\)\(\w+\):")
COVIDENCE_FILE = re.compile(r"review_\d+_(included|excluded|irrelevant)_")


def read_answer(value: Any) -> bool | None:
    """Yes, no, or None for a document that was not judged.

    >>> read_answer("Y"), read_answer("Exclude - wrong population"), read_answer("maybe")
    (True, False, None)
    """
    word = unicodedata.normalize("NFKC", str(value)).strip().rstrip(".").casefold()
    if word in ANSWERS:
        return ANSWERS[word]
    if (found := WITH_REASON.match(word)) and not word.endswith("?"):
        return ANSWERS[found[1] or found[2]]
    # A spreadsheet's number format may show 1 as 1.00 or 1.0E+00.
    if re.fullmatch(r"[01]([.,]0*)?e\+?0+|[01][.,]00", word):
        return ANSWERS[word[0]]
    raise UnreadableError(f"{value!r} is not a label; write yes or no, 1 or 0, or leave it empty")


def _agreed(votes: Iterable[bool | None]) -> bool | None:
    first, *others = set(votes) or {None}
    if others:
        raise UnreadableError("the reviewers disagree, so there is no label")
    return first


def _rayyan_decision(text: str) -> bool | None:
    return _agreed(map(read_answer, RAYYAN_VOTE.findall(text)))


def read_decision(value: Any) -> bool | None:
    """A cell in a column that is known to hold decisions, where a single letter is not a topic."""
    text = str(value).strip()
    if (word := text.casefold()) in ANSWERS:
        return ANSWERS[word]
    if word in EPPI_ANSWERS:
        return EPPI_ANSWERS[word]
    return _rayyan_decision(text) if RAYYAN_VOTE.search(text) and "{" in text else read_answer(value)


def abstrackr_decision(consensus: Any, votes: Iterable[Any]) -> bool | None:
    if (settled := ABSTRACKR_ANSWERS.get(str(consensus))) is not None:
        return settled
    return _agreed(ABSTRACKR_ANSWERS.get(str(vote)) for vote in votes)


def covidence_list(file: str) -> str | None:
    """Covidence exports one list at a time, and only the file's name says which."""
    found = COVIDENCE_FILE.match(PurePath(file).name)
    return found[1] if found else None


@dataclass(slots=True)
class ToolNotes:
    """The notes of one document in which Tamiz or a review tool has written."""

    text: str

    def id(self) -> str | None:
        ids = ID_IN_NOTE.findall(self.text)
        return ids[-1].strip() if ids else None

    def decision(self) -> bool | None:
        """Tamiz's own label comes first, since an export of it keeps the notes of other tools."""
        labels = {tool.lower(): label for tool, label in TOOL_NOTE.findall(self.text)}
        if label := labels.get("tamiz") or labels.get("asreview"):
            return read_answer(label.replace("_", " "))
        if found := ASREVIEW_LABEL.search(self.text):
            return read_answer(found[1])
        if found := RAYYAN_VOTES.search(self.text):
            return _rayyan_decision(found[1])
        return False if COVIDENCE_EXCLUSION in self.text else None


@lru_cache(maxsize=256)
def note_names(names: tuple[str, ...]) -> list[str]:
    return list(filter(NOTE_NAME.search, names))


def take_tool_notes(metadata: dict[str, Any]) -> ToolNotes | None:
    """Remove from the notes, tags and keywords all that tools have written there, and return it."""
    taken = []
    for name in note_names(tuple(metadata)):
        value = metadata[name]
        text = "\n".join(map(str, value)) if isinstance(value, list) else value
        if not isinstance(text, str) or not ANY_MARK.search(text):
            continue
        # Zotero keeps a note as HTML.
        text = html.unescape(MARKUP.sub("\n", text)) if MARKUP.search(text) else text
        taken.append(text)
        rest = REVIEWERS_PART.sub("", TOOL_NOTE.sub("", ID_IN_NOTE.sub("", text)))
        if lines := [kept for line in rest.split("\n") if (kept := line.strip(" ;|,"))]:
            metadata[name] = lines if isinstance(value, list) else "\n".join(lines)
        else:
            del metadata[name]
    return ToolNotes("\n".join(taken)) if taken else None
