"""`tamiz feedback`: labels for documents that are already stored."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import orjson
import typer

from app.cli import options
from app.cli.client import Client, connect, route
from app.cli.display import note, report
from app.cli.exits import CommandError, Exit
from app.cli.inputs import chosen, rows_of
from app.cli.tally import LABEL_COUNTS, Tally
from app.cli.upload import Item, batches, item, post_items, post_labels
from app.connectors.files.rows import ReadOptions, Rejection, Row, map_rows


class Answer(StrEnum):
    YES = "yes"
    NO = "no"
    WITHDRAW = "withdraw"


RELEVANT = {Answer.YES: True, Answer.NO: False, Answer.WITHDRAW: None}
OUTCOMES = {True: "relevant", False: "irrelevant", None: "label withdrawn"}


def _label_each(client: Client, label: dict[str, Any], documents: list[str], *, as_json: bool) -> None:
    for document in documents:
        reply = client.post(route("feedback"), label | {"document": document})
        report(reply, f"{document}: {OUTCOMES[reply['relevant']]}", as_json=as_json)


def _label_from_file(
    client: Client, profile: str, file: Path, reading: ReadOptions, *, as_json: bool
) -> None:
    from app.connectors.files.records import LABEL_COLUMNS, label_in, reference_in

    wanted, tally = chosen(LABEL_COLUMNS, reading), Tally()

    def judged(row: Row) -> Item | Rejection | None:
        label = label_in(row, wanted)
        if label and tally.takes_label(profile, label["profile"]):
            reference = reference_in(row, wanted, label["document"])
            return item(row.location, reference, label | {"profile": profile})
        return None

    def look_up(references: list[orjson.Fragment]) -> Any:
        return client.post(route("profiles", profile, "lookup"), {"references": references})

    with rows_of([file], wanted, reading) as rows:
        for batch in batches(filter(None, map_rows(judged, rows)), tally):
            found = post_items(look_up, batch, tally)
            labels = [
                (each.location, (each.label or {}) | {"document": result["id"]}) for each, result in found
            ]
            post_labels(client, labels, tally)
    counts = {
        "labels": tally.labels,
        "labels_rejected": tally.labels_rejected + tally.rejected,
        "labels_unused": tally.labels_unused,
    }
    report(counts, LABEL_COUNTS.format(**counts), as_json=as_json)
    if not any(counts.values()):
        note("The file holds no label. If its column has another name, give --column relevant=NAME.")
    tally.check()


def feedback(
    profile: options.ProfileId,
    answer: Annotated[Answer | None, typer.Argument(help="Whether the documents are relevant.")] = None,
    documents: Annotated[list[str] | None, typer.Argument(help="The documents' ids.")] = None,
    file: Annotated[
        Path | None,
        typer.Option(
            exists=True, allow_dash=True, help="Take labels from a file's `id` and `relevant` columns."
        ),
    ] = None,
    weight: Annotated[float, typer.Option(help="How much the answer counts, above 0 and up to 1.")] = 1,
    why: Annotated[str | None, typer.Option("--note", help="The reason for the answer.")] = None,
    encoding: options.Encoding = None,
    columns: options.ColumnChoices = None,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Tell a profile which documents are relevant.

    For example: tamiz feedback rates yes wire-1 wire-7
    """
    if bool(file) == bool(answer) or bool(answer) != bool(documents):
        raise CommandError("Give yes, no or withdraw and then documents' ids, or else --file.", Exit.USAGE)
    if file and (why or weight != 1):
        raise CommandError("--weight and --note go with yes or no, and not with --file.", Exit.USAGE)
    with connect(user) as client:
        client.get(route("profiles", profile))
        if answer and documents:
            label = {
                "profile": profile,
                "relevant": RELEVANT[answer],
                "weight": weight,
                **({"note": why} if why else {}),
            }
            _label_each(client, label, documents, as_json=as_json)
        elif file:
            reading = options.reading(None, encoding, None, columns)
            _label_from_file(client, profile, file, reading, as_json=as_json)
