"""What became of every row that a command read."""

from dataclasses import asdict

from app.cli.display import note
from app.cli.exits import CommandError, Exit
from app.connectors.files.counts import Counts
from app.connectors.files.rows import Rejection
from app.domain.plurals import counted

DOCUMENT_COUNTS = (
    "Read {read:,}: {new:,} new, {also}{revised:,} revised, {duplicate:,} duplicate, {rejected:,} rejected."
)
LABEL_COUNTS = "Labels: {labels:,} given, {labels_rejected:,} rejected."


class Tally(Counts):
    """Counts that print each rejection, and set the command's exit code."""

    def __str__(self) -> str:
        parts = [DOCUMENT_COUNTS, LABEL_COUNTS] if self.labels or self.labels_rejected else [DOCUMENT_COUNTS]
        return " ".join(parts).format(**asdict(self), also=f"{self.merged:,} merged, " if self.merged else "")

    def report(self, rejection: Rejection) -> None:
        note(str(rejection))

    def check(self) -> None:
        """Point out unused labels, and end the command with its own exit code if anything was rejected."""
        if self.labels_unused:
            note(
                f"{counted(self.labels_unused, 'label was', 'labels were')} not used. Name the profile, "
                "and give --column profile= if the file names another."
            )
        if refused := self.rejected + self.labels_rejected:
            raise CommandError(f"{refused:,} rejected, as listed above.", Exit.REJECTED)
