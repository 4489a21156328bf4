"""What became of a file's rows, whether a command or the inbox read it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from app.connectors.files.rows import Rejection

Item = TypeVar("Item")


@dataclass
class Counts:
    read: int = 0
    new: int = 0
    revised: int = 0
    duplicate: int = 0
    rejected: int = 0
    labels: int = 0
    labels_rejected: int = 0
    labels_unused: int = 0

    def count(self, outcome: str) -> None:
        self.read += 1
        setattr(self, outcome, getattr(self, outcome) + 1)

    def reject(self, rejection: Rejection) -> None:
        self.count("rejected")

    def accepted(self, items: Iterable[Item | Rejection]) -> Iterator[Item]:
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
