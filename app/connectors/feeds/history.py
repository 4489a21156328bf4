"""A feed's entries, compared with all that is known of what the feed brought before."""

from collections import Counter
from collections.abc import Sequence

from app.connectors.feeds import entries, fingerprints, novelty, upgrade_from_0_1
from app.connectors.feeds.fingerprints import Fingerprint
from app.connectors.feeds.items import Body
from app.connectors.feeds.novelty import Change
from app.connectors.feeds.parsing import Feed
from app.connectors.feeds.upgrade_from_0_1 import LegacyDocument
from app.domain.sources import Source
from app.storage import documents
from app.storage import sources as stored
from app.storage.database import Database


class History:
    """One poll's changes to a feed. They count as seen only once they are saved."""

    def __init__(self, database: Database, source: Source, feed: Feed, name: str) -> None:
        self._database, self._source = database, source
        self._title_hash = f"{fingerprints.hashed(feed.title):x}"
        self.entries = feed.entries(source.id, name)
        with database.read() as connection:
            packed, legacy_hashes = stored.history(connection, source.id)
        # An empty or cut reply says nothing of the entries that version 0.1 saw.
        self._legacy_hashes = legacy_hashes if feed.is_cut_short or not self.entries else b""
        self._past = fingerprints.unpack(packed)
        legacy = upgrade_from_0_1.recognised(feed.fetched, source.id, legacy_hashes) if legacy_hashes else {}
        repairs, kept = self._migrate(feed, legacy)
        self._past = [*kept, *(change.fingerprint for change in repairs), *self._past]
        self._past += self._from_documents(is_first=not packed)
        repaired = {change.entry.position for change in repairs}
        rest = (entry for entry in self.entries if entry.position not in repaired)
        changes, self._current = novelty.find_changes(rest, self._past)
        self.changes = self.without_copies(changes) + repairs

    def _migrate(
        self, feed: Feed, legacy: dict[int, LegacyDocument]
    ) -> tuple[list[Change], list[Fingerprint]]:
        """Entries that version 0.1 ingested keep their ids. Those that it misread are revised."""
        uses = Counter(each.id for each in legacy.values())
        with self._database.read() as connection:
            found = documents.by_id(connection, self._source.stream, list(uses)) if uses else {}
        repairs, kept = [], []
        for entry in self.entries:
            if earlier := legacy.get(entry.position):
                change = Change.of(entry, Fingerprint.of(entry), earlier.id, is_new=False)
                old = found.get(earlier.id) if uses[earlier.id] == 1 else None
                if old and earlier.was_misread(old, feed.dated(entry)):
                    repairs.append(change)
                else:
                    kept.append(change.fingerprint)
        return repairs, kept

    def _from_documents(self, *, is_first: bool) -> list[Fingerprint]:
        """Stored documents that have no fingerprint: the feed was added again, or they are long past."""
        known, stream = {old.id for old in self._past}, self._source.stream
        guids = {str(entry.document.id): entry.item.guid for entry in self.entries}
        with self._database.read() as connection:
            ids = guids.keys() - known
            if is_first:
                prefix = f"{entries.feed_scope(self._source.id)}:"
                limit = novelty.MAX_PAST + len(self.entries)
                ids |= set(stored.latest_document_ids(connection, stream, prefix, limit)) - known
            found = documents.by_id(connection, stream, ids).values() if ids else ()
        latest = sorted(found, key=lambda document: -document.number)
        return [Fingerprint.of_document(document, guids.get(document.id, "")) for document in latest]

    def without_copies(self, changes: list[Change]) -> list[Change]:
        """Leave out what another source of the stream, whose feed has the same title, has brought."""
        if not changes:
            return []
        with self._database.read() as connection:
            others = stored.histories_with_title(connection, self._source, self._title_hash)
        own, copies = novelty.without_copies(changes, fingerprints.unpack(b"".join(others)))
        self._current += copies
        return own

    def stored_body(self, change: Change) -> Body:
        with self._database.read() as connection:
            found = documents.by_id(connection, self._source.stream, [change.fingerprint.id])
        return next((Body(document.text, document.html) for document in found.values()), Body(""))

    def save(self, ingested: Sequence[Change], name: str, new: int) -> None:
        current = [*self._current, *(change.fingerprint for change in ingested)]
        packed, id = fingerprints.pack(novelty.to_remember(current, self._past)), self._source.id
        with self._database.write(self._source.stream) as connection:
            stored.sources.change(
                connection, id, fingerprints=packed, seen=self._legacy_hashes, title_hash=self._title_hash
            )
            stored.name_if_unnamed(connection, id, name)
            stored.count_documents(connection, id, new)
