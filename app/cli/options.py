"""Arguments and options that several commands share."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import typer

from app.cli.display import note
from app.cli.exits import CommandError, Exit
from app.connectors.files.rows import DateOrder, Format, ReadOptions, UnreadableError, reading_of

ProfileId = Annotated[str, typer.Argument(metavar="PROFILE", help="The profile's id.")]
User = Annotated[str | None, typer.Option(help="The owner, for an admin or a member of a profile.")]
Stream = Annotated[
    str | None, typer.Option(envvar="TAMIZ_STREAM", help="The id of your own stream, or OWNER/ID.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Limit = Annotated[int, typer.Option(min=1, help="The most documents to list.")]
InputFormat = Annotated[Format | None, typer.Option(help="The format, if the file's name does not say.")]
Encoding = Annotated[str | None, typer.Option(help="The encoding, such as cp1252, if it is guessed wrong.")]
Dates = Annotated[DateOrder | None, typer.Option(help="Whether 02/04/2026 has the day or the month first.")]
ColumnChoices = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=NAME", help="The column that holds a field, as in text=Story."),
]


def date(help: str) -> Any:
    """An option that takes a day or a minute."""
    return typer.Option(formats=["%Y-%m-%d", "%Y-%m-%dT%H:%M"], metavar="DATE", help=f"{help} (UTC).")


def pairs(options: Sequence[str] | None, option: str) -> dict[str, str]:
    """The NAME=VALUE options of a command."""
    for pair in options or []:
        if "=" not in pair:
            raise CommandError(f"{option} takes two parts with = between them, not {pair!r}.", Exit.USAGE)
    return dict(pair.split("=", 1) for pair in options or [])


def reading(
    format: Format | None, encoding: str | None, dates: DateOrder | None, columns: Sequence[str] | None
) -> ReadOptions:
    try:
        return replace(reading_of(format, encoding, dates, columns), note=note)
    except UnreadableError as error:
        raise CommandError(str(error), Exit.USAGE) from error


def confirm(question: str, *, yes: bool) -> None:
    if not yes:
        typer.confirm(question, abort=True, err=True)
