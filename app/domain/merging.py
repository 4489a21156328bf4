"""One document from two versions of it. A field is never emptied."""

from app.domain.documents import MAX_METADATA_BYTES
from app.domain.fields import Fields, metadata_json
from app.domain.similarity import is_start_of, words
from app.domain.values import moment

_IDENTIFYING = ("doi", "pmid", "year")
_MIN_SHARE_CORRECTED = 0.9
"""An abstract that is much shorter than the stored one is an excerpt, and no correction."""


def _fuller_text(one: str, other: str) -> str:
    """Ties are settled by the text itself, so that the order of imports makes no difference."""
    if one == other:
        return one
    return max(one, other, key=lambda text: (sum(map(len, words(text))), -text.count("<"), len(text), text))


def _fuller_date(stored: float | None, given: float | None) -> float | None:
    """A year alone is stored as its first day."""
    if stored is None or given is None:
        return given if stored is None else stored
    old, new = moment(stored), moment(given)
    is_year = (old.month, old.day) == (1, 1)
    return (
        max(stored, given)
        if old.day == 1 and old.year == new.year and (is_year or old.month == new.month)
        else stored
    )


def _metadata(stored: Fields, given: Fields, *, prefer_given: bool) -> str | None:
    if stored.metadata == given.metadata or not (stored.metadata and given.metadata):
        return stored.metadata or given.metadata
    old = stored.parsed_metadata()
    better = {
        name: value
        for name, value in given.parsed_metadata().items()
        if prefer_given
        or not old.get(name)
        or (name not in _IDENTIFYING and len(str(value)) > len(str(old[name])))
    }
    if len((whole := metadata_json(old | better) or "").encode()) <= MAX_METADATA_BYTES:
        return whole
    return metadata_json(old | {name: better[name] for name in _IDENTIFYING if name in better})


def _html(text: str, *versions: Fields) -> str | None:
    return next((each.html for each in versions if each.html and each.text == text), None)


def merged(stored: Fields, given: Fields) -> Fields:
    """The fuller value of each field."""
    text = _fuller_text(stored.text, given.text)
    return Fields(
        _fuller_date(stored.published, given.published),
        stored.source or given.source,
        stored.url or given.url,
        _metadata(stored, given, prefer_given=False),
        _fuller_text(stored.title, given.title),
        text,
        _html(text, stored, given),
    )


def corrected(stored: Fields, given: Fields, *, may_shorten: bool) -> Fields:
    """The given value of each field that has one, unless it is the stored text cut short."""
    old, new = words(stored.text), words(given.text)
    is_excerpt = len(new) < _MIN_SHARE_CORRECTED * len(old) and (not may_shorten or is_start_of(new, old))
    text = stored.text if is_excerpt else given.text
    return Fields(
        stored.published if given.published is None else given.published,
        given.source or stored.source,
        given.url or stored.url,
        _metadata(stored, given, prefer_given=True),
        given.title or stored.title,
        text,
        _html(text, given, stored),
    )
