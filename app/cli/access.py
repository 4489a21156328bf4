"""`tamiz keys` and `tamiz users`."""

from typing import Annotated

import typer

from app.cli import options
from app.cli.client import connect, route
from app.cli.display import Table, note, print_items, report
from app.domain.choices import Role

keys = typer.Typer(help="Make and revoke keys.", no_args_is_help=True)
users = typer.Typer(help="Remove users.", no_args_is_help=True)


KEYS: Table = {"Id": "id", "Roles": "roles", "User": "user", "Made (UTC)": "created_at", "Name": "name"}


@keys.command()
def create(
    roles: Annotated[list[Role], typer.Argument(help="One or more roles.")],
    user: Annotated[str | None, typer.Option(help="Whose key it is. The user role needs this.")] = None,
    name: Annotated[str, typer.Option(help="A note of what the key is for.")] = "",
    sees_matches: Annotated[
        bool, typer.Option("--sees-matches", help="Show everyone's matches when it posts documents.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Make a key and print it, this once."""
    with connect() as client:
        made = client.post(
            route("keys"), {"roles": roles, "user": user, "name": name, "sees_matches": sees_matches}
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
    """Revoke a key at once."""
    with connect() as client:
        client.call("DELETE", route("keys", id))
    note(f"Revoked the key {id}.")


@users.command()
def delete(user: Annotated[str, typer.Argument(help="The user's name.")], yes: options.Yes = False) -> None:
    """Delete a user's profiles, labels, matches and keys."""
    options.confirm(f"Delete everything that belongs to {user!r} for good?", yes=yes)
    with connect() as client:
        client.call("DELETE", route("users", user))
    note(f"Deleted the user {user}. The stream's documents are common to all, and stay.")
