"""`tamiz keys` and `tamiz users`."""

from typing import Annotated

import typer

from app.cli import options
from app.cli.client import connect, route
from app.cli.display import Table, note, print_items, report
from app.domain.choices import Role

keys = typer.Typer(help="Make and revoke keys.", no_args_is_help=True)
users = typer.Typer(help="List and remove users.", no_args_is_help=True)


KEYS: Table = {
    "Id": "id",
    "Roles": "roles",
    "User": "user",
    "Stream": "stream",
    "Made (UTC)": "created_at",
    "Name": "name",
}


@keys.command()
def create(
    roles: Annotated[list[Role], typer.Argument(help="One or more roles.")],
    user: Annotated[str | None, typer.Option(help="Whose key it is. The user role needs this.")] = None,
    name: Annotated[str, typer.Option(help="A note of what the key is for.")] = "",
    stream: Annotated[str | None, typer.Option(help="Confine it to this stream, as OWNER/ID.")] = None,
    sees_matches: Annotated[
        bool, typer.Option("--sees-matches", help="Show everyone's matches when it posts documents.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Make a key and print it, this once."""
    with connect() as client:
        made = client.post(
            route("keys"),
            {"roles": roles, "user": user, "name": name, "stream": stream, "sees_matches": sees_matches},
        )
    report(made, made["key"], as_json=as_json)
    note(f"This key is not shown again. Its id is {made['id']}.")


@keys.command("list")
def list_keys(as_json: options.AsJson = False) -> None:
    """List the keys, without their secrets."""
    with connect() as client:
        print_items(client.items(route("keys")), KEYS, as_json=as_json, if_empty="No keys.")


@keys.command()
def revoke(id: Annotated[str, typer.Argument(help="The key's id, from `tamiz keys list`.")]) -> None:
    """Revoke a key at once, with the Atom links that it made."""
    with connect() as client:
        client.call("DELETE", route("keys", id))
    note(f"Revoked the key {id}.")


@users.command("list")
def list_users(as_json: options.AsJson = False) -> None:
    """List the users, with what each one has."""
    columns: Table = {name.capitalize(): name for name in ("user", "keys", "profiles", "streams", "bytes")}
    with connect() as client:
        print_items(client.items(route("users")), columns, as_json=as_json)


@users.command()
def delete(user: Annotated[str, typer.Argument(help="The user's name.")], yes: options.Yes = False) -> None:
    """Delete a user's streams, profiles, labels and keys."""
    options.confirm(f"Delete everything that belongs to {user!r} for good?", yes=yes)
    with connect() as client:
        client.call("DELETE", route("users", user))
    note(f"Deleted the user {user}. What they added to other people's streams stays.")
