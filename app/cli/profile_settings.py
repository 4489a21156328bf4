"""`tamiz profiles set`: one profile from options."""

from typing import Annotated, Any

import typer

from app.cli import options
from app.cli.client import connect, route
from app.cli.display import note, report
from app.cli.exits import CommandError, Exit
from app.cli.streams import check_stream
from app.connectors.files.rows import UnreadableError
from app.domain.choices import ModelName

Texts = list[str] | None
Goal = Annotated[str | None, typer.Option(help="balanced, precision=0.8, recall=0.9 or per_day=20.")]
Always = Annotated[str | None, typer.Option(help="A query whose matches are all delivered.")]
Query = Annotated[str | None, typer.Option(help="A query that a document must match to be delivered.")]
Must = Annotated[Texts, typer.Option(help="A phrase that must occur.")]
Never = Annotated[Texts, typer.Option(help="A phrase that must not occur.")]
AllowSource = Annotated[Texts, typer.Option(help="Deliver only from such sources.")]
BlockSource = Annotated[Texts, typer.Option(help="Never deliver from this source.")]


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The options that were used. An empty text clears a list."""
    used = {name: value for name, value in values.items() if value is not None}
    return {name: list(filter(None, v)) if isinstance(v, list) else v for name, v in used.items()}


def goal_change(goal: str | None) -> dict[str, Any]:
    from app.connectors.files.profile_rows import read_goal

    try:
        return {} if goal is None else {"goal": read_goal(goal or "balanced")}
    except UnreadableError as error:
        raise CommandError(f"--goal: {error}.", Exit.USAGE) from error


def rule_changes(
    always: str | None, query: str | None, must: Texts, never: Texts, allowed: Texts, blocked: Texts
) -> dict[str, Any]:
    sources = {"allow_sources": allowed, "block_sources": blocked}
    return given({"always": always, "query": query, "must": must, "never": never, **sources})


def set_profile(
    profile: options.ProfileId,
    description: Annotated[
        str | None, typer.Argument(help="What it is about, in its documents' words.")
    ] = None,
    example: Annotated[Texts, typer.Option(help="A relevant text.")] = None,
    goal: Goal = None,
    model: Annotated[ModelName | None, typer.Option(help="The model to serve it.")] = None,
    always: Always = None,
    query: Query = None,
    must: Must = None,
    never: Never = None,
    allow_source: AllowSource = None,
    block_source: BlockSource = None,
    half_life: Annotated[
        float | None, typer.Option(help="Days in which a label's weight halves; 0 for never.")
    ] = None,
    schedule: Annotated[
        str | None, typer.Option(help='When to train again, as JSON: {"kind": "rbf", "nightly": true}.')
    ] = None,
    member: Annotated[Texts, typer.Option(help="A user who reads it and labels for it.")] = None,
    user: options.User = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a profile, or change the settings named.

    Repeat an option to give a list, which replaces the old one. An empty value clears a setting.
    """
    from app.connectors.files.values import read_json

    changes = given({"description": description, "examples": example, "model": model, "members": member})
    changes |= goal_change(goal)
    if half_life is not None:
        changes["half_life_days"] = half_life or None
    if schedule is not None:
        changes["schedule"] = read_json(schedule) or None
    rules = rule_changes(always, query, must, never, allow_source, block_source)
    path = route("profiles", profile)
    with connect(user, stream) as client:
        old = client.find(path)
        if old:
            check_stream(client, old)
        if rules:
            changes["rules"] = (old["rules"] if old else {}) | rules
        reply = client.call("PATCH" if old else "PUT", path, changes)
    report(reply, f"{'Changed' if old else 'Made'} the profile {profile}.", as_json=as_json)
    if reply["note"]:
        note(reply["note"])
