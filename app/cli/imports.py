"""`tamiz imports`."""

from typing import Annotated, Any

import typer

from app.cli import options
from app.cli.client import connect, route
from app.cli.display import Table, headline, note, print_items, report, shown

app = typer.Typer(help="List and undo imports.", no_args_is_help=True)


def _record(origin: Any) -> str:
    if origin["record"]:
        return headline(origin["record"])
    return "(added the paper)" if origin["import_id"] else "(expired)"


IMPORTS: Table = {
    "Id": "id",
    "When (UTC)": "created_at",
    "User": "user",
    **{name.title(): name for name in ("new", "merged", "revised", "duplicate", "labels")},
    "Files": "files",
}
ORIGINS: Table = {
    "Document": "document",
    "File": "file",
    "Place": "place",
    "Record": _record,
}
REASONS = {
    "labelled": "it has labels that this import did not give",
    "changed": "it has changed since",
    "imported_again": "a later import has it too",
    "label_changed": "its label has changed since",
}
UNDONE = "Documents: {deleted:,} deleted, {restored:,} put back. Labels: {labels:,} undone. Kept: {kept:,}."

ImportId = Annotated[str, typer.Argument(metavar="IMPORT", help="The import's id.")]


@app.command("list")
def list_imports(
    user: options.User = None, stream: options.Stream = None, as_json: options.AsJson = False
) -> None:
    """List your imports into a stream that can be undone, newest first."""
    with connect(user, stream) as client:
        if_empty = "There is no import to undo in this stream. Name another with --stream."
        print_items(client.items(route("imports")), IMPORTS, as_json=as_json, if_empty=if_empty)


@app.command()
def merges(id: ImportId, as_json: options.AsJson = False) -> None:
    """List the records of each paper that an import found stored already."""
    with connect() as client:
        found = client.items(route("imports", id, "merges"))
        print_items(found, ORIGINS, as_json=as_json, if_empty="It found no paper twice.")


@app.command()
def undo(id: ImportId, yes: options.Yes = False, as_json: options.AsJson = False) -> None:
    """Delete the documents that an import added, and put back the documents and labels that it changed."""
    with connect() as client:
        made = client.get(route("imports", id))
        options.confirm(
            f"Undo the import of {shown(made['files'][:5])}, which added {made['new']:,}?", yes=yes
        )
        undone = client.post(route("imports", id, "undo"))
    report(undone, UNDONE.format(**undone), as_json=as_json)
    for kept in [] if as_json else undone["kept_items"]:
        note(f"Kept {kept['document']}: {REASONS[kept['reason']]}.")
