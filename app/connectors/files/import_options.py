"""An import's options for labels, source and ids, which the command and uploads share."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from app.connectors.files.counts import Counts
from app.connectors.files.record import Record
from app.connectors.files.rows import Rejection, UnreadableError

MAX_NAME_LENGTH = 200


@lru_cache(maxsize=16)
def file_name(path: str) -> str:
    """Without its folder, which is private to the user."""
    name = path.replace("\\", "/").rpartition("/")[2]
    return name.encode(errors="backslashreplace").decode()[-MAX_NAME_LENGTH:]


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """Turns a file's records into the records and labels of an import."""

    profile: str | None = None
    topic: str | None = None
    relevant: bool | None = None
    source: str | None = None
    trust_ids: bool = False
    row_profiles: bool = True
    """Whether, with no `profile`, a label goes to the profile that its row names."""

    def __post_init__(self) -> None:
        if self.topic is not None and self.relevant is not None:
            raise UnreadableError("Give --topic or --relevant/--irrelevant, not both.", option="topic")
        if self.profile is None and (self.topic is not None or self.relevant is not None):
            raise UnreadableError("Say with --profile which profile these labels teach.", option="profile")

    @property
    def expects_decisions(self) -> bool:
        return self.profile is not None and self.topic is None and self.relevant is None

    def _has_topic(self, record: Record) -> bool:
        return (self.topic or "").casefold() in map(str.casefold, record.topics)

    def check_topic(self, records: Iterable[Record | Rejection]) -> None:
        """A misspelt topic would turn every label of the profile to no."""
        if self.topic is not None and not any(
            isinstance(each, Record) and self._has_topic(each) for each in records
        ):
            raise UnreadableError(f"No document has the topic {self.topic!r}; check its spelling.")

    def label(self, record: Record, counts: Counts) -> dict[str, Any] | None:
        """Which label a record gives, and to which profile."""
        relevant = self.relevant if self.topic is None else self._has_topic(record)
        if relevant is not None:
            return {"profile": self.profile, "relevant": relevant}
        profile = self.profile or (record.profile if self.row_profiles else None)
        if record.relevant is not None and counts.takes_label(profile, record.profile):
            return {"profile": profile, "relevant": record.relevant}
        return None

    def body(self, record: Record, label: dict[str, Any] | None) -> dict[str, Any]:
        """The record as `POST /v1/imports` takes it."""
        record.source = record.source or self.source
        body, (file, line, unit) = record.document(), record.location
        body["file"] = file_name(file)
        if record.is_paper:
            body |= {"is_paper": True, "place": f"{unit} {line}"[-MAX_NAME_LENGTH:] if line else ""}
        if record.has_local_id and not self.trust_ids:
            body["has_local_id"] = True
        return body | label if label else body
