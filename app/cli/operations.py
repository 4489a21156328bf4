"""The commands that work on the database itself, on the machine that holds it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli import options
from app.cli.display import note
from app.cli.exits import CommandError, Exit
from app.domain.errors import Problem
from app.domain.plurals import counted
from app.home import SECRET_KEY_FILE

if TYPE_CHECKING:
    from app.settings import Settings


@contextmanager
def _on_sqlite(*, must_exist: bool = True) -> Iterator[tuple[Settings, Path]]:
    from app.process import read_settings

    settings = read_settings()
    if (file := settings.sqlite_file) is None:
        raise CommandError(
            "TAMIZ_DATABASE_URL does not name SQLite. For Postgres, use pg_dump and pg_restore.", Exit.USAGE
        )
    if must_exist and not file.is_file():
        raise CommandError(f"There is no database at {file}. Check TAMIZ_DATA_DIR.", Exit.NOT_FOUND)
    try:
        yield settings, file
    except Problem as problem:
        raise CommandError(problem.detail) from problem
    except OSError as error:
        raise CommandError(f"{error.strerror}: {error.filename or file}") from error


def backup(file: Annotated[Path, typer.Argument(dir_okay=False, help="A new file to write.")]) -> None:
    """Copy the SQLite database to a file. The service may keep running."""
    from app.storage import backups

    if file.exists():
        raise CommandError(f"{file} exists already. Choose another name, or delete it.", Exit.USAGE)
    if not file.parent.is_dir():
        raise CommandError(f"There is no folder {file.parent}. Make it first.", Exit.USAGE)
    with _on_sqlite() as (settings, database), backups.checked_copy(database, file.parent) as copy:
        backups.put_in_place(copy, file)
    typer.echo(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")
    key = "TAMIZ_SECRET_KEY" if settings.secret_key else settings.data_dir / SECRET_KEY_FILE
    note(f"Its feeds, webhooks and Atom links work only with {key}. Keep a copy of that in another place.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="What `tamiz backup` wrote.")],
    yes: options.Yes = False,
) -> None:
    """Put a backup in the SQLite database's place. A running service starts again by itself."""
    from app.process import secret_key
    from app.storage import backups, file_lock
    from migrations import LaterReleaseError

    with (
        _on_sqlite(must_exist=False) as (settings, database),
        backups.checked_copy(file, database.parent) as copy,
    ):
        try:
            is_locked = not backups.upgrade(copy, secret_key(settings))
        except LaterReleaseError as error:
            raise CommandError("A later release of Tamiz wrote this backup. Upgrade Tamiz.") from error
        if database.exists():
            options.confirm(f"Set aside {database}, with all that came after the backup?", yes=yes)
        with file_lock.exclusive(database, evict=True):
            kept = backups.swap(copy, database)
    typer.echo(f"Restored {file}. The keys are now those of the backup.")
    if is_locked:
        remedy = f"Put that in {settings.data_dir / SECRET_KEY_FILE}, or in TAMIZ_SECRET_KEY, and restart."
        note(f"Its feeds, webhooks and Atom links were stored under another secret key. {remedy}")
    if kept:
        typer.echo(f"The database that it replaced is kept as {kept}.")


def move(
    url: Annotated[str, typer.Argument(help="An empty Postgres database. PGPASSWORD may give the password.")],
) -> None:
    """Copy a stopped SQLite installation into Postgres."""
    from pydantic import SecretStr

    from app.process import open_database
    from app.storage import file_lock, moving

    if not url.startswith("postgres"):
        raise CommandError("Give a URL such as postgresql://user@host/tamiz.", Exit.USAGE)
    with (
        _on_sqlite() as (settings, file),
        file_lock.exclusive(file, evict=False),
        closing(open_database(settings)) as source,
        closing(open_database(settings.model_copy(update={"database_url": SecretStr(url)}), 0)) as target,
    ):
        counts = moving.move(source, target)
    moved = ", ".join(counted(counts[f"{noun}s"], noun) for noun in ("document", "profile", "label", "key"))
    typer.echo(f"Copied {moved}. Set TAMIZ_DATABASE_URL and start the service. {file} is left as it was.")
