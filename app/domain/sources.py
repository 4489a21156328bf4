"""Sources of documents."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from app.domain.remotes import MAX_URL_LENGTH, Remote, RemoteView, web_url
from app.domain.values import Input, Output

MAX_NAME_LENGTH = 200

SourceName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH)
]
Minutes = Annotated[int, Field(ge=1, le=7 * 24 * 60)]
ProfileName = Annotated[str, Field(max_length=401, pattern=r"^[^\x00]*$")]


def _feed_url(text: str) -> str:
    """An address in its normal form. One that was typed without a scheme begins with `//`."""
    text = re.sub(r"(?i)^feed:(?=//|https?:)", "", text.strip())
    has_scheme = re.match(r"(?i)[a-z][a-z\d+.-]*:/|https?[:/]|mailto:", text)
    # A lone word is more likely a slip than a host.
    if has_scheme or not re.match(r"(?://)?[^/\s]+[.:][^/\s]", text):
        return web_url(text)
    return web_url(f"https://{text.removeprefix('//')}").removeprefix("https:")


FeedUrl = Annotated[str, Field(max_length=MAX_URL_LENGTH), AfterValidator(_feed_url)]


def with_scheme(url: str) -> tuple[str, bool]:
    """The URL to try first, and whether its scheme is a guess."""
    return (f"https:{url}", True) if url.startswith("//") else (url, False)


class NewFeed(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"url": "https://news.example/feed.xml"}]})

    url: FeedUrl
    """An RSS, Atom or JSON feed, or a page that names it. Without a scheme, https is tried and then http."""
    name: SourceName | None = None
    """Becomes the `source` of its documents. By default, the feed's title."""
    every_minutes: Minutes = 30
    fetch_pages: bool = False
    """Fetch each new entry's page, and keep its main text."""


class NewMiniflux(Input):
    secret: Annotated[str, StringConstraints(strip_whitespace=True, min_length=16, max_length=200)]
    """What Miniflux shows under Settings, Integrations, Webhook."""
    name: SourceName = "Miniflux"
    profile: ProfileName | None = None
    """A profile on this stream, as `ID` or `OWNER/ID`, for which a saved entry is labelled relevant."""


class SourceChanges(Input):
    """What is left out, or null, stays as it is."""

    url: FeedUrl | None = None
    """For a feed that has moved. Its entries keep their ids."""
    name: SourceName | None = None
    every_minutes: Minutes | None = None
    paused: bool | None = None
    fetch_pages: bool | None = None
    profile: ProfileName | None = None
    """For Miniflux. With an empty string, saves give no label."""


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
    fetch_pages: bool = False
    guessed_scheme: bool = False
    """Whether http may still be tried in place of https."""
    warning: str | None = None
    label_profile: int | None = None
    """The profile that Miniflux's saves label."""
    label_key: str | None = None
    """The id of the key with which they do."""


class SourceView(RemoteView):
    kind: Literal["feed", "miniflux"]
    name: str
    every_minutes: int | None
    documents: int
    """How many new documents it has brought."""
    fetch_pages: bool
    profile: str | None
    """`OWNER/ID` of the profile that Miniflux's saves label, if the caller may read it."""
    warning: str | None
    """What went wrong though entries arrive: pages that were not read, or a save that gave no label."""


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
    labelled: int
    """Saved entries that became labels."""
