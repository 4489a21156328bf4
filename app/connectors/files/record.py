"""One document as a file gave it, with its label."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from app.connectors.files.rows import Location

# Longer numbers come from a database: PMIDs, accession numbers, the ids of posts.
LOCAL_ID = re.compile(r"#?\d{1,6}(?:\.0)?|(?i:[a-z]|id|no|row|ref|rec|record|paper|study)[ ._-]?\d{1,6}")


@dataclass(slots=True, kw_only=True)
class Record:
    location: Location
    id: str | None = None
    has_local_id: bool = False
    """Whether `id` is only the numbering of this file or sheet, so that another may use it for other text."""
    is_paper: bool = False
    """A paper's metadata has `doi`, `pmid`, `year`, `authors` and `journal`, where they are known."""
    title: str = ""
    text: str = ""
    html: str = ""
    url: str | None = None
    source: str | None = None
    published: datetime | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    relevant: bool | None = None
    profile: str | None = None
    """The profile that `relevant` is about, if the file says."""
    topics: list[str] = field(default_factory=list)

    def document(self) -> dict[str, Any]:
        """The document as `POST /v1/documents` takes it."""
        published = self.published.isoformat() if self.published else None
        fields = {"id": self.id, "title": self.title, "text": self.text, "html": self.html, "url": self.url}
        fields |= {"source": self.source, "published": published}
        return {name: value for name, value in {**fields, "metadata": self.metadata}.items() if value}
