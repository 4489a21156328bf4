"""`tamiz profiles load`: many profiles from a file."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli import options
from app.cli.client import Client, connect, route
from app.cli.display import note, progress_bar, report
from app.cli.exits import CommandError, Exit
from app.cli.inputs import chosen, rows_of
from app.cli.tally import Tally
from app.connectors.files.rows import Columns, Location, Rejection, Row, UnreadableError, map_rows


class _ProfileLoader:
    """Saves one profile a row, and reports each ignored column once."""

    def __init__(self, client: Client, columns: Columns) -> None:
        self._client, self._columns = client, columns
        self._ignored: set[str] = set()
        self._first: dict[tuple[str | None, str], Location] = {}

    def put(self, row: Row) -> None:
        from app.connectors.files.profile_rows import settings_in
        from app.connectors.files.values import read_name
        from app.domain.profiles import ListedProfile

        fields, others = self._columns.split(row.values)
        for name in sorted(others.keys() - self._ignored):
            if name not in ListedProfile.model_fields:
                note(f"The column {name!r} is not a setting, and is ignored.")
        self._ignored.update(others)
        if "id" not in fields:
            raise UnreadableError("the profile has no id")
        id, settings = read_name(fields["id"]), settings_in(fields)
        if self._client.user:
            settings["user"] = self._client.user
        key = settings.get("user"), id
        if key in self._first:
            raise UnreadableError(f"the profile {id!r} was already set by {self._first[key]}")
        try:
            saved = self._client.call("PUT", route("profiles", id), settings)
        except CommandError as error:
            if error.exit_code != Exit.USAGE:
                raise
            raise UnreadableError(error.message) from error
        self._first[key] = row.location
        if saved["note"]:
            note(f"{row.location}: {saved['note']}")


def load_profiles(
    file: Annotated[Path, typer.Argument(exists=True, allow_dash=True, help="One profile a row.")],
    format: options.InputFormat = None,
    encoding: options.Encoding = None,
    columns: options.ColumnChoices = None,
    user: options.User = None,
    stream: options.Stream = None,
    as_json: options.AsJson = False,
) -> None:
    """Make many profiles from a table or JSON.

    The columns are id, and any of user, description, examples, goal, model, always, query, must, never,
    allow_sources, block_sources and half_life_days. A row replaces a profile's settings and keeps its labels.
    """
    from app.connectors.files.profile_rows import COLUMNS

    reading, tally = options.reading(format, encoding, None, columns), Tally()
    wanted = chosen(COLUMNS, reading)
    with rows_of([file], wanted, reading) as reader:
        rows = list(reader)
    with connect(user, stream) as client, progress_bar() as bar:
        for outcome in map_rows(
            _ProfileLoader(client, wanted).put, bar.track(rows, description="Setting profiles")
        ):
            if isinstance(outcome, Rejection):
                tally.reject(outcome)
    counts = {"read": len(rows), "set": len(rows) - tally.rejected, "rejected": tally.rejected}
    report(counts, "Read {read:,}: {set:,} set, {rejected:,} rejected.".format(**counts), as_json=as_json)
    tally.check()
