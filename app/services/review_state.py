"""Where each paper of a review stands."""

from collections import defaultdict

from sqlalchemy import Connection

from app.domain.choices import PaperStatus
from app.domain.labels import Label, agreed
from app.domain.profiles import Profile
from app.domain.reviews import DecisionView, Maybe, status_of
from app.storage import labels, reviews


class ReviewState:
    """A profile's decisions, by document. One that is no review is read as needing one decision a paper."""

    def __init__(self, connection: Connection, profile: Profile) -> None:
        self.profile, self._reviewers = profile, profile.reviewers or 1
        self.labels: dict[int, list[Label]] = {
            document: in_force
            for (_, document), given in labels.of_profile(connection, profile.number).items()
            # A weak label, as from opening a document, is no decision.
            if (in_force := [each for each in given.values() if not each.set_aside and each.weight == 1])
        }
        self.maybes: dict[int, list[Maybe]] = defaultdict(list)
        for maybe in reviews.maybes_of(connection, profile.number):
            self.maybes[maybe.document].append(maybe)

    def status(self, document: int) -> PaperStatus:
        return status_of(self.labels.get(document, ()), self._reviewers, has_maybe=document in self.maybes)

    def outcome(self, document: int) -> Label | None:
        return agreed(self.labels.get(document, ()), self._reviewers)

    def own(self, document: int, user: str) -> Label | None:
        return next((label for label in self.labels.get(document, ()) if label.user == user), None)

    def is_open_to(self, document: int, user: str) -> bool:
        """Whether it still needs a decision, and a reviewer has given none."""
        return len(self.labels.get(document, ())) < self._reviewers and not self.own(document, user)

    def has_put_off(self, document: int, user: str) -> bool:
        return any(maybe.user == user for maybe in self.maybes.get(document, ()))

    def known_to(self, user: str) -> dict[int, bool]:
        """The outcomes, and where there is none, a reviewer's own decisions."""
        found = ((number, self.outcome(number) or self.own(number, user)) for number in self.labels)
        return {number: label.relevant for number, label in found if label}

    def reason(self, document: int) -> str | None:
        """That of the settlement, or else the first that was given."""
        given = sorted(self.labels.get(document, ()), key=lambda label: (not label.settled, label.given_at))
        return next((label.reason for label in given if label.reason and not label.relevant), None)

    def decisions(self, document: int, viewer: str) -> list[DecisionView]:
        shown = [label for label in self.labels.get(document, ()) if label.is_shown_to(viewer)]
        firsts = [first for label in shown if (first := label.first())]
        views = [
            DecisionView(
                by=label.user,
                decision="include" if label.relevant else "exclude",
                reason=label.reason,
                note=label.note,
                settles=label.settled is not None,
            )
            for label in [*firsts, *(label for label in shown if label.settled)]
        ]
        own = (each for each in self.maybes.get(document, ()) if each.user == viewer)
        return [*views, *(DecisionView(by=viewer, decision="maybe", note=each.note) for each in own)]
