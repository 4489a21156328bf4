"""The document path: judge, commit, learn."""

import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from app.engine import due, filing
from app.engine.directory import Directory
from app.engine.encoding import as_bytes, content_of, keys_of
from app.engine.filing import Judged, Outcome
from app.engine.follower import Follower
from app.engine.grouping import Grouping
from app.engine.roster import Lineup, Roster
from app.schemas.documents import DocumentIn
from app.storage import installation, matches
from app.storage.database import Database
from core import copies
from core.rules import Subject
from core.text.terms import Terms, read_terms


class Ingested(NamedTuple):
    outcomes: list[Outcome]
    directory: Directory
    """Names the outcomes' matches."""

    def replies(self, user: str | None) -> list[dict[str, Any]]:
        """The outcomes for orjson, in the shape of `ArrivalOut`, with one user's matches or with all."""
        rendered = self.directory.render([outcome.matches for outcome in self.outcomes], user)
        return [
            {"id": id, "status": status, "duplicate_of": duplicate_of, "matches": orjson.Fragment(found)}
            for (id, status, duplicate_of, _), found in zip(self.outcomes, rendered, strict=True)
        ]


def match(lineup: Lineup, terms: Terms, subjects: Sequence[Subject]) -> list[bytes]:
    """Each document's packed matches."""
    found = lineup.scorer.match(lineup.fitter.space.encode(terms))
    broken = lineup.directory.ruled_out(subjects, found.documents, found.profiles)
    return matches.pack(found, ~broken, len(subjects))


class Intake:
    def __init__(self, database: Database, roster: Roster, follower: Follower) -> None:
        self._database, self._roster, self._follower = database, roster, follower
        # Batches are judged side by side, but reach the signatures and the follower in order of commit.
        self._turn = threading.Lock()
        self._grouping = Grouping()

    def ingest(self, posted: Sequence[DocumentIn]) -> Ingested:
        """Store documents with their matches. All are committed when this returns, and none if it raises."""
        contents = [content_of(document) for document in posted]
        terms, texts = read_terms(contents), as_bytes(contents)
        lineup = self._roster.lineup()
        packed = match(lineup, terms, [Subject(*c, d.source) for c, d in zip(contents, posted, strict=True)])
        judged = list(map(Judged.of, posted, contents, packed))
        signatures, keys = copies.sign(texts), keys_of(texts)
        with self._turn:
            with self._database.write() as connection:
                state = installation.read(connection)
                outcomes = filing.store(connection, self._grouping, judged, signatures, state.last_arrival)
                counts = Counter(outcome.status for outcome in outcomes)
                last = state.last_arrival + counts["new"] + counts["revised"]
                if last > state.last_arrival:
                    stored = state.documents + counts["new"]
                    installation.change(connection, last_arrival=last, documents=stored)
                    due.reindex(connection, state._replace(last_arrival=last))
            self._grouping.committed(last)
            if not counts["duplicate"] and len({document.id for document in judged}) == len(judged):
                self._follower.absorb(state.last_arrival, terms, keys)
        return Ingested(outcomes, lineup.directory)

    def answer_each(self, posted: Sequence[tuple[DocumentIn, str | None]]) -> list[dict[str, Any]]:
        """Ingest documents from several callers together. Each comes with whose matches its reply shows."""
        (outcomes, directory), by_audience = self.ingest([each for each, _ in posted]), defaultdict(list)
        for (_, audience), outcome in zip(posted, outcomes, strict=True):
            by_audience[audience].append(outcome)
        rendered = {user: iter(Ingested(own, directory).replies(user)) for user, own in by_audience.items()}
        return [next(rendered[audience]) for _, audience in posted]
