"""`tamiz import`: documents from files into the stream, with their labels."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import options
from app.cli.client import Client, connect, route
from app.cli.display import note, report
from app.cli.exits import CommandError, Exit
from app.cli.inputs import chosen, rows_of
from app.cli.streams import check_stream
from app.cli.tally import Tally
from app.cli.upload import Item, item, upload
from app.connectors.files.rows import Reading, Rejection

if TYPE_CHECKING:
    from app.connectors.files.records import Record


def _has_topic(record: "Record", topic: str) -> bool:
    return topic.casefold() in map(str.casefold, record.topics)


def _check_topic(paths: list[Path], reading: Reading, topic: str) -> None:
    """A misspelt topic would turn every label of the profile to no. A pipe cannot be read twice to check."""
    from app.connectors.files.records import Record, read_records

    if all(path.is_file() or path.is_dir() for path in paths):
        records = (each for path in paths for each in read_records(path, reading) if isinstance(each, Record))
        if not any(_has_topic(record, topic) for record in records):
            raise CommandError(f"No document has the topic {topic!r}; check its spelling.", Exit.USAGE)


@dataclass
class _Labelling:
    """Which label a record gives, and to which profile."""

    profile: str | None
    topic: str | None
    all_relevant: bool | None
    tally: Tally

    def of(self, record: "Record") -> dict[str, Any] | None:
        relevant = self.all_relevant if self.topic is None else _has_topic(record, self.topic)
        if relevant is not None:
            return {"profile": self.profile, "relevant": relevant}
        profile = self.profile or record.profile
        if record.relevant is not None and self.tally.takes_label(profile, record.profile):
            return {"profile": profile, "relevant": record.relevant}
        return None


def _items(
    records: Iterable["Record | Rejection"], labelling: _Labelling, source: str | None
) -> Iterator[Item | Rejection]:
    for record in records:
        if isinstance(record, Rejection):
            yield record
        else:
            record.source = record.source or source
            yield item(record.location, record.document(), labelling.of(record))


def _use_profile(client: Client, profile: str) -> None:
    """Make the profile if need be. The documents go to its stream, so that a private one's stay private."""
    if (found := client.find(route("profiles", profile))) is None:
        found = client.call("PUT", route("profiles", profile), {})
        note(f"Made the profile {profile}.")
    check_stream(client, found)
    client.stream = found["stream"]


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
    and folders of text and HTML, gzipped or not.
    Running it again adds nothing twice, but puts back the file's texts and labels.
    """
    from app.connectors.files.records import COLUMNS, records_in

    if topic is not None and relevant is not None:
        raise CommandError("Give --topic or --relevant/--irrelevant, not both.", Exit.USAGE)
    if profile is None and (topic is not None or relevant is not None):
        raise CommandError("Say with --profile which profile these labels teach.", Exit.USAGE)
    reading, tally = options.reading(format, encoding, dates, columns), Tally()
    from_file = profile is not None and topic is None and relevant is None
    reading = replace(reading, expects_decisions=from_file)
    wanted, labelling = chosen(COLUMNS, reading), _Labelling(profile, topic, relevant, tally)
    if topic is not None:
        _check_topic(paths, replace(reading, note=None), topic)
    with connect(user, stream) as client:
        if profile is not None:
            _use_profile(client, profile)
        try:
            with rows_of(paths, wanted, reading) as rows:
                upload(client, _items(records_in(rows, wanted, reading), labelling, source), tally)
        except (CommandError, KeyboardInterrupt):
            if tally.read:
                note(f"{tally} Stopped there; run the same command again to finish.")
            raise
    report(asdict(tally), str(tally), as_json=as_json)
    if tally.revised:
        note("A revised document had the id of a stored one and other content, and replaced it.")
    tally.check()
