"""`tamiz webhooks`: one webhook for many profiles."""

from typing import Annotated

import typer

from app.cli import options
from app.cli.client import connect, route
from app.cli.display import Table, note, print_items
from app.cli.outputs import Earlier, NewUrl, Skip, Url, add_webhook, retry_webhook
from app.cli.sources import HEALTH

app = typer.Typer(
    help="Send the matches of a user's or a stream's profiles to one URL.", no_args_is_help=True
)

WEBHOOKS: Table = {
    "Id": "id",
    "User": "user",
    "Stream": "stream",
    "To": "url",
    "Waiting": "backlog",
    "State": "state",
    **HEALTH,
}

WebhookId = Annotated[str, typer.Argument(metavar="WEBHOOK", help="Its id, from `tamiz webhooks list`.")]


@app.command()
def add(
    url: Url,
    earlier: Earlier = False,
    user: options.User = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Add a webhook, and print its signing secret. Without --user or --stream, it gets every match."""
    with connect(user, stream) as client:
        add_webhook(client, route("webhooks"), url, earlier=earlier, as_json=as_json)


@app.command("list")
def list_webhooks(
    user: options.User = None, stream: options.Stream = None, as_json: options.AsJson = False
) -> None:
    """List these webhooks. `tamiz outputs list` has those of one profile."""
    with connect(user, stream) as client:
        print_items(client.items(route("webhooks")), WEBHOOKS, as_json=as_json, if_empty="No webhooks.")


@app.command()
def retry(webhook: WebhookId, url: NewUrl = None, skip: Skip = False) -> None:
    """Try a failing webhook again now."""
    with connect() as client:
        retry_webhook(client, route("webhooks", webhook, "retry"), url, skip=skip)


@app.command()
def delete(webhook: WebhookId) -> None:
    """Remove a webhook."""
    with connect() as client:
        client.call("DELETE", route("webhooks", webhook))
    note(f"Removed the webhook {webhook}.")
