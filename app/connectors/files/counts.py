"""What became of a file's rows, whether a command or the inbox read it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from app.connectors.files.rows import Location, Rejection


@dataclass
class Counts:
    read: int = 0
    new: int = 0
    merged: int = 0
    """Records that added something to a paper that was there."""
    revised: int = 0
    duplicate: int = 0
    rejected: int = 0
    renumbered: int = 0
    """Those of `new` that got another id, because their row number was taken."""
    labels: int = 0
    labels_relevant: int = 0
    labels_rejected: int = 0
    labels_unused: int = 0
    """They had no profile, or another."""

    def count(self, outcome: str) -> None:
        self.read += 1
        setattr(self, outcome, getattr(self, outcome) + 1)

    def report(self, rejection: Rejection) -> None:
        """Show a rejection to the user. Subclasses say how."""

    def reject(self, rejection: Rejection) -> None:
        self.count("rejected")
        self.report(rejection)

    def count_label(self, location: Location, relevant: bool, error: str | None) -> None:
        if error:
            self.labels_rejected += 1
            self.report(Rejection(location, f"the label was rejected: {error}"))
        else:
            self.labels += 1
            self.labels_relevant += relevant

    def count_record(self, location: Location, result: Mapping[str, Any], relevant: bool | None) -> None:
        """`result` is the record's in the reply of `POST /v1/imports`."""
        self.count(result["status"])
        self.renumbered += result["is_renumbered"]
        if relevant is not None:
            self.count_label(location, relevant, result["label_error"])

    def remarks(self) -> list[str]:
        renumbered = (
            f"Other documents have the numbers of {self.renumbered:,} of the rows, so those get new ids. "
            "If the numbers are real ids, and the rows are to replace those documents, give --trust-ids."
        )
        return [renumbered] if self.renumbered else []

    def accepted[Item](self, items: Iterable[Item | Rejection]) -> Iterator[Item]:
        for item in items:
            if isinstance(item, Rejection):
                self.reject(item)
            else:
                yield item

    def takes_label(self, profile: str | None, named: str | None) -> bool:
        """Whether a profile gets the label of a row: not if the row names another."""
        taken = profile is not None and named in (None, profile)
        self.labels_unused += not taken
        return taken
