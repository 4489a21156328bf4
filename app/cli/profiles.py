"""`tamiz profiles`."""

from datetime import datetime
from typing import Annotated

import typer

from app.cli import options, preview, profile_loading, profile_settings, transfer
from app.cli.client import connect, route
from app.cli.display import Table, note, print_fields, print_items, report, shortened
from app.cli.exits import CommandError, Exit
from app.domain.choices import Condition
from app.domain.plurals import counted

app = typer.Typer(help="Make, inspect and change profiles.", no_args_is_help=True)


PROFILES: Table = {
    "Id": "id",
    "Stream": "stream",
    "Yes": lambda profile: profile["labels"]["relevant"],
    "No": lambda profile: profile["labels"]["irrelevant"],
    "Recent": "recently_delivered",
    "Serving": "serving",
    "Attention": "conditions",
    "Description": lambda profile: shortened(profile["description"] or profile["rules"].get("always")),
}
VERSIONS: Table = {
    "Version": lambda version: str(version["version"]),
    "Kind": "kind",
    "Serving": "serving",
    "Labels": "labels",
    "Trained (UTC)": "created_at",
    "Measures": "measures",
}

app.command("set")(profile_settings.set_profile)
app.command()(preview.preview)
app.command("load")(profile_loading.load_profiles)
app.command("import")(transfer.import_profile)


@app.command("list")
def list_profiles(
    only: Annotated[
        Condition | None, typer.Option(help="Only those that need this kind of attention.")
    ] = None,
    everyone: Annotated[
        bool, typer.Option("--everyone", help="With an admin key: all users' profiles.")
    ] = False,
    user: options.User = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """List your profiles and those that are shared with you, with their labels and recent matches."""
    advice = f"No profile is {only}." if only else "No profiles yet. Make one with `tamiz profiles set`."
    with connect(user, stream) as client:
        found = list(client.items(route("profiles"), condition=only, everyone=everyone, shared=not everyone))
    has_owners = everyone or any(profile["members"] for profile in found)
    columns: Table = {"User": "user", **PROFILES} if has_owners else PROFILES
    print_items(found, columns, as_json=as_json, if_empty=advice)


@app.command()
def show(profile: options.ProfileId, user: options.User = None, as_json: options.AsJson = False) -> None:
    """Show a profile's settings."""
    with connect(user) as client:
        print_fields(client.get(route("profiles", profile)), as_json=as_json)


@app.command()
def rename(
    profile: options.ProfileId,
    new: Annotated[str, typer.Argument(help="Its new id.")],
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Give a profile another id. Its labels and links stay."""
    with connect(user) as client:
        reply = client.post(route("profiles", profile, "rename"), {"id": new})
    report(reply, f"{profile} is now {new}.", as_json=as_json)


@app.command()
def leave(profile: options.ProfileId, user: Annotated[str, typer.Option(help="Its owner.")]) -> None:
    """Stop being a member of another user's profile."""
    with connect(user) as client:
        client.call("POST", route("profiles", profile, "leave"))
    note(f"Left the profile {profile}.")


@app.command()
def delete(profile: options.ProfileId, yes: options.Yes = False, user: options.User = None) -> None:
    """Delete a profile with its labels and matches."""
    with connect(user) as client:
        stats = client.get(route("profiles", profile, "stats"))
        count = sum(stats["labels"].values()) + stats["set_aside"]
        options.confirm(f"Delete {profile!r} and its {counted(count, 'label')} for good?", yes=yes)
        client.call("DELETE", route("profiles", profile))
    note(f"Deleted the profile {profile}.")


@app.command("start-over")
def start_over(
    profile: options.ProfileId,
    before: Annotated[datetime | None, options.date("Only the labels given before")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Bring back those last set aside.")] = False,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Set the labels aside, when an interest has moved."""
    if undo and before:
        raise CommandError(
            "--undo brings back all that the last start over set aside; drop --before.", Exit.USAGE
        )
    path = route("profiles", profile, "start-over")
    with connect(user) as client:
        reply = client.call("DELETE", path) if undo else client.post(path, {"before": before})
    labels = counted(reply["labels"], "label")
    message = f"Brought back {labels}." if undo else f"Set aside {labels}; --undo reverses that."
    report(reply, message, as_json=as_json)


@app.command()
def versions(profile: options.ProfileId, user: options.User = None, as_json: options.AsJson = False) -> None:
    """List the models that jobs have trained for a profile."""
    advice = "No trained versions. `tamiz jobs start` trains one."
    with connect(user) as client:
        print_items(
            client.items(route("profiles", profile, "versions")), VERSIONS, as_json=as_json, if_empty=advice
        )


@app.command()
def rollback(
    profile: options.ProfileId,
    version: Annotated[
        int | None, typer.Argument(help="0 for the untrained model; by default the one before.")
    ] = None,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Serve another version."""
    with connect(user) as client:
        reply = client.post(route("profiles", profile, "rollback"), {"version": version})
    report(reply, f"{profile} is now served by {reply['serving']}.", as_json=as_json)
