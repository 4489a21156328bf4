"""`tamiz streams`."""

from typing import Annotated, Any

import typer

from app.cli import options
from app.cli.client import Client, connect, route
from app.cli.display import Table, note, print_fields, print_items, report
from app.cli.exits import CommandError, Exit
from app.domain.choices import EncoderMode
from app.domain.plurals import counted

app = typer.Typer(help="Make, share and delete private streams.", no_args_is_help=True)

STREAMS: Table = {
    "Name": "name",
    "Your role": "role",
    "Documents": "documents",
    "Members": lambda stream: [f"{user} ({role})" for user, role in stream["members"].items()],
}

StreamName = Annotated[str, typer.Argument(metavar="STREAM", help="The id of your own stream, or OWNER/ID.")]
Users = list[str] | None


def _path(name: str) -> str:
    return route("streams", *name.split("/", 1))


def check_stream(client: Client, profile: dict[str, Any]) -> None:
    """Refuse a stream that is not an existing profile's."""
    if client.stream not in (None, profile["stream"], f"{profile['user']}/{profile['stream']}"):
        message = f"The profile {profile['id']!r} is on the stream {profile['stream']}, and stays there."
        raise CommandError(f"{message} Name that stream, or another profile.", Exit.USAGE)


@app.command("set")
def set_stream(
    stream: StreamName,
    reader: Annotated[Users, typer.Option(help="Let this user read it and keep profiles on it.")] = None,
    writer: Annotated[Users, typer.Option(help="Let this user also add documents, files and feeds.")] = None,
    remove: Annotated[Users, typer.Option(help="Take this member off it.")] = None,
    encoder: Annotated[EncoderMode | None, typer.Option(help="When it uses the sentence encoder.")] = None,
    retention: Annotated[float | None, typer.Option(help="Days to keep a document; 0 for ever.")] = None,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a stream, or change the settings and members named."""
    changes: dict[str, Any] = {"encoder": encoder} if encoder else {}
    if retention is not None:
        changes["retention_days"] = retention or None
    with connect(user) as client:
        old = client.find(_path(stream))
        members = old["members"] if old else {}
        if strangers := set(remove or ()) - members.keys():
            raise CommandError(
                f"{min(strangers)!r} is not a member. See `tamiz streams show`.", Exit.NOT_FOUND
            )
        if reader or writer or remove:
            members |= dict.fromkeys(reader or (), "reader") | dict.fromkeys(writer or (), "writer")
            changes["members"] = {name: role for name, role in members.items() if name not in (remove or ())}
        reply = client.call("PATCH" if old else "PUT", _path(stream), changes)
    report(reply, f"{'Changed' if old else 'Made'} the stream {reply['name']}.", as_json=as_json)


@app.command("list")
def list_streams(
    everyone: Annotated[
        bool, typer.Option("--everyone", help="With an admin key: all users' streams.")
    ] = False,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """List the streams that you can read."""
    with connect(user) as client:
        print_items(client.items(route("streams"), everyone=everyone), STREAMS, as_json=as_json)


@app.command()
def show(stream: StreamName, user: options.User = None, as_json: options.AsJson = False) -> None:
    """Show a stream's settings, members and size."""
    with connect(user) as client:
        print_fields(client.get(_path(stream)), as_json=as_json)


@app.command()
def leave(stream: StreamName) -> None:
    """Stop being a member of another user's stream."""
    with connect() as client:
        client.call("POST", f"{_path(stream)}/leave")
    note(f"Left the stream {stream}.")


@app.command()
def delete(stream: StreamName, yes: options.Yes = False, user: options.User = None) -> None:
    """Delete a stream with its documents, and everyone's profiles on it."""
    with connect(user) as client:
        count = client.get(_path(stream))["documents"]
        options.confirm(
            f"Delete {stream!r}, its {counted(count, 'document')} and all its profiles for good?", yes=yes
        )
        client.call("DELETE", _path(stream))
    note(f"Deleted the stream {stream}.")
