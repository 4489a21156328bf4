"""`tamiz sources`: the feeds that fill the stream."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli import options
from app.cli.client import connect, route
from app.cli.display import Table, note, print_items, report
from app.cli.tally import Tally
from app.connectors.files.rows import Location, Rejection

app = typer.Typer(help="Add and watch RSS, Atom and JSON feeds.", no_args_is_help=True)

HEALTH: Table = {"Last success (UTC)": "succeeded_at", "Error": "error"}
SOURCES: Table = {
    "Id": "id",
    "Name": "name",
    "Documents": "documents",
    "State": "state",
    **HEALTH,
    "Warning": "warning",
}

SourceId = Annotated[str, typer.Argument(metavar="SOURCE", help="Its id, from `tamiz sources list`.")]
Name = Annotated[str | None, typer.Option(help="The source that its documents will name.")]
Minutes = Annotated[int | None, typer.Option(help="Minutes between polls.")]
FetchPages = Annotated[
    bool | None,
    typer.Option("--fetch-pages/--no-fetch-pages", help="Keep the main text of each entry's page."),
]
SavedFor = Annotated[
    str | None,
    typer.Option(
        help='Label entries saved in Miniflux as relevant for this profile: ID, OWNER/ID, or "" for none.'
    ),
]

PRIVATE_NETWORKS = (
    "If this service has a private address, start Miniflux with INTEGRATION_ALLOW_PRIVATE_NETWORKS=1, "
    "and with FETCHER_ALLOW_PRIVATE_NETWORKS=1 to read a profile's Atom feed there."
)


@app.command()
def add(
    url: Annotated[str, typer.Argument(help="A feed, or a page that names its feed.")],
    name: Name = None,
    every: Minutes = None,
    fetch_pages: FetchPages = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Add a feed."""
    given = {"url": url, "name": name, "every_minutes": every, "fetch_pages": fetch_pages}
    with connect(stream=stream) as client:
        added = client.post(
            route("sources"), {key: value for key, value in given.items() if value is not None}
        )
    report(added, f"Added the source {added['id']}. `tamiz sources list` shows its state.", as_json=as_json)


@app.command()
def miniflux(
    secret: Annotated[str, typer.Option(prompt=True, hide_input=True, help="The secret of its webhook.")],
    profile: SavedFor = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Let a Miniflux post its new entries."""
    with connect(stream=stream) as client:
        added = client.post(route("sources", "miniflux"), {"secret": secret, "profile": profile})
    report(
        added,
        f"Added. Point Miniflux's webhook at this service's /miniflux. {PRIVATE_NETWORKS}",
        as_json=as_json,
    )


@app.command("import")
def import_opml(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A feed reader's OPML export.")],
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Add the feeds of an OPML file."""
    with connect(stream=stream) as client:
        reply = client.post(route("sources", "opml"), file.read_bytes())
    tally = Tally()
    for feed in reply["refused"]:
        tally.reject(Rejection(Location(str(file), feed["line"]), f"{feed['name']}: {feed['detail']}"))
    report(
        reply,
        f"{reply['added']:,} added, {reply['known']:,} known, {tally.rejected:,} rejected.",
        as_json=as_json,
    )
    tally.check()


@app.command("export")
def export_opml(stream: options.Stream = None) -> None:
    """Print the feeds as OPML."""
    with connect(stream=stream) as client:
        typer.echo(client.request("GET", route("sources", "opml")))


@app.command("list")
def list_sources(stream: options.Stream = None, as_json: options.AsJson = False) -> None:
    """List the sources, each with its last success or error."""
    advice = "No sources yet. Add one with `tamiz sources add`."
    with connect(stream=stream) as client:
        print_items(client.items(route("sources")), SOURCES, as_json=as_json, if_empty=advice)


@app.command("set")
def set_source(
    source: SourceId,
    url: Annotated[str | None, typer.Option(help="Where the feed has moved.")] = None,
    name: Name = None,
    every: Minutes = None,
    paused: Annotated[bool | None, typer.Option("--pause/--resume", help="Stop polling, or go on.")] = None,
    fetch_pages: FetchPages = None,
    profile: SavedFor = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Change, pause or resume a source."""
    changes = {
        "url": url,
        "name": name,
        "every_minutes": every,
        "paused": paused,
        "fetch_pages": fetch_pages,
        "profile": profile,
    }
    with connect(stream=stream) as client:
        changed = client.call("PATCH", route("sources", source), changes)
    report(changed, f"Changed {changed['name']}.", as_json=as_json)


@app.command()
def refresh(source: SourceId, stream: options.Stream = None) -> None:
    """Poll a feed now."""
    with connect(stream=stream) as client:
        client.post(route("sources", source, "refresh"))
    note("A worker will poll it within a few seconds.")


@app.command()
def delete(source: SourceId, stream: options.Stream = None) -> None:
    """Remove a source. Its documents stay."""
    with connect(stream=stream) as client:
        client.call("DELETE", route("sources", source))
    note(f"Removed the source {source}.")
