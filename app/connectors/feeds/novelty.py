"""Which of a feed's entries are new or revised, and the document that each one is."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

from app.connectors.feeds import entries
from app.connectors.feeds.fingerprints import Fingerprint, is_copy, is_same_entry, is_unchanged
from app.connectors.feeds.parsing import FeedEntry

MAX_PAST = 1000
"""Entries that have left the feed are remembered for a while, since caches bring old versions back."""
_MAX_CANDIDATES = 10


class Change(NamedTuple):
    """An entry to ingest."""

    entry: FeedEntry
    fingerprint: Fingerprint
    is_new: bool

    @classmethod
    def of(cls, entry: FeedEntry, fingerprint: Fingerprint, id: str, *, is_new: bool) -> Self:
        document = entry.document.model_copy(update={"id": id})
        return cls(entry._replace(document=document), fingerprint._replace(id=id), is_new)


def _keys(each: Fingerprint) -> list[tuple[object, ...]]:
    """Under which an entry's earlier versions may be found."""
    link, title, text = ("link", each.link), ("title", each.title), ("text", each.text)
    keys = [(link, title, text), (link, title, each.published), (link, title), (link, text), (link,)]
    return [*keys, (each.guid,), (each.guid, title, text)] if each.guid else [*keys]


def _pairs(
    current: Sequence[Fingerprint], unmatched: Iterable[int], past: Sequence[Fingerprint], taken: set[str]
) -> Iterator[tuple[int, int, Fingerprint]]:
    """Each entry's number with each earlier entry that it may be, and how much the two have in common."""
    index, ids_of_link = defaultdict(list), defaultdict(set)
    for old in past:
        ids_of_link[old.link].add(old.id)
        for key in _keys(old) if old.id not in taken else ():
            index[key].append(old)
    link_uses = Counter(new.link for new in current)
    trusts_guids = bool({old.guid for old in past if old.guid} & {new.guid for new in current})
    for number in unmatched:
        new = current[number]
        is_permalink = bool(new.link) and link_uses[new.link] == len(ids_of_link[new.link]) == 1
        for old in dict.fromkeys(old for key in _keys(new) for old in index[key][:_MAX_CANDIDATES]):
            if is_same_entry(old, new, is_permalink=is_permalink, trusts_guids=trusts_guids):
                shared = sum(map(int.__eq__, old.content, new.content, strict=False))
                yield shared + (old.guid == new.guid) + 2 * (old.text == new.text), number, old


def _match(current: Sequence[Fingerprint], past: Sequence[Fingerprint]) -> dict[int, Fingerprint]:
    """The earlier version of each entry that has one. No earlier entry is matched twice."""
    exact = {old.content: old for old in reversed(past)}
    matched = {number: exact[new.content] for number, new in enumerate(current) if new.content in exact}
    taken = {old.id for old in matched.values()}
    unmatched = [number for number in range(len(current)) if number not in matched]
    for _, number, old in sorted(_pairs(current, unmatched, past, taken), key=lambda pair: -pair[0]):
        if number not in matched and old.id not in taken:
            matched[number] = old
            taken.add(old.id)
    return matched


def find_changes(
    listed: Iterable[FeedEntry], past: Sequence[Fingerprint]
) -> tuple[list[Change], list[Fingerprint]]:
    """The entries to ingest, and the fingerprints of the others."""
    distinct = {(new := Fingerprint.of(entry)).content: (entry, new) for entry in listed}.values()
    matched = _match([new for _, new in distinct], past)
    versions = defaultdict(list)
    for each in past:
        versions[each.id].append(each)
    changes, unchanged, used = [], [], set(versions)
    for number, (entry, new) in enumerate(distinct):
        if (old := matched.get(number)) is None:
            id = new.id
            while id in used:
                id = entries.document_id(id.rpartition(":")[0], f"{id} {new.content}")
            used.add(id)
            changes.append(Change.of(entry, new, id, is_new=True))
        elif same := next((each for each in [old, *versions[old.id]] if is_unchanged(each, new)), None):
            # A fingerprint that was made from a stored document has no dates yet.
            dated = same if same.updated else same._replace(published=new.published, updated=new.updated)
            unchanged.append(dated._replace(guid=new.guid, link=new.link))
        else:
            changes.append(Change.of(entry, new, old.id, is_new=False))
    return changes, unchanged


def without_copies(
    changes: Iterable[Change], elsewhere: Iterable[Fingerprint]
) -> tuple[list[Change], list[Fingerprint]]:
    """The changes that the same feed has not brought under another address, and the others' fingerprints."""
    index = defaultdict(list)
    for other in elsewhere:
        index[other.link, other.title].append(other)
    own, copies = [], []
    for change in changes:
        new = change.fingerprint
        others = (other for other in index[new.link, new.title] if change.is_new or other.id == new.id)
        if original := next((other for other in others if is_copy(other, new)), None):
            copies.append(new._replace(id=original.id))
        else:
            own.append(change)
    return own, copies


def to_remember(current: Sequence[Fingerprint], past: Iterable[Fingerprint]) -> list[Fingerprint]:
    """The latest first."""
    versions = {(each.id, each.title, each.text) for each in current}
    return [*current, *[old for old in past if (old.id, old.title, old.text) not in versions][:MAX_PAST]]
