"""The document path: judge, commit, learn."""

import json
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson
import xxhash
from sqlalchemy import Connection

from app.engine import due
from app.engine.directory import Directory
from app.engine.encoding import Content, as_bytes, content_of, keys_of
from app.engine.follower import Follower
from app.engine.roster import Lineup, Roster
from app.schemas.documents import DocumentIn, Status
from app.storage import documents, installation, matches
from app.storage.database import Database
from app.storage.documents import Document
from core import copies
from core.arrays import Ints
from core.rules import Subject
from core.text.terms import Terms, read_terms


class Outcome(NamedTuple):
    id: str
    status: Status
    duplicate_of: str | None
    matches: bytes
    """Packed; `directory.render` names them."""
    directory: Directory


def replies(outcomes: Sequence[Outcome], user: str | None) -> list[dict[str, Any]]:
    """One batch's outcomes for orjson, in the shape of `ArrivalOut`, with one user's matches or with all."""
    rendered = (
        outcomes[0].directory.render([outcome.matches for outcome in outcomes], user) if outcomes else []
    )
    return [
        {"id": id, "status": status, "duplicate_of": duplicate_of, "matches": orjson.Fragment(found)}
        for (id, status, duplicate_of, _, _), found in zip(outcomes, rendered, strict=True)
    ]


class _Judged(NamedTuple):
    """A posted document that is ready to store."""

    place: int
    id: str
    fields: tuple[float | None, str | None, str | None, str | None, str, str]
    """Published, source, URL, metadata, title and text: all that makes a revision when it changes."""
    matches: bytes


def _fields(stored: Document) -> tuple[float | None, str | None, str | None, str | None, str, str]:
    return stored.published, stored.source, stored.url, stored.metadata, stored.title, stored.text


def _judged(place: int, posted: DocumentIn, content: Content, packed: bytes) -> _Judged:
    id = posted.id or xxhash.xxh3_128_hexdigest(json.dumps([*content, posted.url, posted.source]).encode())
    published = posted.published.timestamp() if posted.published else None
    metadata = (
        None if posted.metadata is None else json.dumps(posted.metadata, ensure_ascii=False, sort_keys=True)
    )
    return _Judged(place, id, (published, posted.source, posted.url, metadata, *content), packed)


def match(lineup: Lineup, terms: Terms, subjects: Sequence[Subject]) -> list[bytes]:
    """Each document's packed matches."""
    found = lineup.scorer.match(lineup.fitter.space.encode(terms))
    broken = lineup.directory.ruled_out(subjects, found.documents, found.profiles)
    return matches.pack(found, ~broken, len(subjects))


def _rounds(judged: Sequence[_Judged]) -> list[list[_Judged]]:
    """Split a batch so that no id occurs twice in a round, and repeats keep their order."""
    rounds: list[list[_Judged]] = []
    seen: dict[str, int] = {}
    for document in judged:
        turn = seen[document.id] = seen.get(document.id, -1) + 1
        if turn == len(rounds):
            rounds.append([])
        rounds[turn].append(document)
    return rounds


def _not_yet_alerted(packed: bytes, earlier: bytes) -> bytes:
    found = matches.unpack(packed)
    return found[~np.isin(found["profile"], matches.unpack(earlier)["profile"])].tobytes()


class Intake:
    def __init__(self, database: Database, roster: Roster, follower: Follower) -> None:
        self._database, self._roster, self._follower = database, roster, follower
        # Batches are judged side by side, but reach the signatures and the follower in order of commit.
        self._turn = threading.Lock()
        self._recent, self._signed_until = copies.RecentSignatures(), 0

    def ingest(self, posted: Sequence[DocumentIn]) -> list[Outcome]:
        """Store documents with their matches. All are committed when this returns, and none if it raises."""
        contents = [content_of(document) for document in posted]
        terms, texts = read_terms(contents), as_bytes(contents)
        lineup = self._roster.lineup()
        packed = match(lineup, terms, [Subject(*c, d.source) for c, d in zip(contents, posted, strict=True)])
        judged = list(map(_judged, range(len(posted)), posted, contents, packed))
        signatures, keys, rounds = copies.sign(texts), keys_of(texts), _rounds(judged)
        outcomes: dict[int, Outcome] = {}
        with self._turn:
            with self._database.write() as connection:
                state = installation.read(connection)
                self._follow_signatures(connection, state.last_arrival)
                last = state.last_arrival
                for round in rounds:
                    last = self._store(connection, round, signatures, last, lineup.directory, outcomes)
                if last > state.last_arrival:
                    count = state.documents + sum(outcome.status == "new" for outcome in outcomes.values())
                    installation.change(connection, last_arrival=last, documents=count)
                    due.reindex(connection, state._replace(last_arrival=last))
            self._signed_until = last
            if len(rounds) == 1 and last - state.last_arrival == len(posted):
                self._follower.absorb(state.last_arrival, terms, keys)
        return [outcomes[place] for place in range(len(posted))]

    def answer_each(self, posted: Sequence[tuple[DocumentIn, str | None]]) -> list[dict[str, Any]]:
        """Ingest documents from several callers together. Each comes with whose matches its reply shows."""
        by_audience = defaultdict(list)
        for (_, audience), outcome in zip(posted, self.ingest([each for each, _ in posted]), strict=True):
            by_audience[audience].append(outcome)
        rendered = {audience: iter(replies(own, audience)) for audience, own in by_audience.items()}
        return [next(rendered[audience]) for _, audience in posted]

    def _follow_signatures(self, connection: Connection, last_arrival: int) -> None:
        """Take in what other processes, or an earlier run, have stored."""
        if self._signed_until < last_arrival:
            rows = matches.signatures(connection, max(self._signed_until, last_arrival - copies.WINDOW))
            stored = np.frombuffer(bytearray().join(signature for _, signature in rows), np.uint16)
            self._recent.add(
                stored.reshape(-1, copies.BINS), np.array([number for number, _ in rows], np.int64)
            )
            self._signed_until = last_arrival

    def _store(
        self,
        connection: Connection,
        round: list[_Judged],
        signatures: Ints,
        last: int,
        directory: Directory,
        outcomes: dict[int, Outcome],
    ) -> int:
        """Store one round after arrival `last`, add its outcomes, and give the new last arrival."""
        stored = documents.by_id(connection, [document.id for document in round])
        earlier = matches.of_documents(connection, [document.number for document in stored.values()])
        arriving = []
        for document in round:
            if (old := stored.get(document.id)) and _fields(old) == document.fields:
                outcomes[document.place] = Outcome(
                    old.id, "duplicate", old.duplicate_of, earlier[old.number], directory
                )
            else:
                arriving.append(document)
        signatures = signatures[[document.place for document in arriving]]
        originals = self._recent.add(signatures, np.arange(last + 1, last + 1 + len(arriving))).tolist()
        groups = documents.groups_of(connection, [number for number in originals if 0 < number <= last])
        new, arrivals, now = [], [], time.time()
        for (place, id, fields, packed), signature, original in zip(
            arriving, signatures, originals, strict=True
        ):
            last, old = last + 1, stored.get(id)
            groups[last] = groups.get(original, id)
            group = None if groups[last] == id else groups[last]
            published, source = fields[:2]
            dated = now if published is None else published
            row = Document(last, id, now, published, dated, source, group, *fields[2:])
            if old:
                packed = _not_yet_alerted(packed, earlier[old.number])
                documents.revise(connection, old.number, row)
            else:
                new.append(row)
            arrivals.append(matches.Arrival(last, None, signature.tobytes(), packed))
            outcomes[place] = Outcome(id, "revised" if old else "new", group, packed, directory)
        documents.add(connection, new)
        matches.add(connection, arrivals)
        return last
