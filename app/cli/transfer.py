"""A whole profile as one file, to move it to another installation or another user.

The file is JSON Lines: a header with the settings, then one line a label, with its document.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import orjson
import typer

from app.cli import options
from app.cli.client import Client, connect, route
from app.cli.display import note, report
from app.cli.exits import CommandError, Exit
from app.cli.inputs import rows_of
from app.cli.tally import Tally
from app.cli.upload import Item, item, upload
from app.connectors.files.rows import Columns, Format, ReadOptions, Rejection, Row

VERSION_KEY, VERSION = "tamiz_profile", 1
_LOCAL_FIELDS = ("id", "user", "stream", "members", "etag", "serving", "note", "created_at")
_LABEL_FIELDS = ("relevant", "by", "weight", "note", "given_at", "teaches", "set_aside")


def _without(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names}


def export_lines(client: Client, profile: str) -> Iterator[bytes]:
    settings = _without(client.get(route("profiles", profile)), *_LOCAL_FIELDS)
    yield orjson.dumps({VERSION_KEY: VERSION, "id": profile, "settings": settings}) + b"\n"
    # Those set aside come first, so that one start over between the two batches restores both.
    for set_aside in (True, False):
        for label in client.items(route("profiles", profile, "labels"), full=True):
            if label["set_aside"] == set_aside:
                line = {name: label[name] for name in _LABEL_FIELDS}
                yield orjson.dumps(line | {"document": _without(label["content"], "arrived_at")}) + b"\n"


def _without_replacing(
    client: Client, label: Item, document: dict[str, Any], *, may_post: bool
) -> Item | Rejection:
    """Ids are common to a stream's users, so what is stored under one is never replaced."""
    id = str(document["id"])
    # Unescaped, the id `..` would be a step in the path.
    stored = client.find(f"{route('documents')}/{quote(id, safe='').replace('.', '%2E')}")
    if stored and any(stored[name] != document.get(name) for name in ("title", "text")):
        clash = f"another text is stored as {id!r}"
        if not may_post:
            return Rejection(label.location, f"{clash}, and this key cannot add documents")
        note(f"{label.location}: {clash}, so this one gets an id from its content")
        return item(label.location, _without(document, "id"), label.label)
    return (
        item(label.location, _without(stored or document, "arrived_at"), label.label) if may_post else label
    )


def _items(
    client: Client, rows: Iterable[Row | Rejection], profile: str, *, may_post: bool
) -> Iterator[Item | Rejection]:
    for row in rows:
        match row:
            case Rejection():
                yield row
            case Row(_, {"teaches": False, "set_aside": False}):
                # Other members outvoted it, and the profile arrives without members.
                continue
            case Row(
                location, {"document": {"id": id} as document, "relevant": relevant, "given_at": given_at}
            ):
                label = {"profile": profile, "document": id, "relevant": relevant, "given_at": given_at}
                label |= {name: row.values[name] for name in ("weight", "note") if row.values.get(name)}
                yield _without_replacing(client, Item(location, label=label), document, may_post=may_post)
            case _:
                yield Rejection(row.location, "not a label as `tamiz export profile` writes it")


def import_profile(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, allow_dash=True)],
    name: Annotated[str | None, typer.Option("--as", help="Its id here, if not the one it had.")] = None,
    user: options.User = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Bring in what `tamiz export profile` wrote."""
    tally, reading = Tally(), ReadOptions(format=Format.JSONL, encoding="utf-8")
    with connect(user, stream) as client, rows_of([file], Columns({}, essential=[]), reading) as rows:
        header = next(rows, None)
        if not isinstance(header, Row) or not header.values.keys() >= {VERSION_KEY, "id", "settings"}:
            raise CommandError(f"{file} was not written by `tamiz export profile`.", Exit.USAGE)
        if header.values[VERSION_KEY] != VERSION:
            raise CommandError(
                f"{file} was written by a later release of Tamiz; upgrade this one.", Exit.USAGE
            )
        profile = name or header.values["id"]
        if client.find(route("profiles", profile)):
            raise CommandError(
                f"There is a profile {profile!r} already. Delete it, or give --as.", Exit.USAGE
            )
        made = client.call("PUT", route("profiles", profile), header.values["settings"])
        may_post = client.get(route("streams", *made["stream"].split("/")))["role"] != "reader"
        for set_aside, batch in groupby(
            rows, lambda row: isinstance(row, Row) and row.values.get("set_aside")
        ):
            upload(client, _items(client, batch, profile, may_post=may_post), tally)
            if set_aside:
                client.post(route("profiles", profile, "start-over"))
    report({"id": profile, **asdict(tally)}, f"Made the profile {profile}. {tally}", as_json=as_json)
    tally.check()
