"""`tamiz matches` and `tamiz queue`: a profile's two lists of documents."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import takewhile
from typing import Annotated, Any

import typer

from app.cli import options
from app.cli.client import Client, connect, route
from app.cli.display import Table, headline, print_items
from app.domain.choices import QueueOrder

UNJUDGED: Table = {
    "Score": "score",
    "Id": lambda entry: entry["document"]["id"],
    "Title": lambda entry: headline(entry["document"]),
}
ENTRIES: Table = {"Label": "label", **UNJUDGED}

Group = Annotated[bool, typer.Option("--group", help="Fold near copies into one.")]
Order = Annotated[
    QueueOrder,
    typer.Option(help="Likeliest first, nearest the threshold, those held back, or a sample of them."),
]
Source = Annotated[str | None, typer.Option(help="Only documents from this source.")]
ArrivedSince = Annotated[datetime | None, options.date("Only those that arrived since")]
PublishedSince = Annotated[datetime | None, options.date("Only those published since")]
PublishedBefore = Annotated[datetime | None, options.date("Only those published before")]
Search = Annotated[str | None, typer.Option("--search", "-q", help="Only documents that match this query.")]


def filters(
    query: str | None, source: str | None, since: datetime | None, until: datetime | None
) -> dict[str, Any]:
    """The query parameters that filter a list."""
    return {
        "q": query,
        "source": source,
        "since": since and since.isoformat(),
        "until": until and until.isoformat(),
    }


def matches_of(
    client: Client, profile: str, since: datetime | None, count: int | None, group: bool, search: str | None
) -> Iterator[Any]:
    entries = client.items(
        route("profiles", profile, "matches"), max_items=count, order="newest", group=group, q=search
    )
    start = (since or datetime.min).replace(tzinfo=UTC)
    return takewhile(lambda entry: datetime.fromisoformat(entry["document"]["arrived_at"]) >= start, entries)


def queue_of(
    client: Client, profile: str, order: QueueOrder, count: int, group: bool, filter_by: dict[str, Any]
) -> Iterator[Any]:
    path = route("profiles", profile, "queue")
    return client.items(path, max_items=count, order=order, group=group, **filter_by)


def matches(
    profile: options.ProfileId,
    limit: options.Limit = 20,
    search: Search = None,
    since: ArrivedSince = None,
    group: Group = False,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """List what a profile delivered, newest first."""
    advice = (
        "No matches. `tamiz queue` ranks the stored documents, also those from before the profile was made."
    )
    with connect(user) as client:
        print_items(
            matches_of(client, profile, since, limit, group, search),
            ENTRIES,
            as_json=as_json,
            if_empty=advice,
        )


def queue(
    profile: options.ProfileId,
    order: Order = "score",
    limit: options.Limit = 20,
    search: Search = None,
    source: Source = None,
    since: PublishedSince = None,
    until: PublishedBefore = None,
    group: Group = False,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Rank the unlabelled documents by today's model."""
    with connect(user) as client:
        entries = queue_of(client, profile, order, limit, group, filters(search, source, since, until))
        print_items(entries, UNJUDGED, as_json=as_json, if_empty="No unlabelled document qualifies.")
