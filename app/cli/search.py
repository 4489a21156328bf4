"""`tamiz search`: a stream's documents, by a query."""

from typing import Annotated

import typer

from app.cli import lists, options
from app.cli.client import connect, route
from app.cli.display import Table, headline, print_items

RESULTS: Table = {
    "Date (UTC)": lambda document: document["published"] or document["arrived_at"],
    "Source": "source",
    "Id": "id",
    "Title": headline,
}


def search(
    query: Annotated[
        str | None,
        typer.Argument(help="""Such as 'Texaco AND (acqui* OR "takeover bid")'. Without one, all."""),
    ] = None,
    limit: options.Limit = 20,
    source: lists.Source = None,
    since: lists.PublishedSince = None,
    until: lists.PublishedBefore = None,
    user: options.User = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Search the stored documents, newest first."""
    with connect(user, stream) as client:
        found = client.items(
            route("documents"), max_items=limit, **lists.filters(query, source, since, until)
        )
        print_items(found, RESULTS, as_json=as_json, if_empty="Nothing matches.")
