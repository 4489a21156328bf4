"""`tamiz profiles preview`: back-test draft settings on the stored documents."""

from typing import Annotated, Any

import typer

from app.cli import lists, options, profile_settings
from app.cli.client import Client, connect, route
from app.cli.display import note, print_items, print_json
from app.domain.choices import PreviewList

PAGE_SIZE = 200
_SAVED_SETTINGS = ("description", "examples", "model", "goal", "rules", "half_life_days")


def _all_pages(client: Client, draft: dict[str, Any], limit: int) -> Any:
    reply = client.post(route("preview"), draft | {"limit": min(limit, PAGE_SIZE)})
    while reply["more"] and (left := limit - len(items := reply["items"])):
        reply = client.post(
            route("preview"), draft | {"limit": min(left, PAGE_SIZE), "after": reply["cursor"]}
        )
        reply["items"][:0] = items
    return reply


def preview(
    description: Annotated[str | None, typer.Argument(help="What the profile would be about.")] = None,
    profile: Annotated[
        str | None, typer.Option(help="Start from this profile's settings and labels, and compare with it.")
    ] = None,
    goal: profile_settings.Goal = None,
    always: profile_settings.Always = None,
    query: profile_settings.Query = None,
    must: profile_settings.Must = None,
    never: profile_settings.Never = None,
    allow_source: profile_settings.AllowSource = None,
    block_source: profile_settings.BlockSource = None,
    search: lists.Search = None,
    source: lists.Source = None,
    since: lists.PublishedSince = None,
    until: lists.PublishedBefore = None,
    show: Annotated[PreviewList, typer.Option(help="Or only what differs from --profile.")] = "delivered",
    limit: options.Limit = 10,
    user: options.User = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Try a description, rules and a goal on the stored documents. Nothing is saved."""
    changes = profile_settings.given({"description": description}) | profile_settings.goal_change(goal)
    rules = profile_settings.rule_changes(always, query, must, never, allow_source, block_source)
    with connect(user, stream) as client:
        saved = client.get(route("profiles", profile)) if profile else {}
        draft = {name: saved.get(name) for name in _SAVED_SETTINGS} | changes
        draft |= {"rules": saved.get("rules", {}) | rules, "profile": profile, "show": show}
        reply = _all_pages(client, draft | lists.filters(search, source, since, until), limit)
    if as_json:
        print_json(reply)
        return
    columns = {"Saved": "saved", **lists.UNJUDGED} if profile else lists.UNJUDGED
    print_items(reply["items"], columns, if_empty="Nothing matches.")
    note(
        "It would have delivered {delivered:,} of {considered:,}, about {per_day:,.1f} a day.".format(**reply)
    )
    if profile:
        note(
            "As saved it delivers {delivered:,}: the draft gains {gained:,} and loses {lost:,}.".format(
                **reply["saved"]
            )
        )
