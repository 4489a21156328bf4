"""Find the stored document that a file's record is of."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import xxhash
from sqlalchemy import Connection

from app.domain.documents import Document
from app.domain.fields import Fields
from app.domain.imports import Origin
from app.domain.papers import DISTINCT_TITLE_LETTERS, Paper
from app.domain.similarity import is_same_row, words
from app.storage import documents, imports, match_keys, streams
from app.storage.database import Database
from app.storage.match_keys import Keys

MAX_CANDIDATES = 50
"""For one key. Thousands of papers may share a title or a DOI, and each then has a rarer key too."""
_ARRIVALS_PER_TRANSACTION = 5000
_END_CHARACTERS = 200


def key_of(stream: int, text: str) -> int:
    return xxhash.xxh3_64_intdigest(text.encode(), stream) >> 1


def paper_keys(stream: int, paper: Paper) -> list[int]:
    return [key_of(stream, key) for key in paper.identifiers()]


def index_some_papers(connection: Connection, stream: int) -> bool:
    """Give keys to the papers that came by another way than an import. True once all have them."""
    after, last = match_keys.cursor(connection, stream), streams.read(connection, stream).last_arrival
    until = min(last, after + _ARRIVALS_PER_TRANSACTION)
    if until > after:
        found = match_keys.likely_papers(connection, after, until)
        keys = {
            each.number: dict.fromkeys(paper_keys(stream, Paper(each.id, Fields.of(each)))) for each in found
        }
        match_keys.add(connection, keys, keys)
        match_keys.move_cursor(connection, stream, until)
    return until == last


def index_papers(database: Database, stream: int) -> None:
    with database.read() as connection:
        is_done = match_keys.cursor(connection, stream) == streams.read(connection, stream).last_arrival
    while not is_done:
        with database.write(stream) as connection:
            is_done = index_some_papers(connection, stream)


@dataclass(slots=True)
class Entry:
    """A record, as it is matched."""

    id: str
    """Its own, or else the one that its DOI or its content gives."""
    fields: Fields
    digest: int
    file: str
    is_numbered: bool
    has_real_id: bool
    paper: Paper | None
    paper_keys: list[int]


@dataclass(slots=True, eq=False)
class Target:
    """A document, as it will be once the records so far are stored."""

    id: str
    fields: Fields
    stored: Document | None = None
    origins: Sequence[Origin] = ()
    is_claimed: bool = False
    """Whether this import has had a record of it."""
    _paper: tuple[Fields, Paper] | None = field(default=None, repr=False)

    def paper(self) -> Paper:
        if self._paper is None or self._paper[0] is not self.fields:
            self._paper = self.fields, Paper(self.id, self.fields)
        return self._paper[1]

    def cache_paper(self, paper: Paper) -> None:
        """Cache a `Paper` that was already parsed from these fields."""
        self._paper = self.fields, paper

    def came_from(self, user: str, file: str) -> bool:
        return any((origin.user, origin.file) == (user, file) for origin in self.origins)


class Matcher:
    """The documents of a stream that some records may be of, with those that the records add."""

    def __init__(
        self, connection: Connection, stream: int, user: str, entries: Sequence[Entry], batch: int
    ) -> None:
        """`batch` is the number of the import, or 0."""
        self._connection, self._stream, self._user = connection, stream, user
        self._asked = {entry.id for entry in entries}
        stored = documents.by_id(connection, stream, self._asked)
        keys = {key for entry in entries for key in self._keys_sought(entry, entry.id in stored)}
        hits = match_keys.find(connection, stream, keys)
        numbered = documents.by_number(connection, {number for number, _, _ in hits}) if hits else {}
        stored |= {each.id: each for each in numbered.values() if not each.retired}
        numbers = [each.number for each in stored.values()]
        origins = imports.origins_of(connection, numbers)
        self.earlier = imports.changes(connection, batch, numbers)
        """What the import's earlier batches did to these documents."""
        self.targets = {
            id: Target(id, Fields.of(each), each, origins.get(each.number, ()), each.number in self.earlier)
            for id, each in stored.items()
        }
        self._by_key: dict[int, list[tuple[Target, int | None]]] = defaultdict(list)
        for number, key, file in hits:
            if number in numbered and not numbered[number].retired:
                self._by_key[key].append((self.targets[numbered[number].id], file))

    def _alias(self, entry: Entry) -> int:
        return key_of(self._stream, f"id {entry.id}")

    def _row_keys(self, entry: Entry, is_taken: bool) -> list[int]:
        """A correction leaves a row's file, its start or its end as it was."""
        if not is_taken:
            # Only a paper goes elsewhere though its number is free, and it has other keys.
            return [key_of(self._stream, f"row {entry.id} {entry.file}")] if entry.paper else []
        title, text = entry.fields.title, entry.fields.text
        start, end = words((title or text)[:_END_CHARACTERS]), words((text or title)[-_END_CHARACTERS:])
        parts = entry.file, " ".join(start[:5]), " ".join(end[-5:])
        return [key_of(self._stream, f"row {entry.id} {part}") for part in parts]

    def _keys_sought(self, entry: Entry, is_taken: bool) -> list[int]:
        keys = [*entry.paper_keys]
        if entry.is_numbered:
            keys += self._row_keys(entry, is_taken)
            keys += () if entry.paper else [entry.digest ^ self._stream]
        return keys

    def _found(self, keys: Iterable[int]) -> list[Target]:
        return [
            target for key in keys if key in self._by_key for target, _ in self._by_key[key][-MAX_CANDIDATES:]
        ]

    def add_keys(self, entry: Entry, target: Target) -> Keys:
        """Have later records find a target as this one did. Gives the keys to store."""
        keys: Keys = dict.fromkeys(entry.paper_keys)
        if entry.is_numbered and not entry.paper:
            keys[entry.digest ^ self._stream] = key_of(self._stream, entry.file)
        if target.id != entry.id and entry.is_numbered:
            keys |= dict.fromkeys(self._row_keys(entry, entry.id in self.targets))
        if target.id != entry.id and entry.paper and entry.id not in self.targets:
            keys[self._alias(entry)] = None
        for key, file in keys.items():
            if (target, file) not in (held := self._by_key[key])[-MAX_CANDIDATES:]:
                held.append((target, file))
        return keys

    def is_free(self, id: str) -> bool:
        if id in self.targets:
            return False
        return id in self._asked or not documents.by_id(self._connection, self._stream, [id])

    def aliased(self, entry: Entry) -> list[str]:
        """The ids of the papers into which a record with this id was merged."""
        hits = match_keys.find(self._connection, self._stream, [self._alias(entry)])
        return list(documents.ids_of(self._connection, [number for number, _, _ in hits]).values())

    def _same_number(self, entry: Entry) -> list[Target]:
        own = self.targets.get(entry.id)
        others = self._found(self._row_keys(entry, own is not None))
        return [own, *others] if own else others

    def paper(self, entry: Entry, paper: Paper) -> Target | None:
        """The best match, by DOI, PMID, or title and year."""
        own = self.targets.get(entry.id)
        if own and (own.fields == entry.fields or (own.paper().match(paper) and entry.has_real_id)):
            return own
        if not (candidates := [*([own] if own else []), *self._found(entry.paper_keys)]):
            return None

        def rank(target: Target) -> tuple[int, bool, bool]:
            is_known = any(origin.digest == entry.digest for origin in target.origins)
            return target.paper().match(paper), is_known, target.paper().letters == paper.letters

        best = max(dict.fromkeys(candidates), key=rank)
        return best if best.paper().match(paper) else None

    def is_correction(self, entry: Entry, target: Target) -> bool:
        if entry.paper is None:
            return is_same_row(target.fields, entry.fields)
        stored, paper = target.paper(), entry.paper
        if not stored.has_other_identifier(paper) and is_same_row(target.fields, entry.fields):
            return True
        # Its DOI or its year was corrected.
        is_alike = (stored.letters, target.fields.text) == (paper.letters, entry.fields.text)
        is_distinct = len(paper.letters) >= DISTINCT_TITLE_LETTERS
        return is_alike and is_distinct and target.came_from(self._user, entry.file)

    def row(self, entry: Entry) -> Target | None:
        """The document that a numbered row was stored as before, perhaps under another number."""
        numbered = self._same_number(entry)
        if entry.paper and not numbered:
            return None
        for target in numbered:
            if target.fields == entry.fields:
                return target
        # A file that was sorted, or that gained a row, has its numbers shifted.
        for target, file in self._by_key.get(entry.digest ^ self._stream, [])[:MAX_CANDIDATES]:
            is_shifted = entry.id in self.targets or file == key_of(self._stream, entry.file)
            if is_shifted and not target.is_claimed and target.fields == entry.fields:
                return target
        open_to = (target for target in dict.fromkeys(numbered) if not target.is_claimed)
        return next((target for target in open_to if self.is_correction(entry, target)), None)
