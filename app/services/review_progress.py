"""How far a review has got, whether it may stop, and its report."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np
from sqlalchemy import Connection

from app.domain.choices import PaperStatus
from app.domain.keys import Caller
from app.domain.plurals import counted
from app.domain.profiles import Profile
from app.domain.reviews import Agreement, Count, Report, Review, Stop
from app.services import access, merges
from app.services.review_state import ReviewState
from app.storage import imports, reviews
from app.storage.database import Database
from core import stopping
from core.measures import cohen_kappa

MAX_CURVE_POINTS = 300
MAX_REASONS = 50
_OPEN: dict[PaperStatus, str] = {
    "conflict": "in conflict",
    "maybe": "marked maybe",
    "awaiting": "awaiting another reviewer",
}
_METHOD = "the hypergeometric test of Callaghan and Müller-Hansen (2020), corrected for repeated testing"


class _Progress:
    def __init__(self, connection: Connection, caller: Caller, profile: Profile) -> None:
        self.state = ReviewState(connection, profile)
        self.viewer = access.acting_user(connection, caller, profile)
        self.arrived = reviews.arrival_times(connection, profile.stream)
        self._offers = reviews.offers_of(connection, profile.number)
        self.statuses = {number: self.state.status(number) for number in self.arrived}
        self.counts = Counter(self.statuses.values())
        self.screened = self.counts["included"] + self.counts["excluded"] + self.counts["conflict"]
        self.unscreened = len(self.arrived) - self.screened
        self.records = imports.records_by_file(connection, profile.stream)
        self.papers_from_files = imports.count_papers(connection, profile.stream)
        self.duplicates = self.records.total() - self.papers_from_files

    def _draws(self) -> list[bool]:
        """The decisions on what the queue offered while every paper that is now unscreened was in it.

        So new records set the earlier draws aside, which count again once all the new are screened.
        """
        decided = {
            n: status == "included"
            for n, status in self.statuses.items()
            if status in ("included", "excluded")
        }
        since = max((at for number, at in self.arrived.items() if number not in decided), default=0)
        offers = [each for each in self._offers if each.offered_at >= since and each.document in decided]
        return [
            decided[each.document] for each in offers if self.arrived[each.document] <= offers[0].offered_at
        ]

    def _open_questions(self) -> Iterator[str]:
        return (
            f"{counted(self.counts[status], 'record')} {what}"
            for status, what in _OPEN.items()
            if self.counts[status]
        )

    def stop(self, recall: float, confidence: float) -> Stop:
        draws, included, total = self._draws(), self.counts["included"], len(self.arrived)
        left = total - included - self.counts["excluded"]
        p = stopping.uncorrected_p_value(draws, included, left, recall) if total else 1.0
        p = min(p * stopping.correction(included, recall, confidence), 1.0)
        open_questions = ", ".join(self._open_questions())
        shown = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
        safe = p < 1 - confidence and not open_questions
        of_which = f"of which {counted(included, 'was', 'were')} included"
        done = f"{self.screened:,} of {counted(total, 'record')}, {of_which}"
        claim = f"a recall below {recall * 100:g}% at the {confidence * 100:g}% confidence level ({shown})"
        if safe and not self.unscreened:
            records = "The 1 record was" if total == 1 else f"All {total:,} records were"
            sentence = f"{records} screened, {of_which}."
        elif safe:
            sentence = (
                "Records were screened in an order set by active learning, and screening stopped "
                f"after {done}, when {_METHOD}, rejected {claim}."
            )
        elif p < 1 - confidence:
            sentence = f"Screening has reached {done}, and cannot stop with {open_questions}."
        else:
            sentence = f"Screening has reached {done}, and {_METHOD}, does not yet reject {claim}."
        return Stop(
            safe=safe, recall=recall, confidence=confidence, p_value=p, draws=len(draws), sentence=sentence
        )

    def curve(self) -> list[list[int]]:
        screened = [
            n for n, status in self.statuses.items() if status in ("included", "excluded", "conflict")
        ]
        places = {offer.document: place for place, offer in enumerate(self._offers)}
        screened.sort(
            key=lambda n: (
                min((each.first() or each).given_at for each in self.state.labels[n]),
                places.get(n, 0),
            )
        )
        found = np.cumsum([0, *(self.statuses[number] == "included" for number in screened)])
        points = np.unique(np.linspace(0, len(screened), MAX_CURVE_POINTS).round().astype(int))
        return [[int(read), int(found[read])] for read in points]

    def agreement(self) -> list[Agreement]:
        """By each reviewer's decision before any settlement."""
        pairs = defaultdict(list)
        for given in self.state.labels.values():
            firsts = sorted(
                (first.user, first.relevant)
                for label in given
                if not label.blind and (first := label.first())
            )
            for (one, said), (other, also_said) in combinations(firsts, 2):
                pairs[one, other].append((said, also_said))
        return [
            Agreement(
                reviewers=list(users),
                papers=len(said),
                agreed=sum(one == other for one, other in said),
                kappa=cohen_kappa(*np.array(said).T),
            )
            for users, said in sorted(pairs.items())
        ]


def review(database: Database, caller: Caller, profile: Profile, recall: float, confidence: float) -> Review:
    with database.read() as connection:
        found = _Progress(connection, caller, profile)
    state, counts = found.state, found.counts
    shown = (label for given in state.labels.values() for label in given if label.is_shown_to(found.viewer))
    return Review(
        documents=len(found.arrived),
        duplicates=found.duplicates,
        screened=found.screened,
        included=counts["included"],
        excluded=counts["excluded"],
        unscreened=found.unscreened,
        conflicts=counts["conflict"],
        maybe=counts["maybe"],
        awaiting=counts["awaiting"],
        yours_left=sum(state.is_open_to(number, found.viewer) for number in found.arrived),
        stop=found.stop(recall, confidence),
        curve=found.curve(),
        agreement=found.agreement(),
        reasons=[
            name for name, _ in Counter(each.reason for each in shown if each.reason).most_common(MAX_REASONS)
        ],
    )


def _counts(by_name: Counter[str | None]) -> list[Count]:
    ordered = sorted((+by_name).items(), key=lambda pair: (pair[0] is None, -pair[1], pair[0]))
    return [Count(name=name, count=count) for name, count in ordered]


def report(database: Database, caller: Caller, profile: Profile, recall: float, confidence: float) -> Report:
    with database.read() as connection:
        found = _Progress(connection, caller, profile)
        importers = merges.importers(connection, caller, profile)
    files: Counter[str | None] = Counter({None: len(found.arrived) - found.papers_from_files})
    for (user, file), count in found.records.items():
        files[(user in importers and file) or None] += count
    excluded = (number for number, status in found.statuses.items() if status == "excluded")
    return Report(
        identified=files.total(),
        files=_counts(files),
        duplicates=found.duplicates,
        screened=found.screened,
        not_screened=found.unscreened,
        excluded=found.counts["excluded"],
        reasons=_counts(Counter(map(found.state.reason, excluded))),
        conflicts=found.counts["conflict"],
        included=found.counts["included"],
        stop=found.stop(recall, confidence),
    )
