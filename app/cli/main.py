"""The list of commands.

Every module named here is imported for `tamiz --help`, so each imports heavy libraries inside its functions.
"""

import typer

from app.cli import (
    access,
    demo,
    evaluate,
    exporting,
    feedback,
    filtering,
    importing,
    imports,
    insight,
    jobs,
    lists,
    notifications,
    operations,
    outputs,
    profiles,
    reviews,
    search,
    service,
    sources,
    streams,
    webhooks,
)
from app.cli.exits import Commands

app = typer.Typer(
    name="tamiz",
    cls=Commands,
    help="Filter streams of text for many people, and learn from their feedback.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    # Plain help spares the import of rich, which would double the time to start.
    rich_markup_mode=None,
)

app.command()(service.serve)
app.command()(service.worker)
app.command()(service.consume)
app.command()(demo.demo)
app.command("import")(importing.import_files)
app.command("filter")(filtering.filter_documents)
app.command()(search.search)
app.command()(lists.matches)
app.command()(lists.queue)
app.command()(feedback.feedback)
app.command()(insight.why)
app.command()(insight.stats)
app.command()(evaluate.evaluate)
app.command()(operations.backup)
app.command()(operations.restore)
app.command()(operations.move)
app.add_typer(streams.app, name="streams")
app.add_typer(profiles.app, name="profiles")
app.add_typer(reviews.app, name="reviews")
app.add_typer(imports.app, name="imports")
app.add_typer(exporting.app, name="export")
app.add_typer(sources.app, name="sources")
app.add_typer(outputs.app, name="outputs")
app.add_typer(notifications.app, name="notifications")
app.add_typer(webhooks.app, name="webhooks")
app.add_typer(jobs.app, name="jobs")
app.add_typer(access.keys, name="keys")
app.add_typer(access.users, name="users")


def main() -> None:
    app()
