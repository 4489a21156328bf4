"""`tamiz export`: a profile's matches, labels or queue, or the whole of it, as a file."""

import gzip
import sys
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli import lists, options, transfer
from app.cli.client import connect, route
from app.cli.display import note, progress_bar
from app.cli.exits import CommandError, Exit
from app.connectors.files.rows import Format
from app.domain.plurals import counted

app = typer.Typer(help="Write matches, labels or a whole profile to a file.", no_args_is_help=True)


class ExportFormat(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"
    RIS = "ris"


Output = Annotated[
    Path | None, typer.Option("--output", "-o", dir_okay=False, help="The file; by default, standard output.")
]
OutputFormat = Annotated[
    ExportFormat | None, typer.Option(help="By default as the file's name says, or JSON Lines.")
]


def _format(output: Path | None, asked: ExportFormat | None) -> Format:
    suffix = Path(output.name.lower().removesuffix(".gz")).suffix[1:] if output else ""
    if not asked and suffix and suffix not in list(ExportFormat):
        raise CommandError("Name the file .jsonl, .csv or .ris, or give --format.", Exit.USAGE)
    return Format(asked or suffix or ExportFormat.JSONL)


def save(pieces: Iterable[bytes], output: Path | None) -> None:
    if output is None:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
        return
    # A failed export must leave no partial file, and must keep the earlier one.
    in_place = output.exists() and not output.is_file()
    draft = output if in_place else output.resolve().with_name(f".{output.name}.part")
    opener = gzip.open if output.suffix.lower() == ".gz" else open
    try:
        with progress_bar() as bar, opener(draft, "wb") as file:
            file.writelines(bar.track(pieces, description="Writing"))
        if not in_place:
            draft.replace(output.resolve())
    except OSError as error:
        raise CommandError(f"Cannot write {output}: {error.strerror}.") from error
    finally:
        if not in_place and draft.exists():
            draft.unlink()


def _export(rows: Iterable[dict[str, Any]], output: Path | None, format: ExportFormat | None) -> None:
    from app.connectors.files.writers import write_rows

    count = 0

    def counting() -> Iterator[dict[str, Any]]:
        nonlocal count
        for row in rows:
            count += 1
            yield row

    save(write_rows(counting(), _format(output, format)), output)
    if output:
        note(f"Wrote {counted(count, 'document')} to {output}.")


def _scored(entries: Iterable[Any]) -> Iterator[dict[str, Any]]:
    return (entry["document"] | {"score": entry["score"], "relevant": entry["label"]} for entry in entries)


@app.command()
def matches(
    profile: options.ProfileId,
    output: Output = None,
    format: OutputFormat = None,
    search: lists.Search = None,
    since: lists.ArrivedSince = None,
    group: lists.Group = False,
    user: options.User = None,
) -> None:
    """What a profile delivered, newest first."""
    with connect(user) as client:
        _export(_scored(lists.matches_of(client, profile, since, None, group, search)), output, format)


@app.command()
def queue(
    profile: options.ProfileId,
    output: Output = None,
    format: OutputFormat = None,
    order: lists.Order = "score",
    limit: options.Limit = 100,
    search: lists.Search = None,
    source: lists.Source = None,
    since: lists.PublishedSince = None,
    until: lists.PublishedBefore = None,
    group: lists.Group = False,
    user: options.User = None,
) -> None:
    """Unlabelled documents, ranked, to judge elsewhere."""
    with connect(user) as client:
        filter_by = lists.filters(search, source, since, until)
        _export(_scored(lists.queue_of(client, profile, order, limit, group, filter_by)), output, format)


@app.command()
def labels(
    profile: options.ProfileId,
    output: Output = None,
    format: OutputFormat = None,
    relevant: Annotated[bool | None, typer.Option("--relevant/--irrelevant", help="Only these.")] = None,
    user: options.User = None,
) -> None:
    """The labelled documents, each with the label that teaches."""
    with connect(user) as client:
        rows = (
            label["content"] | {"relevant": label["relevant"]}
            for label in client.items(route("profiles", profile, "labels"), full=True)
            if label["teaches"] and relevant in (None, label["relevant"])
        )
        _export(rows, output, format)


@app.command()
def profile(profile: options.ProfileId, output: Output = None, user: options.User = None) -> None:
    """Settings, labels and labelled documents, for `tamiz profiles import`."""
    with connect(user) as client:
        save(transfer.export_lines(client, profile), output)
    if output:
        note(f"Wrote the profile {profile} to {output}.")
