"""`tamiz notifications`: digests and pushed matches."""

from typing import Annotated

import typer

from app.cli import options
from app.cli.client import connect, route
from app.cli.display import Table, note, print_items, report
from app.domain.choices import Frequency, Weekday

app = typer.Typer(help="Send digests or each match by mail, or to a chat service.", no_args_is_help=True)

NOTIFICATIONS: Table = {
    "Id": "id",
    "To": "to",
    "Every": "every",
    "Next (UTC)": "digest_at",
    "Sent": "delivered",
    "State": "state",
    "Error": "error",
}

NotificationId = Annotated[str, typer.Argument(metavar="ID", help="From `tamiz notifications list`.")]


@app.command()
def add(
    profile: options.ProfileId,
    to: Annotated[str, typer.Argument(help="A mail address or, for an admin, an Apprise URL.")],
    every: Annotated[Frequency, typer.Option(help="`match` sends each match at once.")] = "day",
    hour: Annotated[int, typer.Option(min=0, max=23, help="When a digest is sent.")] = 7,
    weekday: Annotated[Weekday, typer.Option(help="When a weekly one is.")] = "monday",
    timezone: Annotated[str, typer.Option(help="Of the hour, such as Europe/Madrid.")] = "UTC",
    size: Annotated[int, typer.Option(help="How many stories a digest holds.")] = 5,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Add a digest, or have each match sent."""
    timing = {"every": every, "hour": hour, "weekday": weekday, "timezone": timezone, "size": size}
    with connect(user) as client:
        made = client.post(route("profiles", profile, "notifications"), {"to": to} | timing)
    report(made, made["id"], as_json=as_json)
    note(
        "Open the link in the first mail to confirm."
        if made["state"] == "unconfirmed"
        else "A first message follows."
    )


@app.command("list")
def list_notifications(
    profile: options.ProfileId, user: options.User = None, as_json: options.AsJson = False
) -> None:
    """List a profile's notifications."""
    with connect(user) as client:
        found = client.items(route("profiles", profile, "notifications"))
        print_items(found, NOTIFICATIONS, as_json=as_json, if_empty="The profile has no notifications.")


@app.command()
def send(profile: options.ProfileId, id: NotificationId, user: options.User = None) -> None:
    """Send what is waiting now, or try a failing one again."""
    with connect(user) as client:
        client.call("POST", route("profiles", profile, "notifications", id, "send"))
    note("A worker will send what is waiting within a few seconds.")


@app.command()
def delete(profile: options.ProfileId, id: NotificationId, user: options.User = None) -> None:
    """Remove a notification."""
    with connect(user) as client:
        client.call("DELETE", route("profiles", profile, "notifications", id))
    note(f"Removed the notification {id}.")
