"""What became of every row that a command read."""

from dataclasses import asdict, dataclass

from app.cli.display import note
from app.cli.exits import CommandError, Exit
from app.files.rows import Rejection

DOCUMENT_COUNTS = (
    "Read {read:,}: {new:,} new, {revised:,} revised, {duplicate:,} duplicate, {rejected:,} rejected."
)
LABEL_COUNTS = "Labels: {labels:,} given, {labels_rejected:,} rejected."


@dataclass
class Tally:
    """Of documents, `read` = `new` + `revised` + `duplicate` + `rejected`."""

    read: int = 0
    new: int = 0
    revised: int = 0
    duplicate: int = 0
    rejected: int = 0
    labels: int = 0
    labels_rejected: int = 0

    def __str__(self) -> str:
        parts = [DOCUMENT_COUNTS, LABEL_COUNTS] if self.labels or self.labels_rejected else [DOCUMENT_COUNTS]
        return " ".join(parts).format(**asdict(self))

    def reject(self, rejection: Rejection) -> None:
        self.read += 1
        self.rejected += 1
        note(str(rejection))

    def check(self) -> None:
        """End the command with its own exit code if anything was rejected."""
        if refused := self.rejected + self.labels_rejected:
            raise CommandError(
                f"{refused:,} rejected, as listed above; the rest went through.", Exit.REJECTED
            )
