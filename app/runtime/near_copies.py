"""Put near copies in one group, which goes by the id of its first document.

A revision that no longer resembles what it replaces is a rewrite. The old text then draws no more copies,
and those that it had carry on under the first of them.
Papers with different DOIs are never in one group, however alike they are.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np
from sqlalchemy import Connection

from app.domain.content import as_bytes
from app.domain.documents import Document
from app.domain.papers import doi_of
from app.domain.streams import number_at
from app.storage import documents, groups, matches
from core import copies
from core.arrays import Ints


def _rewrites(ids: Sequence[str], signatures: Ints, replaced: Collection[Document]) -> dict[str, int]:
    """For each id that is rewritten, the place of its last rewrite."""
    if not replaced and len(set(ids)) == len(ids):
        return {}
    texts = as_bytes([(old.title, old.text) for old in replaced])
    latest = dict(zip((old.id for old in replaced), copies.sign(texts), strict=True)) if texts else {}
    rewrites = {}
    for place, (id, signature) in enumerate(zip(ids, signatures, strict=True)):
        if id in latest and not copies.resemble(latest[id], signature):
            rewrites[id] = place
        latest[id] = signature
    return rewrites


def _dois_by_group(
    connection: Connection, stream: int, names: Collection[str], arriving: Mapping[str, str]
) -> dict[str, set[str]]:
    """The DOIs in some groups, but for those of documents that are arriving again."""
    members = documents.by_number(connection, groups.members(connection, stream, names)).values()
    found = defaultdict(set)
    for each in (*members, *documents.by_id(connection, stream, names).values()):
        if each.id not in arriving and (doi := doi_of(each.id, json.loads(each.metadata or "{}"))):
            found[each.duplicate_of or each.id].add(doi)
    return found


class NearCopyIndex:
    """A stream's latest signatures. Use it in one transaction at a time, and call `committed` after each."""

    def __init__(self, stream: int) -> None:
        self._stream, self._signed_until = stream, number_at(stream)

    @cached_property
    def _signatures(self) -> copies.RecentSignatures:
        return copies.RecentSignatures()

    @property
    def is_loaded(self) -> bool:
        return self._signed_until > number_at(self._stream)

    def committed(self, last_arrival: int) -> None:
        self._signed_until = last_arrival

    def _originals(self, connection: Connection, signatures: Ints, after: int) -> Ints:
        """For each of the next arrivals, the earlier one that it nearly copies, or 0."""
        if self._signed_until < after:
            # Other processes, or an earlier run, have stored these.
            rows = matches.signatures(connection, max(self._signed_until, after - copies.WINDOW), after)
            stored = np.frombuffer(bytearray().join(signature for _, signature in rows), np.uint16)
            numbers = np.array([number for number, _ in rows], np.int64)
            self._signatures.add(stored.reshape(-1, copies.BINS), numbers)
            self._signed_until = after
        return self._signatures.add(signatures, np.arange(after + 1, after + 1 + len(signatures)))

    def assign(
        self,
        connection: Connection,
        ids: Sequence[str],
        signatures: Ints,
        replaced: Collection[Document],
        after: int,
        dois: Mapping[str, str],
    ) -> list[str]:
        """The group of each arrival that follows `after`. Rewritten texts' signatures are blanked."""
        originals = self._originals(connection, signatures, after).tolist()
        known = groups.of_arrivals(connection, [number for number in originals if 0 < number <= after])
        rewrites = _rewrites(ids, signatures, replaced)
        taken = _dois_by_group(connection, self._stream, set(known.values()), dois) if dois else {}
        # The first of a group leaves it on gaining a DOI that is not its copies'.
        parting = {id for id, doi in dois.items() if taken.get(id, {doi}) != {doi}}
        if gone := [old for old in replaced if old.id in rewrites or old.id in parting]:
            self._signatures.forget(old.number for old in gone)
            successors = groups.leave(connection, self._stream, gone)
            taken = {successors.get(group, group) or "": found for group, found in taken.items()}
            known = {
                number: successor
                for number, group in known.items()
                if (successor := successors.get(group, group))
            }
        assigned = []
        for place, (id, original) in enumerate(zip(ids, originals, strict=True)):
            group = known.get(original, id)
            if doi := dois.get(id):
                if taken.get(group, {dois.get(group, doi)}) != {doi}:
                    group = id
                taken[group] = {doi}
            assigned.append(group)
            if place < rewrites.get(id, 0):
                signatures[place] = copies.BLANK
                self._signatures.forget([after + 1 + place])
            if place >= rewrites.get(group, 0):
                known[after + 1 + place] = group
        return assigned
