"""`tamiz outputs`: where a profile's matches go."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from app.cli import options
from app.cli.client import Client, connect, route
from app.cli.display import Table, note, print_items, report
from app.cli.exits import CommandError, Exit
from app.cli.sources import HEALTH

app = typer.Typer(help="Send matches to feed readers and webhooks.", no_args_is_help=True)

ROUTES = {"atom": "feeds", "webhook": "webhooks"}
OUTPUTS: Table = {
    "Id": "id",
    "Kind": "kind",
    "To": lambda output: output.get("url") or output.get("name"),
    "Waiting": "backlog",
    "State": "state",
    **HEALTH,
}

OutputId = Annotated[str, typer.Argument(metavar="OUTPUT", help="Its id, from `tamiz outputs list`.")]
Url = Annotated[str, typer.Argument(help="Where to post each match.")]
Earlier = Annotated[bool, typer.Option("--earlier", help="Also send the matches so far.")]
NewUrl = Annotated[str | None, typer.Option(help="Send to this URL from now on.")]
Skip = Annotated[bool, typer.Option("--skip", help="Give up the oldest undelivered match.")]


def add_webhook(client: Client, path: str, url: str, *, earlier: bool, as_json: bool) -> None:
    made = client.post(path, {"url": url, "after": "0" if earlier else None})
    report(made, made["secret"], as_json=as_json)
    note("The receiver checks signatures with this secret. It is not shown again.")


def retry_webhook(client: Client, path: str, url: str | None, *, skip: bool) -> None:
    client.post(path, {"url": url, "skip": skip})
    note("A worker will try it within a few seconds.")


def _outputs(client: Client, profile: str) -> Iterator[dict[str, Any]]:
    me, owner = client.get(route("me")), client.get(route("profiles", profile))["user"]
    is_owner = "admin" in me["roles"] or me["user"] == owner
    for kind, part in ROUTES.items() if is_owner else [("atom", ROUTES["atom"])]:
        yield from (output | {"kind": kind} for output in client.items(route("profiles", profile, part)))


@app.command()
def atom(
    profile: options.ProfileId,
    name: Annotated[str, typer.Option(help="A note of who reads it.")] = "",
    votes: Annotated[bool, typer.Option(help="Give entries like and dislike links.")] = True,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a link to an Atom feed, and print it."""
    with connect(user) as client:
        made = client.post(route("profiles", profile, "feeds"), {"name": name, "votes": votes})
    report(made, made["url"], as_json=as_json)
    note("Whoever has this link can read the matches. It is not shown again.")


@app.command()
def webhook(
    profile: options.ProfileId,
    url: Url,
    earlier: Earlier = False,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Add a webhook, and print its signing secret."""
    with connect(user) as client:
        add_webhook(client, route("profiles", profile, "webhooks"), url, earlier=earlier, as_json=as_json)


@app.command("list")
def list_outputs(
    profile: options.ProfileId, user: options.User = None, as_json: options.AsJson = False
) -> None:
    """List a profile's feeds and webhooks."""
    with connect(user) as client:
        print_items(
            _outputs(client, profile), OUTPUTS, as_json=as_json, if_empty="The profile has no outputs."
        )


@app.command()
def retry(
    profile: options.ProfileId,
    output: OutputId,
    url: NewUrl = None,
    skip: Skip = False,
    user: options.User = None,
) -> None:
    """Try a failing webhook again now."""
    with connect(user) as client:
        retry_webhook(client, route("profiles", profile, "webhooks", output, "retry"), url, skip=skip)


@app.command()
def delete(profile: options.ProfileId, output: OutputId, user: options.User = None) -> None:
    """Revoke a feed's link, or remove a webhook."""
    with connect(user) as client:
        kind = next((each["kind"] for each in _outputs(client, profile) if each["id"] == output), None)
        if kind is None:
            raise CommandError(
                f"The profile has no output {output!r}. See `tamiz outputs list`.", Exit.NOT_FOUND
            )
        client.call("DELETE", route("profiles", profile, ROUTES[kind], output))
    note(f"Removed the output {output}.")
