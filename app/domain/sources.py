"""Sources of documents."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StringConstraints

from app.domain.remotes import Remote, RemoteView, WebUrl
from app.domain.values import Input, Output

MAX_NAME_LENGTH = 200

SourceName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH)
]
Minutes = Annotated[int, Field(ge=1, le=7 * 24 * 60)]


class NewFeed(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"url": "https://news.example/feed.xml"}]})

    url: WebUrl
    """An RSS or Atom feed, or a page that names its feed."""
    name: SourceName | None = None
    """Becomes the `source` of its documents. By default, the feed's title."""
    every_minutes: Minutes = 30


class NewMiniflux(Input):
    secret: Annotated[str, StringConstraints(strip_whitespace=True, min_length=16, max_length=200)]
    """What Miniflux shows under Settings, Integrations, Webhook."""
    name: SourceName = "Miniflux"


class SourceChanges(Input):
    """What is left out, or null, stays as it is."""

    url: WebUrl | None = None
    """For a feed that has moved. Its entries keep their ids."""
    name: SourceName | None = None
    every_minutes: Minutes | None = None
    paused: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Source(Remote):
    stream: int
    kind: str
    name: str | None
    """None until the feed has given its title."""
    every_minutes: int
    secret: str | None = None
    documents: int = 0
    validators: dict[str, str] = field(default_factory=dict)
    """The headers that make the next request conditional."""


class SourceView(RemoteView):
    kind: Literal["feed", "miniflux"]
    name: str
    every_minutes: int | None
    documents: int
    """How many new documents it has brought."""


class RefusedFeed(Output):
    line: int
    name: str
    detail: str


class OpmlResult(Output):
    """Each feed in the file is counted once."""

    added: int
    known: int
    refused: list[RefusedFeed]


class MinifluxResult(Output):
    new: int
    revised: int
    duplicate: int
    skipped: int
    """Entries that had no words, or that could not be read."""
