"""`tamiz import`: documents from files into the stream, with their labels."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer

from app.cli import options
from app.cli.client import Client, connect, route
from app.cli.display import note, printable, report
from app.cli.exits import CommandError, Exit
from app.cli.inputs import chosen, rows_of
from app.cli.streams import check_stream
from app.cli.tally import Tally
from app.cli.upload import Item, batches, item, post_items
from app.connectors.files.import_options import ImportOptions
from app.connectors.files.record import Record
from app.connectors.files.rows import Layout, ReadOptions, Rejection, UnreadableError
from app.domain.plurals import counted

# A preview stores nothing, so it finds a repeat only within one request.
MAX_PREVIEW_ITEMS, MAX_PREVIEW_BYTES = 90_000, 48 << 20
MAX_LAYOUTS_SHOWN = 20


def _items(
    records: Iterable[Record | Rejection], wanted: ImportOptions, tally: Tally
) -> Iterator[Item | Rejection]:
    for record in records:
        if isinstance(record, Rejection):
            yield record
        else:
            label = wanted.label(record, tally)
            yield item(record.location, wanted.body(record, label), label)


def _use_profile(client: Client, profile: str, *, preview: bool) -> None:
    """Make the profile if need be. The documents go to its stream, so that a private one's stay private."""
    if (found := client.find(route("profiles", profile))) is None:
        if preview:
            note(f"The profile {profile} would be made.")
            return
        found = client.call("PUT", route("profiles", profile), {})
        note(f"Made the profile {profile}.")
    check_stream(client, found)
    client.stream = found["stream"]


def _preview_batches(small: Iterable[list[Item]]) -> Iterator[list[Item]]:
    joined: list[Item] = []
    size, is_split = 0, False
    for batch in small:
        if len(joined) >= MAX_PREVIEW_ITEMS or size >= MAX_PREVIEW_BYTES:
            yield joined
            joined, size, is_split = [], 0, True
        joined += batch
        size += sum(len(each.document or b"") for each in batch)
    yield joined
    if is_split:
        note("This was previewed in parts, so a repeat of a document in an earlier part counts as new.")


class _ImportSender:
    """Posts batches as one import."""

    def __init__(self, client: Client, tally: Tally, **fields: Any) -> None:
        self._client, self._tally, self._fields = client, tally, fields
        self.id: str | None = None

    def _post(self, records: list[orjson.Fragment]) -> Any:
        reply = self._client.post(route("imports"), {"records": records, "id": self.id, **self._fields})
        self.id = reply["id"]
        return reply

    def send(self, batch: list[Item]) -> None:
        for each, result in post_items(self._post, batch, self._tally):
            self._tally.count_record(each.location, result, each.label["relevant"] if each.label else None)


def _checked_options(paths: list[Path], reading: ReadOptions, **given: Any) -> ImportOptions:
    from app.connectors.files.records import read_records

    try:
        wanted, quiet = ImportOptions(**given), replace(reading, note=None)
        # A pipe cannot be read twice.
        if all(path.is_file() or path.is_dir() for path in paths):
            wanted.check_topic(each for path in paths for each in read_records(path, quiet))
    except UnreadableError as error:
        raise CommandError(str(error), Exit.USAGE) from error
    return wanted


def _show_layouts(layouts: dict[str, Layout]) -> None:
    for file, layout in list(layouts.items())[:MAX_LAYOUTS_SHOWN]:
        typer.echo(printable(f"{file}: read as {layout.format}"))
        for field, column in layout.columns.items():
            typer.echo(f"  {field:<10} {printable(column)}")
    if len(layouts) > MAX_LAYOUTS_SHOWN:
        typer.echo(f"and {counted(len(layouts) - MAX_LAYOUTS_SHOWN, 'more file')}")


def _report(
    tally: Tally, id: str | None, layouts: dict[str, Layout], *, preview: bool, as_json: bool
) -> None:
    if preview:
        if not as_json:
            _show_layouts(layouts)
        relevant = counted(tally.labels_relevant, "of the labels says", "of the labels say")
        found = f" {relevant} relevant." if tally.labels else ""
        message = f"Nothing was stored. An import would give: {tally}{found}"
        report(asdict(tally) | {"layouts": layouts}, message, as_json=as_json)
    else:
        report(asdict(tally) | {"id": id}, str(tally), as_json=as_json)
    for remark in tally.remarks():
        note(remark)
    if id and not as_json and (tally.new or tally.merged or tally.revised or tally.labels):
        note(f"To take it back: tamiz imports undo {id}")


def import_files(
    paths: Annotated[
        list[Path],
        typer.Argument(exists=True, allow_dash=True, help="Files, folders, or - for standard input."),
    ],
    profile: Annotated[
        str | None, typer.Option(help="The profile that the labels teach. It is made if need be.")
    ] = None,
    topic: Annotated[
        str | None, typer.Option(help="Label documents with this topic relevant, and all others irrelevant.")
    ] = None,
    relevant: Annotated[
        bool | None, typer.Option("--relevant/--irrelevant", help="Give every document this label.")
    ] = None,
    source: Annotated[str | None, typer.Option(help="The source of documents that name none.")] = None,
    trust_ids: Annotated[
        bool, typer.Option("--trust-ids", help="Ids such as 1, 2, 3 are real, and replace what has them.")
    ] = False,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show the columns and the counts, and store nothing.")
    ] = False,
    format: options.InputFormat = None,
    encoding: options.Encoding = None,
    dates: options.Dates = None,
    columns: options.ColumnChoices = None,
    user: options.User = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Add documents, and any labels, from files.

    Reads JSON Lines, JSON, CSV, TSV, xlsx, RIS, MEDLINE, Web of Science, EndNote, RefWorks, BibTeX,
    and folders of text and HTML, gzipped or not. Records of one paper merge.
    Running it again adds nothing twice, but puts back the file's texts and labels.
    """
    from app.connectors.files.records import COLUMNS, records_in

    reading, tally = options.reading(format, encoding, dates, columns), Tally()
    known = chosen(COLUMNS, reading)
    wanted = _checked_options(
        paths, reading, profile=profile, topic=topic, relevant=relevant, source=source, trust_ids=trust_ids
    )
    reading = replace(reading, expects_decisions=wanted.expects_decisions)
    with connect(user, stream) as client:
        if profile is not None:
            _use_profile(client, profile, preview=preview)
        sender = _ImportSender(client, tally, preview=preview, new_profile=profile if preview else None)
        try:
            with rows_of(paths, known, reading) as rows:
                # One request at a time, so that the stream and a document's revisions keep the file's order.
                found = batches(_items(records_in(rows, known, reading), wanted, tally), tally)
                for batch in _preview_batches(found) if preview else found:
                    sender.send(batch)
        except CommandError, KeyboardInterrupt:
            if sender.id:
                undo = f"`tamiz imports undo {sender.id}`"
                note(f"{tally} Stopped there; run the same command again to finish, or {undo}.")
            raise
    _report(tally, sender.id, reading.layouts, preview=preview, as_json=as_json)
    tally.check()
