"""What the inbox needs beyond the other routes: signing in, and a dropped file."""

from dataclasses import dataclass, field

from app.connectors.files.counts import Counts
from app.connectors.files.rows import Rejection
from app.domain.values import Reply

MAX_REJECTIONS = 100


class SignedIn(Reply):
    token: str
    """Send it in the `Tamiz-Token` header. The cookie counts only beside it."""


@dataclass
class FileOut(Counts):
    """`read` = `new` + `revised` + `duplicate` + `rejected`. `labels_unused` had no profile or another."""

    __pydantic_config__ = Reply.model_config

    rejections: list[str] = field(default_factory=list)
    """The first hundred, each with its line and its cause."""
    notes: list[str] = field(default_factory=list)
    """What had to be guessed."""

    def reject(self, rejection: Rejection) -> None:
        super().reject(rejection)
        if len(self.rejections) < MAX_REJECTIONS:
            where = " (with `tamiz import`; the inbox has no options)" if " --" in rejection.reason else ""
            self.rejections.append(f"{rejection}{where}")
