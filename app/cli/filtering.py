"""`tamiz filter`: a profile as one stage of a pipe."""

import sys

import orjson
import typer

from app.cli import options
from app.cli.client import connect, route
from app.cli.display import headline, print_json, printable
from app.cli.inputs import PIPE, chosen, rows_of
from app.cli.tally import Tally
from app.cli.upload import batches, item, post_documents
from app.connectors.files.rows import Rejection


def filter_documents(
    profile: options.ProfileId,
    format: options.InputFormat = None,
    encoding: options.Encoding = None,
    dates: options.Dates = None,
    columns: options.ColumnChoices = None,
    user: options.User = None,
    as_json: options.AsJson = False,
) -> None:
    """Print the documents on standard input that match.

    Reads what `tamiz import` reads, or plain text with one document a line. Nothing is stored or learned.
    Prints headlines to a terminal, and JSON Lines to anything else.
    """
    from app.connectors.files.records import COLUMNS, records_in

    reading, tally = options.reading(format, encoding, dates, columns), Tally()
    wanted = chosen(COLUMNS, reading)
    with connect(user) as client, rows_of([PIPE], wanted, reading) as rows:
        # Report an unknown profile now, not when the first document arrives.
        client.get(route("profiles", profile))
        records = records_in(rows, wanted, reading)
        items = (
            each if isinstance(each, Rejection) else item(each.location, each.document()) for each in records
        )
        for batch in batches(items, tally):
            for sent, result in post_documents(client, route("score"), batch, tally, profiles=[profile]):
                (verdict,) = result["scores"]
                if not verdict["relevant"]:
                    continue
                document = orjson.loads(sent.document or b"")
                if as_json or not sys.stdout.isatty():
                    print_json(document | {"score": verdict["score"]})
                else:
                    typer.echo(f"{verdict['score']:.3f}  {printable(headline(document))}")
    tally.check()
